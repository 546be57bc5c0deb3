"""One commit's diff as a list of rows."""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from utango_hook.change.diff import NEW, OLD, WHOLE, Change, FileChange, Line, hunk_lines
from utango_hook.change.words import MAX_LINE_BYTES
from utango_hook.git.objects import Hunk
from utango_hook.text import printable

_CONTEXT = 3
_WHOLE_KINDS = {"120000": "symlink", "160000": "submodule"}


class Part(Enum):
    FILE = "file"
    HUNK = "hunk"
    LINE = "line"
    CONTEXT = "context"
    ELSEWHERE = "elsewhere"  # A line of this hunk that another commit takes.


class Row(NamedTuple):
    """`lines` are what moves when the row is sent to another commit."""

    part: Part
    lines: tuple[Line, ...]
    shown: Line

    def text(self, change: Change) -> str:
        file = change.files[self.shown.file]
        if self.part is Part.FILE:
            return printable(_title(file))
        if self.part is Part.HUNK:
            return f"@@ line {self.shown.number}"
        return shown_text(change.text(self.shown))


def is_stop(row: Row) -> bool:
    """A hunk's heading, or that of a file which has no hunks."""
    return row.part is Part.HUNK or row.shown.side == WHOLE


def shown_text(line: bytes) -> str:
    content = line.rstrip(b"\r\n")
    text = content[:MAX_LINE_BYTES].decode("utf-8-sig", "backslashreplace").expandtabs(4)
    return printable(text) + "…" * (len(content) > MAX_LINE_BYTES)


class Rows:
    """Each file's rows are kept, since a correction changes few of them."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._of_file = lru_cache(4 * len(change.files))(self._build)

    def of(self, lines: frozenset[Line]) -> list[Row]:
        by_file = defaultdict(list)
        for line in lines:
            by_file[line.file].append(line)
        return [row for n in sorted(by_file) for row in self._of_file(n, frozenset(by_file[n]))]

    def _build(self, index: int, lines: frozenset[Line]) -> list[Row]:
        own = tuple(sorted(lines))
        return [Row(Part.FILE, own, own[0]), *_file_rows(index, self._change.files[index], lines)]


def _file_rows(index: int, file: FileChange, lines: frozenset[Line]) -> Iterator[Row]:
    def context(start: int, stop: int) -> Iterator[Row]:
        return (Row(Part.CONTEXT, (), Line(index, NEW, number)) for number in range(start, stop))

    shown_to = 1
    end = Hunk(range(0), range(len(file.versions[NEW]) + 1, 0))
    for hunk, following in zip(file.hunks, (*file.hunks[1:], end)):
        changed, added = hunk_lines(index, hunk), hunk.added
        if own := tuple(line for line in changed if line in lines):
            yield Row(
                Part.HUNK, own, Line(index, NEW if added else OLD, (added or hunk.removed)[0])
            )
            yield from context(max(shown_to, added.start - _CONTEXT), added.start)
            for position, line in enumerate(changed):
                if line in lines:
                    yield Row(Part.LINE, (line,), line)
                elif not lines.isdisjoint(
                    changed[max(position - _CONTEXT, 0) : position + _CONTEXT + 1]
                ):
                    yield Row(Part.ELSEWHERE, (), line)
            shown_to = min(added.stop + _CONTEXT, following.added.start)
            yield from context(added.stop, shown_to)
        shown_to = max(shown_to, added.stop)


def _title(file: FileChange) -> str:
    old, new = file.old, file.new
    notes = ["new"] if not old else ["deleted"] if not new else []
    if old and new:
        notes += [f"was {old.path}"] * (old.path != new.path)
        notes += [f"mode {old.mode} to {new.mode}"] * (old.mode != new.mode)
    if not file.hunks and not (old and new and old.oid == new.oid):
        entry = new or old
        notes.append(
            _WHOLE_KINDS.get(entry.mode if entry else "", "binary, empty or large: moves whole")
        )
    return file.path + (f"  ({', '.join(notes)})" if notes else "")
