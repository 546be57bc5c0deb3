"""A change as plain data: files, hunks and the lines that a split hands out."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

from utango_hook.git.objects import Entry, Hunk, Pair

OLD, NEW, WHOLE = 0, 1, 2
WORD = re.compile(rb"\w")


class Line(NamedTuple):
    """The smallest thing a commit can take: a removed or added line, or a file without lines."""

    file: int
    side: int
    number: int


class FileChange(NamedTuple):
    """A file with no hunks is indivisible, and its contents are not read.

    A file that passes through interim versions is listed once for each `layer`. Those versions
    have no object id.
    """

    old: Entry | None
    new: Entry | None
    hunks: tuple[Hunk, ...] = ()
    versions: tuple[list[bytes], list[bytes]] = ([], [])
    layer: int = 0

    @property
    def path(self) -> str:
        return Pair(self.old, self.new).path

    @property
    def old_path(self) -> str | None:
        return self.old.path if self.old else None

    @property
    def size(self) -> int:
        """In changed lines."""
        return sum(len(side) for hunk in self.hunks for side in hunk)

    @property
    def text_bytes(self) -> int:
        """In the larger version."""
        return max(sum(map(len, lines)) for lines in self.versions)

    def numbers(self, side: int) -> list[int]:
        return [number for hunk in self.hunks for number in hunk[side]]

    def follow(self, number: int) -> tuple[int, bool]:
        """Where an old line is in the new version, and whether it is still there."""
        passed = bisect_right(self.hunks, number, key=lambda hunk: hunk.removed.start)
        if not passed:
            return number, True
        removed, added = self.hunks[passed - 1]
        return (
            (added.start, False)
            if number in removed
            else (number + added.stop - removed.stop, True)
        )


class Change(NamedTuple):
    files: tuple[FileChange, ...]

    @property
    def old_paths(self) -> list[str | None]:
        return [file.old_path for file in self.files]

    def lines(self) -> Iterator[Line]:
        for index, file in enumerate(self.files):
            yield from file_lines(index, file)

    def text(self, line: Line) -> bytes:
        if line.side == WHOLE:
            return b""
        return self.files[line.file].versions[line.side][line.number - 1]

    def has_word(self, line: Line) -> bool:
        return WORD.search(self.text(line)) is not None


def file_lines(index: int, file: FileChange) -> list[Line]:
    lines = [line for hunk in file.hunks for line in hunk_lines(index, hunk)]
    return lines or [Line(index, WHOLE, 0)]


def hunk_lines(file: int, hunk: Hunk) -> list[Line]:
    return [Line(file, side, number) for side in (OLD, NEW) for number in hunk[side]]


def split_lines(content: bytes) -> list[bytes]:
    """Split on LF alone, as git does; `bytes.splitlines` also splits on a bare CR."""
    return BytesIO(content).readlines()
