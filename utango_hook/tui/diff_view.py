"""The selected commit's diff. Only the visible rows are drawn."""

from collections.abc import Callable, Collection
from itertools import accumulate, islice
from typing import ClassVar

from rich.cells import chop_cells
from rich.style import Style
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.events import Click
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from utango_hook.change.diff import NEW, Change, Line
from utango_hook.change.paths import extension
from utango_hook.tui.changed_words import ChangedWords
from utango_hook.tui.colours import highlighted
from utango_hook.tui.rows import Part, Row

_GUTTER = 10
_AHEAD = 6  # Rows that are kept in sight below the cursor.
_MAX_ROW_HEIGHT = 8


class DiffView(ScrollView, can_focus=True):
    """It scrolls by rows, and a long row takes several lines."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j,down", "step(1)", show=False),
        Binding("k,up", "step(-1)", show=False),
        Binding("pagedown,ctrl+d", "page(1)", show=False),
        Binding("pageup,ctrl+u", "page(-1)", show=False),
        Binding("g,home", "end(-1)", show=False),
        Binding("G,end", "end(1)", show=False),
        Binding("h,left", "app.focus_commits", show=False),
        Binding("space", "select", "select"),
        Binding("v", "range", show=False),
        Binding("escape", "deselect", show=False),
    ]

    def __init__(self, change: Change) -> None:
        super().__init__()
        self.change, self._words = change, ChangedWords(change)
        self.rows: list[Row] = []
        self.unsure: Collection[Line] = ()
        self.cursor = 0
        self._selected: set[Line] = set()
        self._range_start: int | None = None
        self._bodies: dict[Row, list[Strip]] = {}
        self._page: tuple[int, list[tuple[int, int]]] = -1, []

    def show(self, change: Change, rows: list[Row], unsure: Collection[Line], cursor: int) -> None:
        if change is not self.change:
            self.change, self._words = change, ChangedWords(change)
            self._bodies.clear()
        self.rows, self.unsure = rows, unsure
        self.action_deselect()
        self.cursor = min(cursor, len(rows) - 1)
        self._lay_out()
        self.go_to(self.cursor if rows[self.cursor].lines else self._next(1) or self._next(-1) or 0)

    def on_resize(self) -> None:
        self._bodies.clear()
        if self.rows:
            self._lay_out()
            self.go_to(self.cursor)

    def _lay_out(self) -> None:
        self._page = -1, []
        self.virtual_size = Size(0, self._top_for(len(self.rows) - 1) + self.size.height)

    def _top_for(self, last: int) -> int:
        """The first row of the page that ends with that one."""
        top, room = last, self.size.height - len(self._body(last))
        while top > 0 and (room := room - len(self._body(top - 1))) >= 0:
            top -= 1
        return top

    @property
    def chosen(self) -> frozenset[Line]:
        """The selection or, without one, what the cursor is on."""
        return frozenset(self._selection() or self.rows[self.cursor].lines)

    def go_to(self, index: int) -> None:
        self.cursor = index
        least = self._top_for(min(index + _AHEAD, len(self.rows) - 1))
        most = max(index - 3, self._top_for(index))
        top = min(max(self.scroll_offset.y, least), most, index)
        self.scroll_to(y=top, animate=False, immediate=True, force=True)
        self.refresh()

    def action_step(self, step: int) -> None:
        self._go_to_next(step, lambda index: True)

    def action_page(self, step: int) -> None:
        if not self._go_to_next(step, lambda index: abs(index - self.cursor) >= self.size.height):
            self.action_end(step)

    def action_end(self, step: int) -> None:
        self.go_to(max(i for i, row in enumerate(self.rows) if row.lines) if step > 0 else 0)

    def action_select(self) -> None:
        if self._range_start is not None:
            self._selected, self._range_start = self._selection(), None
        else:
            lines = set(self.rows[self.cursor].lines)
            self._selected = (
                self._selected - lines if lines <= self._selected else self._selected | lines
            )
        self.refresh()

    def action_range(self) -> None:
        if self._range_start is None:
            self._range_start = self.cursor
            self.refresh()
        else:
            self.action_select()

    def action_deselect(self) -> None:
        self._selected, self._range_start = set(), None
        self.refresh()

    def on_click(self, event: Click) -> None:
        """A click in the margin, or a double click, selects."""
        offset = event.get_content_offset(self)
        if (
            offset
            and offset.y < len(page := self._visible())
            and self.rows[index := page[offset.y][0]].lines
        ):
            self.cursor = index
            if offset.x < _GUTTER or event.chain == 2:
                self.action_select()
            self.refresh()

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()

    def render_line(self, y: int) -> Strip:
        if y >= len(page := self._visible()):
            return Strip.blank(self.size.width, self.rich_style)
        index, turn = page[y]
        margin, body = Strip(self._margin(index).render(self.app.console)), self._body(index)[turn]
        if index == self.cursor and self.has_focus and self.rows[index].part is not Part.LINE:
            body = body.apply_style(Style(reverse=True))
        strip = Strip.join([Strip.blank(margin.cell_length) if turn else margin, body])
        return strip.crop_extend(0, self.size.width, None).apply_style(self.rich_style)

    def _visible(self) -> list[tuple[int, int]]:
        """For each line of the screen, its row and which of the row's lines it is."""
        if self._page[0] != (top := self.scroll_offset.y):
            rows = range(top, len(self.rows))
            lines = ((index, turn) for index in rows for turn in range(len(self._body(index))))
            self._page = top, list(islice(lines, self.size.height))
        return self._page[1]

    def _margin(self, index: int) -> Text:
        row, start = self.rows[index], self._range_start
        is_cursor = index == self.cursor and self.has_focus
        in_range = start is not None and min(start, self.cursor) <= index <= max(start, self.cursor)
        is_selected = bool(row.lines) and (in_range or self._selected.issuperset(row.lines))
        is_unsure = any(line in self.unsure for line in row.lines)
        marks = f"{' >'[is_cursor]}{' *'[is_selected]}{' ?'[is_unsure]}"
        look, is_added = "reverse" if is_cursor else "bold", row.shown.side == NEW
        if row.part in (Part.FILE, Part.HUNK):
            return Text.assemble((marks, look))
        if row.part is Part.LINE:
            sign = ("+", "bold green") if is_added else ("-", "bold red")
            return Text.assemble((f"{marks}{row.shown.number:>5}", look), sign, " ")
        label = (
            f"{row.shown.number:>8}  " if row.part is Part.CONTEXT else f"   other{'-+'[is_added]} "
        )
        return Text.assemble((label, "dim"))

    def _body(self, index: int) -> list[Strip]:
        """Of a very long line, the part where it changes."""
        row = self.rows[index]._replace(lines=())
        if row not in self._bodies:
            width = max(self.size.width - _GUTTER - 1, _GUTTER)
            spans = self._words.of(row.shown) if row.part is Part.LINE else []
            text, room = self._text(row), width * _MAX_ROW_HEIGHT - 2
            for span in spans:
                text.stylize("reverse", *span)
            if len(text) > room:
                start = max(min(spans[0][0] - width, len(text) - room), 0) if spans else 0
                ends = "…" * bool(start), "…" * (start + room < len(text))
                text = Text.assemble(ends[0], text[start : start + room], ends[1])
            cuts = accumulate(map(len, chop_cells(text.plain, width)[:-1]))
            self._bodies[row] = [Strip(own.render(self.app.console)) for own in text.divide(cuts)]
        return self._bodies[row]

    def _text(self, row: Row) -> Text:
        text = row.text(self.change)
        if row.part is Part.LINE and row.shown.side == NEW:
            return highlighted(text, extension(self.change.files[row.shown.file].path)).copy()
        looks = {Part.FILE: "bold underline", Part.HUNK: "cyan", Part.LINE: "red"}
        return Text.assemble((text, looks.get(row.part, "dim")))

    def _selection(self) -> set[Line]:
        if self._range_start is None:
            return self._selected
        first, last = sorted((self._range_start, self.cursor))
        # A heading stands for more than the range covers, unless it is all that its file has.
        covered = [row for row in self.rows[first : last + 1] if len(row.lines) == 1]
        return self._selected.union(*(row.lines for row in covered))

    def _next(self, step: int, wanted: Callable[[int], bool] = bool) -> int | None:
        indices = range(self.cursor + step, len(self.rows) if step > 0 else -1, step)
        return next((index for index in indices if self.rows[index].lines and wanted(index)), None)

    def _go_to_next(self, step: int, wanted: Callable[[int], bool]) -> bool:
        if (index := self._next(step, wanted)) is not None:
            self.go_to(index)
        return index is not None
