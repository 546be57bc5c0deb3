"""Following a span of lines through a file's revisions, forwards or backwards in time."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from utango_hook.git.objects import Hunk


class Revision(NamedTuple):
    """`removed` lines are those of the version that the walk comes from."""

    time: int
    hunks: tuple[Hunk, ...]
    is_last: bool = False  # The file does not exist beyond it.


class Trail(NamedTuple):
    """When the span was changed, nearest first, and whether the last change ended it."""

    times: list[int]
    ends: bool


def follow(first: int, last: int, revisions: Iterable[Revision]) -> Trail:
    times = []
    for time, hunks, is_last in revisions:
        start, end = (bisect_right(hunks, n, key=lambda h: h.removed.start) for n in (first, last))
        if is_last or start < end or (start and first in hunks[start - 1].removed):
            times.append(time)
        if start:
            first = _moved(first, hunks[start - 1], 0)
        if end:
            last = _moved(last, hunks[end - 1], 1)
        if is_last or last < first:
            return Trail(times, True)
    return Trail(times, False)


def _moved(number: int, hunk: Hunk, inwards: int) -> int:
    """A rewritten line keeps its position in the hunk, as far as the hunk reaches."""
    removed, added = hunk
    if number in removed:
        return min(added.start + number - removed.start, added.stop - inwards)
    return number + added.stop - removed.stop
