"""The screen's keys, and the corrections that they make."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import Enum
from functools import partial
from typing import ClassVar

from textual.app import SuspendNotSupported
from textual.binding import Binding, BindingType

from utango_hook.change.diff import Line
from utango_hook.change.paths import base_name
from utango_hook.errors import UntangleError
from utango_hook.plan.groups import Destination
from utango_hook.plan.hunk_editing import as_in, hunk_text
from utango_hook.plan.message_sheet import from_sheet, to_sheet
from utango_hook.text import counted, printable
from utango_hook.tui.dialogs import Choose, Confirm, Help
from utango_hook.tui.notes import summary
from utango_hook.tui.outside import Drafts
from utango_hook.tui.panes import Panes

_PAUSE_SECONDS = 0.7


class Outcome(Enum):
    COMMIT = "commit"
    STAGE = "stage"


class Review(Panes):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("1", "send(0)", "send", key_display="1-9"),
        *(Binding(str(number), f"send({number - 1})", show=False) for number in range(2, 10)),
        Binding("0", "send_to_any", show=False),
        Binding("n", "send_to_new", "new"),
        Binding("t", "send_to_earlier", show=False),
        Binding("m", "merge", show=False),
        Binding("J", "shift(1)", show=False),
        Binding("K", "shift(-1)", show=False),
        Binding("r", "reword", "reword"),
        Binding("e", "edit_messages", show=False),
        Binding("E", "edit_hunk", show=False),
        Binding("x", "leave(1)", show=False),
        Binding("d", "leave(2)", show=False),
        Binding("w", "keep_whole", show=False),
        Binding("b", "dissolve", show=False),
        Binding("F", "full_width", show=False),
        Binding("right_square_bracket", "hunk(1)", "next"),
        Binding("left_square_bracket", "hunk(-1)", show=False),
        Binding("plus,equals_sign", "resize(1)", show=False),
        Binding("minus", "resize(-1)", show=False),
        Binding("slash", "search", show=False),
        Binding("f", "find", show=False),
        Binding("u", "next_unsure", show=False),
        Binding("z", "travel(-1)", "undo"),
        Binding("Z", "travel(1)", show=False),
        Binding("c", "finish('commit')", "commit"),
        Binding("s", "finish('stage')", show=False),
        Binding("question_mark", "help", "help"),
        Binding("q", "app.quit", "quit"),
    ]

    def on_mount(self) -> None:
        plan = self.editing.plan
        grounds = plan.grounds[0].upper() + plan.grounds[1:]
        news = f"{grounds}." + " ] opens the diff; + and - split finer or coarser." * (
            not plan.remark
        )
        if self.editing.is_resumed:
            news = "Your earlier corrections are back; z returns to the proposal."
        elif any(group.target for group in plan.groups):
            news = "Each fix-up mends an earlier commit; t sends lines to another."
        elif any(group.origins for group in plan.groups):
            news = "Focused commits are kept, and throwaway ones join what they mend."
        elif plan.is_forced:
            news = "This looks like one concern. Here is its best split; w keeps it whole."
        self._show(0, news)
        self.call_after_refresh(self.run_worker, self._add_forecasts)
        if self._outside.drafter:
            self.run_worker(self._add_drafts(self._outside.drafter))

    def on_unmount(self) -> None:
        if self._outside.drafter:
            self._outside.drafter.stop()

    async def _add_drafts(self, drafter: Drafts) -> None:
        """For each commit that stays as it is for a moment. Nothing changes under a question."""
        asked: set[tuple[object, frozenset[Line]]] = set()
        while not drafter.failure:
            adviser, plan = self.editing.adviser, self.editing.plan
            wanted = [lines for lines in self.editing.drafted if (adviser, lines) not in asked]
            asked.update((adviser, lines) for lines in wanted)
            if drafts := await asyncio.to_thread(drafter.drafts, plan, wanted):
                while not self.is_active:
                    await asyncio.sleep(_PAUSE_SECONDS)
                self.editing.redraft(adviser, drafts)
                self._show_commits(self.current)
            before = None
            while not drafter.failure and before != (before := self.editing.parts):
                await asyncio.sleep(_PAUSE_SECONDS)
        self._tell(f"! {drafter.failure}")

    def action_send(self, target: int) -> None:
        self._send(self._chosen(), target)

    def _chosen(self) -> frozenset[Line]:
        """In the list, that is the whole commit, and sending it merges the two."""
        return self.diff.chosen if self.diff.has_focus else self.editing.parts[self.current]

    def _send(self, lines: frozenset[Line], target: int) -> None:
        parts, source = self.editing.parts, self.current
        if not 0 <= target <= len(parts):
            self._tell(f"There is no commit {target + 1}; n makes a new one.")
        elif target == source or (target == len(parts) and lines == parts[source]):
            self._tell(
                "Choose a part of this commit in its diff, and another commit to send it to."
            )
        else:
            target = self.editing.move(lines, target)
            news = f"Sent {counted(len(lines), 'line')} to commit {target + 1}."
            is_emptied = lines == parts[source]
            following = self._following(lines) if self.diff.has_focus else None
            self._show(
                target if is_emptied else source, news, None if is_emptied else self.diff.cursor
            )
            if following:
                self._go_to(following)

    def action_keep_whole(self) -> None:
        self.editing.keep_whole()
        self._show(0, "It is one commit now; z splits it again.")

    def action_dissolve(self) -> None:
        if self.editing.dissolve(self.current):
            self._show(self.current, "Dissolved the step.")
        else:
            self._tell("This commit is no step; m merges it into the one above.")

    def action_edit_hunk(self) -> None:
        row, index = self.diff.rows[self.diff.cursor], self.current
        line, file = row.lines[0], self.change.files[row.shown.file]
        if not file.hunks:
            self._tell("This file has no lines to edit.")
            return
        before = hunk_text(self.editing.plan, index, line)
        edit = partial(self._outside.edit_file, f"hunk-{base_name(file.path)}", b"".join(before))
        with self._telling_errors():
            if (after := as_in(file, self._suspended(edit))) != as_in(file, b"".join(before)):
                self.editing.rewrite(index, line, after)
                self._show(index, f"Commit {index + 2} now makes the rest of that hunk.")

    def action_send_to_new(self) -> None:
        self.action_send(len(self.editing.parts))

    def action_send_to_any(self) -> None:
        lines = self._chosen()

        def send(answer: str) -> None:
            if answer.strip().isdecimal():
                self._send(lines, int(answer) - 1)

        self._ask("Send to commit number", "", send)

    def action_send_to_earlier(self) -> None:
        lines, commits = self._chosen(), self._outside.earlier()

        def send(index: int | None) -> None:
            if index is not None:
                place = self.editing.move_to_earlier(
                    lines, commits[index].oid, commits[index].message
                )
                self._show(place, f"Commit {place + 1} is a fix-up now.")

        if commits:
            choices = [f"{own.oid[:10]} {own.subject}" for own in commits]
            self.app.push_screen(Choose("Send to which earlier commit?", choices), send)
        else:
            self._tell("No unpublished commit of this branch can take it.")

    def action_merge(self) -> None:
        if len(parts := self.editing.parts) > 1:
            target = self.current - 1 if self.current else 1
            self._show(self.editing.move(parts[self.current], target), "Merged two commits.")

    def action_shift(self, step: int) -> None:
        if 0 <= (place := self.current + step) < len(self.editing.parts):
            self.editing.swap(self.current, place)
            self._show(place, f"It is now commit {place + 1}.", self.diff.cursor)

    def action_reword(self) -> None:
        subject, newline, body = (
            self.editing.plan.groups[self.current].message.strip().partition("\n")
        )

        def reword(answer: str) -> None:
            if answer != printable(subject):
                self._reword({self.current: answer.strip() + newline + body})

        self._ask(f"Subject of commit {self.current + 1}", printable(subject), reword)

    def action_edit_messages(self) -> None:
        plan = self.editing.plan
        with self._telling_errors():
            editor = self._outside.editor()
            sheet = self._unfinished_sheet or to_sheet(plan, editor)
            self._unfinished_sheet = self._suspended(partial(editor.edit, sheet))
            self._reword(from_sheet(self._unfinished_sheet, plan, editor))

    def action_leave(self, destination: int) -> None:
        if self._require_staged():
            with self._telling_errors():
                self.editing.toggle(
                    self.current, Destination(destination), self._outside.require_possible
                )
                self._show(self.current, "", self.diff.cursor)

    def action_resize(self, step: int) -> None:
        if self.editing.resize(step):
            self._doubts = self.editing.adviser.unsure(self.editing.parts)
            self._show(self.current, f"Now {counted(len(self.editing.parts), 'commit')}.")
        else:
            self._tell(
                f"The model has no {'finer' if step > 0 else 'coarser'} split; move lines by hand."
            )

    def action_travel(self, step: int) -> None:
        if self.editing.travel(step):
            self._show(self.current, "Undone." if step < 0 else "Redone.", self.diff.cursor)
        else:
            self._tell(f"Nothing to {'undo' if step < 0 else 'redo'}.")

    def action_help(self) -> None:
        self.app.push_screen(Help())

    def action_finish(self, name: str) -> None:
        outcome, groups = Outcome(name), self.editing.plan.groups
        if outcome is Outcome.COMMIT:
            count = len(self.editing.plan.committed)
            question = f"Make {counted(count, 'commit')}?" if count else "Go on without a commit?"
            dialog = Confirm(question, summary(self.editing, self._outside, len(groups)))
        elif self._require_staged():
            dialog = Confirm(
                "Stage only this, and remember the rest?", summary(self.editing, self._outside, 1)
            )
        else:
            return
        self.app.push_screen(dialog, lambda yes: self.app.exit(outcome) if yes else None)

    @contextmanager
    def _telling_errors(self) -> Iterator[None]:
        try:
            yield
        except (UntangleError, SuspendNotSupported) as error:
            self._tell(f"! {error}")

    def _suspended[Edited](self, edit: Callable[[], Edited]) -> Edited:
        # An error must not pass through `suspend`, which would then never resume.
        with self.app.suspend():
            try:
                return edit()
            except UntangleError as error:
                failure = error
        raise failure

    def _require_staged(self) -> bool:
        if not self._outside.stays:
            self._tell("An existing commit's changes all have to be committed again.")
        return bool(self._outside.stays)

    def _reword(self, messages: dict[int, str]) -> None:
        self.editing.reword(messages)
        self._show(self.current, "", self.diff.cursor)
