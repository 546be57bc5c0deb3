"""The screen: commits on the left, the selected one's diff on the right."""

import asyncio
from collections.abc import Callable
from enum import Enum
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widgets import OptionList, Static

from utango_hook.change.diff import Line
from utango_hook.errors import UntangleError
from utango_hook.forecast.ranking import Forecast, marker
from utango_hook.plan.editing import Editing
from utango_hook.plan.message_sheet import Editor, from_sheet, to_sheet
from utango_hook.text import counted, printable
from utango_hook.tui.commit_list import CommitList
from utango_hook.tui.dialogs import Ask, Confirm, Help
from utango_hook.tui.diff_view import DiffView
from utango_hook.tui.key_bar import KeyBar
from utango_hook.tui.notes import notes_for, summary
from utango_hook.tui.rows import Part, Row, Rows


class Outcome(Enum):
    COMMIT = "commit"
    STAGE = "stage"


class Review(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("1", "send(0)", "send", key_display="1-9"),
        *(Binding(str(number), f"send({number - 1})", show=False) for number in range(2, 10)),
        Binding("0", "send_to_any", show=False),
        Binding("n", "send_to_new", "new"),
        Binding("m", "merge", show=False),
        Binding("J", "shift(1)", show=False),
        Binding("K", "shift(-1)", show=False),
        Binding("r", "reword", "reword"),
        Binding("e", "edit_messages", show=False),
        Binding("x", "toggle_commit", show=False),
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

    def __init__(
        self,
        editing: Editing,
        is_staged: bool,
        editor: Callable[[], Editor],
        forecast: Callable[[], list[Forecast]] = list,
    ) -> None:
        super().__init__()
        self.editing, self._is_staged, self._editor = editing, is_staged, editor
        self.change = editing.proposer.change
        self.commits, self.diff = CommitList(), DiffView(self.change)
        self.status = Static(id="status")
        self._rows = Rows(self.change).of
        self._doubts = editing.proposer.unsure(editing.parts)
        self._forecast = forecast
        self._mark: Callable[[frozenset[Line]], str | None] = lambda _: None
        self._query = self._unfinished_sheet = ""

    @property
    def current(self) -> int:
        return self.commits.highlighted or 0

    def compose(self) -> ComposeResult:
        yield Horizontal(self.commits, self.diff)
        yield self.status
        yield KeyBar()

    def on_mount(self) -> None:
        odds = f"{self.editing.plan.probability:.0%} likely tangled"
        news = f"{odds}. + and - ask for more or fewer commits; l opens the diff."
        if self.editing.is_resumed:
            news = "Your earlier corrections are back; z returns to the proposal."
        self._show(0, news)
        self.call_after_refresh(self.run_worker, self._add_forecasts)

    async def _add_forecasts(self) -> None:
        self._mark = await asyncio.to_thread(lambda: marker(self.change, self._forecast()))
        self._show_commits(self.current)

    def on_option_list_option_highlighted(self, _: OptionList.OptionHighlighted) -> None:
        self._show_diff()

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
            self._show(
                target if is_emptied else source, news, 0 if is_emptied else self.diff.cursor
            )

    def action_send_to_new(self) -> None:
        self.action_send(len(self.editing.parts))

    def action_send_to_any(self) -> None:
        lines = self._chosen()

        def send(answer: str) -> None:
            if answer.strip().isdecimal():
                self._send(lines, int(answer) - 1)

        self._ask("Send to commit number", "", send)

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
        try:
            editor = self._editor()
            sheet = self._unfinished_sheet or to_sheet(plan, self.change, editor)
            self._unfinished_sheet = self._in_editor(editor, sheet)
            self._reword(from_sheet(self._unfinished_sheet, plan, editor))
        except (UntangleError, SuspendNotSupported) as error:
            self._tell(f"! {error}")

    def action_toggle_commit(self) -> None:
        if self._require_staged():
            self.editing.toggle(self.current)
            self._show(self.current, "", self.diff.cursor)

    def action_resize(self, step: int) -> None:
        if self.editing.resize(step):
            self._doubts = self.editing.proposer.unsure(self.editing.parts)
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

    def action_search(self) -> None:
        def search(answer: str) -> None:
            self._query = answer.lower() or self._query
            self.action_find()

        self._ask("Search the changed lines and paths", "", search)

    def action_find(self) -> None:
        def matches(row: Row) -> bool:
            return row.part is not Part.HUNK and self._query in row.text(self.change).lower()

        if self._query:
            self._tell(
                "f finds the next." if self._jump(matches) else f"No change has `{self._query}`."
            )

    def action_next_unsure(self) -> None:
        unsure = self._unsure()

        def starts_doubt(row: Row) -> bool:
            is_smallest = row.part is Part.HUNK or not self.change.files[row.shown.file].hunks
            return is_smallest and not unsure.isdisjoint(row.lines)

        self._tell("" if self._jump(starts_doubt) else "The model is unsure of nothing here.")

    def action_help(self) -> None:
        self.app.push_screen(Help())

    def action_finish(self, name: str) -> None:
        outcome, groups = Outcome(name), self.editing.plan.groups
        if outcome is Outcome.COMMIT:
            question = f"Make {counted(sum(group.is_committed for group in groups), 'commit')}?"
            dialog = Confirm(question, summary(self.editing, len(groups)))
        elif self._require_staged():
            dialog = Confirm("Stage only this, and remember the rest?", summary(self.editing, 1))
        else:
            return
        self.app.push_screen(dialog, lambda yes: self.app.exit(outcome) if yes else None)

    def _in_editor(self, editor: Editor, text: str) -> str:
        # An error must not pass through `suspend`, which would then never resume.
        with self.app.suspend():
            try:
                return editor.edit(text)
            except UntangleError as error:
                failure = error
        raise failure

    def _require_staged(self) -> bool:
        if not self._is_staged:
            self._tell("An existing commit's changes all have to be committed again.")
        return self._is_staged

    def _reword(self, messages: dict[int, str]) -> None:
        self.editing.reword(messages)
        self._show(self.current, "", self.diff.cursor)

    def _ask(self, question: str, start: str, then: Callable[[str], None]) -> None:
        self.app.push_screen(
            Ask(question, start), lambda answer: None if answer is None else then(answer)
        )

    def _jump(self, wanted: Callable[[Row], bool]) -> bool:
        """To the next such row, on through the later commits and round to this one again."""
        parts = self.editing.parts
        for offset in range(len(parts) + 1):
            index = (self.current + offset) % len(parts)
            rows = self._rows(parts[index])
            for position in range(0 if offset else self.diff.cursor + 1, len(rows)):
                if rows[position].lines and wanted(rows[position]):
                    with self.commits.prevent(OptionList.OptionHighlighted):
                        self.commits.highlighted = index
                    self._show_diff(position)
                    self.diff.focus()
                    return True
        return False

    def _unsure(self) -> set[Line]:
        return self._doubts - self.editing.pinned

    def _show_commits(self, current: int) -> list[list[str]]:
        """Gives the notes that it shows."""
        groups = self.editing.plan.groups
        notes = notes_for(self.editing, self._unsure(), self._mark)
        self.commits.show(self.change, groups, notes, min(current, len(groups) - 1))
        self.commits.border_title = counted(len(groups), "commit")
        return notes

    def _show(self, current: int, news: str, cursor: int = 0) -> None:
        notes = self._show_commits(current)
        self._show_diff(cursor)
        self._unfinished_sheet = ""
        warnings = [
            f"! Commit {n} {t[2:]}." for n, own in enumerate(notes, 1) for t in own if t[0] == "!"
        ]
        self._tell(warnings[0] if warnings else news)

    def _show_diff(self, cursor: int = 0) -> None:
        group = self.editing.plan.groups[self.current]
        self.diff.border_title = Text(printable(f"{self.current + 1}: {group.subject}"))
        self.diff.show(self._rows(group.lines), self._unsure(), cursor)

    def _tell(self, news: str) -> None:
        look = "bold red" if news.startswith("!") else ""
        self.status.update(Text(" " + printable(news), look), layout=False)
