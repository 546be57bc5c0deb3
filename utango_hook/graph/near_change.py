"""Which part of a file is worth a graph."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from utango_hook.change.diff import FileChange


class Focus(NamedTuple):
    """Where one version of a file changes, and the names on the whole change's lines."""

    changed: list[int]
    marks: list[float]  # The changed lines, and between lines where only the other version has any.
    names: set[bytes]
    is_sketch: bool = False

    @classmethod
    def on(cls, file: FileChange, side: int, names: set[bytes], is_sketch: bool = False) -> Focus:
        marks = [mark for hunk in file.hunks for mark in hunk[side] or [hunk[side].start - 0.5]]
        return cls(file.numbers(side), marks, names, is_sketch)

    def touches(self, first: int, last: int, margin: int = 0) -> bool:
        index = bisect_left(self.marks, first - margin)
        # Half a line more: a body without a closing bracket grows after its last line.
        return index < len(self.marks) and self.marks[index] <= last + margin + 0.5

    def within(self, first: int, last: int) -> list[int]:
        return self.changed[bisect_left(self.changed, first) : bisect_right(self.changed, last)]
