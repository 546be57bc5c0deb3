"""Showing a plan and moving through it: commits on the left, one's diff on the right."""

import asyncio
from collections.abc import Callable

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widgets import OptionList, Static

from utango_hook.change.diff import Line
from utango_hook.forecast.ranking import Forecast, marker
from utango_hook.plan.editing import Editing
from utango_hook.text import counted, printable
from utango_hook.tui.commit_list import CommitList
from utango_hook.tui.dialogs import Ask
from utango_hook.tui.diff_view import DiffView
from utango_hook.tui.key_bar import KeyBar
from utango_hook.tui.notes import notes_for
from utango_hook.tui.outside import Outside
from utango_hook.tui.rows import Part, Row, Rows, is_stop


class Panes(Screen[None]):
    def __init__(self, editing: Editing, outside: Outside) -> None:
        super().__init__()
        self.editing, self._outside, self.change = editing, outside, editing.change
        self.commits, self.diff = CommitList(), DiffView(self.change)
        self.status = Static(id="status")
        self._rows = Rows(self.change).of
        self._doubts = editing.adviser.unsure(editing.parts)
        self._forecasts: list[Forecast] = []
        self._mark = marker(self.change, [])
        self._query = self._unfinished_sheet = ""

    @property
    def current(self) -> int:
        return self.commits.highlighted or 0

    def compose(self) -> ComposeResult:
        yield Horizontal(self.commits, self.diff)
        yield self.status
        yield KeyBar()

    async def _add_forecasts(self) -> None:
        self._forecasts = await asyncio.to_thread(self._outside.forecast)
        self._mark = marker(self.change, self._forecasts)
        self._show_commits(self.current)

    def on_option_list_option_highlighted(self, _: OptionList.OptionHighlighted) -> None:
        self._show_diff()

    def action_hunk(self, step: int) -> None:
        """From the list it opens the diff, and it goes on through the other commits."""
        if self.diff.has_focus:
            self._jump(is_stop, step)
        self.diff.focus()

    def action_full_width(self) -> None:
        self.toggle_class("wide")
        self.diff.focus()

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
            return is_stop(row) and not unsure.isdisjoint(row.lines)

        self._tell("" if self._jump(starts_doubt) else "The model is unsure of nothing here.")

    def _following(self, sent: frozenset[Line]) -> Row | None:
        """The next line of the hunk after a line was sent, and otherwise the next hunk."""
        rows, cursor = self.diff.rows, self.diff.cursor
        for row in rows[cursor + 1 :]:
            is_next = is_stop(row) or (row.part is rows[cursor].part is Part.LINE)
            if is_next and not sent.issuperset(row.lines):
                return row
        return None

    def _go_to(self, wanted: Row) -> None:
        same = (n for n, row in enumerate(self.diff.rows) if row[::2] == wanted[::2])
        self.diff.go_to(next(same, self.diff.cursor))

    def _ask(self, question: str, start: str, then: Callable[[str], None]) -> None:
        self.app.push_screen(
            Ask(question, start), lambda answer: None if answer is None else then(answer)
        )

    def _jump(self, wanted: Callable[[Row], bool], step: int = 1) -> bool:
        """To the next such row, on through the later commits and round to this one again."""
        parts = self.editing.parts
        for offset in range(len(parts) + 1):
            index = (self.current + step * offset) % len(parts)
            rows = self._rows(parts[index])
            for position in range(len(rows))[None if offset else self.diff.cursor :: step][
                not offset :
            ]:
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
        notes = notes_for(self.editing, self._outside, self._unsure(), self._mark)
        self.commits.show(self.change, groups, notes, min(current, len(groups) - 1))
        self.commits.border_title = counted(len(groups), "commit")
        return notes

    def _show(self, current: int, news: str, cursor: int | None = None) -> None:
        if self.change is not self.editing.change:
            self.change, cursor = self.editing.change, None
            self._rows, self._mark = Rows(self.change).of, marker(self.change, self._forecasts)
            self._doubts = self.editing.adviser.unsure(self.editing.parts)
        notes = self._show_commits(current)
        self._show_diff(cursor)
        self._unfinished_sheet = ""
        warnings = [
            f"! Commit {n} {t[2:]}." for n, own in enumerate(notes, 1) for t in own if t[0] == "!"
        ]
        self._tell(warnings[0] if warnings else news)

    def _show_diff(self, cursor: int | None = None) -> None:
        group = self.editing.plan.groups[self.current]
        self.diff.border_title = Text(printable(f"{self.current + 1}: {group.subject}"))
        rows = self._rows(group.lines)
        first = next(position for position, row in enumerate(rows) if is_stop(row))
        self.diff.show(self.change, rows, self._unsure(), first if cursor is None else cursor)

    def _tell(self, news: str) -> None:
        look = "bold red" if news.startswith("!") else ""
        self.status.update(Text(" " + printable(news), look), layout=False)
