"""Which steps are worth a commit. People leave a small one with the change that it came with."""

from bisect import bisect_left
from itertools import chain
from typing import NamedTuple

from utango_hook.change.diff import Change
from utango_hook.mechanical.hints import FILE_RENAME, HINTS
from utango_hook.mechanical.kinds import COMMENTS, FORMAT, IMPORTS, KINDS, MOVE, RENAME

_HIDING_LINES = 20
_HIDING_SHARE = 0.6


def size_of(change: Change) -> int:
    """In changed lines that are not blank."""
    paths = sum(bool(file.old and file.new and file.old_path != file.path) for file in change.files)
    changed = (
        lines[span.start - 1 : span.stop - 1]
        for file in change.files
        for hunk in file.hunks
        for lines, span in zip(file.versions, hunk)
    )
    return FILE_RENAME * paths + sum(not line.isspace() for line in chain.from_iterable(changed))


class Bar(NamedTuple):
    """A step needs `lines`. One that is smaller than the rest also has to stand apart from it."""

    lines: int
    share: float = 0  # Of the rest's size.
    beside: float = 1  # The most of its lines that may touch the rest, and so be caused by it.

    def least_beside(self, change: Change) -> float:
        """About the fewest lines that a step needs in a change of that size."""
        return max(self.lines, self.share / (1 + self.share) * size_of(change) / 2)

    def admits(self, step: Change, rest: Change) -> bool:
        size, other = size_of(step), size_of(rest)
        if size < max(self.lines, bool(rest.files)):
            return False
        return size >= other or (size >= self.share * other and _beside(step, rest) <= self.beside)


USUAL = {
    RENAME: Bar(4, 0.1, 0.4),
    MOVE: Bar(6, 0.15, 0.4),
    IMPORTS: Bar(6, 0.3, 0.4),
    FORMAT: Bar(4, 0.1, 0.4),
    COMMENTS: Bar(16, 1),
}
BESIDE_ANOTHER = dict.fromkeys(KINDS, Bar(3, 0.15))
ASKED = dict.fromkeys(KINDS, Bar(2, 0.2, 0.8))
ANY = dict.fromkeys(KINDS, Bar(0))


def hides_the_rest(size: int, total: int) -> bool:
    """Whether steps of that size bury the other lines of a change."""
    return size >= max(_HIDING_LINES, _HIDING_SHARE * total)


def may_hide_the_rest(change: Change) -> bool:
    """The hints are rough, so half of what it takes will do."""
    if not hides_the_rest(total := size_of(change), total):
        return False
    hinted = sum(HINTS[kind](change.files) for kind in KINDS if kind != COMMENTS)
    return hides_the_rest(2 * hinted, total)


def _beside(step: Change, rest: Change) -> float:
    later = {file.old_path: file.hunks for file in rest.files}
    near = 0
    for file in step.files:
        hunks = later.get(file.path, ())
        for removed, added in file.hunks:
            at = bisect_left(hunks, added.start - 1, key=lambda hunk: hunk.removed.stop)
            is_near = at < len(hunks) and hunks[at].removed.start <= added.stop + 1
            near += is_near * (len(removed) + len(added))
    return near / max(sum(file.size for file in step.files), 1)
