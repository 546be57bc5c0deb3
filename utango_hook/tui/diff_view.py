"""The selected commit's diff. Only the visible rows are drawn."""

from collections.abc import Callable, Collection
from typing import ClassVar

from rich.segment import Segment
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.events import Click
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from utango_hook.change.diff import NEW, Change, Line
from utango_hook.change.paths import extension
from utango_hook.tui.colours import highlighted
from utango_hook.tui.rows import Part, Row

_GUTTER = 10
_PAN = 16


class DiffView(ScrollView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j,down", "step(1)", show=False),
        Binding("k,up", "step(-1)", show=False),
        Binding("pagedown,ctrl+d", "page(1)", show=False),
        Binding("pageup,ctrl+u", "page(-1)", show=False),
        Binding("g,home", "end(-1)", show=False),
        Binding("G,end", "end(1)", show=False),
        Binding("right_square_bracket", "hunk(1)", show=False),
        Binding("left_square_bracket", "hunk(-1)", show=False),
        Binding("L,right", "pan(1)", show=False),
        Binding("H", "pan(-1)", show=False),
        Binding("h,left", "app.focus_commits", show=False),
        Binding("space", "select", "select"),
        Binding("v", "range", "range"),
        Binding("escape", "deselect", show=False),
    ]

    def __init__(self, change: Change) -> None:
        super().__init__()
        self.change = change
        self.rows: list[Row] = []
        self.unsure: Collection[Line] = ()
        self.cursor = 0
        self._selected: set[Line] = set()
        self._range_start: int | None = None

    def show(self, rows: list[Row], unsure: Collection[Line], cursor: int = 0) -> None:
        self.rows, self.unsure = rows, unsure
        self.virtual_size = Size(0, len(rows))
        self.action_deselect()
        self.scroll_to(x=0, animate=False, immediate=True)
        self.cursor = min(cursor, len(rows) - 1)
        self.go_to(self.cursor if rows[self.cursor].lines else self._next(1) or self._next(-1) or 0)

    @property
    def chosen(self) -> frozenset[Line]:
        """The selection or, without one, what the cursor is on."""
        return frozenset(self._selection() or self.rows[self.cursor].lines)

    def go_to(self, index: int) -> None:
        self.cursor = index
        around = Region(self.scroll_offset.x, max(index - 3, 0), 1, min(12, self.size.height))
        self.scroll_to_region(around, animate=False, immediate=True)
        self.refresh()

    def action_step(self, step: int) -> None:
        self._go_to_next(step, lambda index: True)

    def action_hunk(self, step: int) -> None:
        self._go_to_next(step, lambda index: self.rows[index].part is not Part.LINE)

    def action_page(self, step: int) -> None:
        if not self._go_to_next(step, lambda index: abs(index - self.cursor) >= self.size.height):
            self.action_end(step)

    def action_end(self, step: int) -> None:
        self.go_to(max(i for i, row in enumerate(self.rows) if row.lines) if step > 0 else 0)

    def action_pan(self, step: int) -> None:
        left = max(self.scroll_offset.x + step * _PAN, 0)
        visible = self.rows[self.scroll_offset.y :][: self.size.height]
        widest = _GUTTER + max((Text(row.text(self.change)).cell_len for row in visible), default=0)
        self.virtual_size = Size(widest, len(self.rows))
        self.scroll_to(x=left, animate=False, immediate=True)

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
        index = offset.y + self.scroll_offset.y if offset else len(self.rows)
        if offset and index < len(self.rows) and self.rows[index].lines:
            self.cursor = index
            if offset.x < _GUTTER or event.chain == 2:
                self.action_select()
            self.refresh()

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()

    def render_line(self, y: int) -> Strip:
        left, index = self.scroll_offset.x, y + self.scroll_offset.y
        if index >= len(self.rows):
            return Strip.blank(self.size.width, self.rich_style)
        margin, body = (Strip(text.render(self.app.console)) for text in self._texts(index))
        width = self.scrollable_content_region.width
        strip = Strip.join([margin, body.crop(left, left + width + 1)])
        if strip.cell_length > width:
            strip = Strip.join([strip.crop(0, width - 1), Strip([Segment("…")])])
        return strip.crop_extend(0, self.size.width, None).apply_style(self.rich_style)

    def _texts(self, index: int) -> tuple[Text, Text]:
        row, start = self.rows[index], self._range_start
        is_cursor = index == self.cursor and self.has_focus
        in_range = start is not None and min(start, self.cursor) <= index <= max(start, self.cursor)
        is_selected = bool(row.lines) and (in_range or self._selected.issuperset(row.lines))
        is_unsure = any(line in self.unsure for line in row.lines)
        marks = f"{' >'[is_cursor]}{' *'[is_selected]}{' ?'[is_unsure]}"
        text, look = row.text(self.change), "reverse" if is_cursor else "bold"
        if row.part in (Part.FILE, Part.HUNK):
            style = "bold underline" if row.part is Part.FILE else "cyan"
            return Text.assemble((marks, look)), Text.assemble(
                (text, f"{style} reverse" if is_cursor else style)
            )
        is_added = row.shown.side == NEW
        if row.part is Part.LINE:
            sign = ("+", "bold green") if is_added else ("-", "bold red")
            margin = Text.assemble((f"{marks}{row.shown.number:>5}", look), sign, " ")
            suffix = extension(self.change.files[row.shown.file].path)
            return margin, highlighted(text, suffix) if is_added else Text.assemble((text, "red"))
        label = (
            f"{row.shown.number:>8}  " if row.part is Part.CONTEXT else f"   other{'-+'[is_added]} "
        )
        return Text.assemble((label, "dim")), Text.assemble((text, "dim"))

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
