"""Which words of a changed line differ from the line that it replaces, or that replaces it."""

import re
from bisect import bisect_right
from functools import lru_cache

from utango_hook.change.alignment import matches
from utango_hook.change.diff import NEW, OLD, Change, Line
from utango_hook.change.pairing import places
from utango_hook.tui.rows import shown_text

_PIECE = re.compile(r"\w+|\s+|.")
_MAX_PAIRED_LINES = 400
_ENOUGH_KEPT = 0.4


class ChangedWords:
    def __init__(self, change: Change) -> None:
        self._change, self._partners = change, lru_cache(256)(self._partners_in)
        self.of = lru_cache(4096)(self._spans)

    def _spans(self, line: Line) -> list[tuple[int, int]]:
        """None where the two lines have too little in common for that to help."""
        hunks = self._change.files[line.file].hunks
        at = bisect_right(hunks, line.number, key=lambda hunk: hunk[line.side].start) - 1
        if not (partner := self._partners(line.file, at).get(line)):
            return []
        own, other = (
            list(_PIECE.finditer(shown_text(self._change.text(n)))) for n in (line, partner)
        )
        kept = {index for index, _ in matches([p[0] for p in own], [p[0] for p in other])}
        size = sum(len(own[index][0].strip()) for index in kept)
        if size < _ENOUGH_KEPT * min(sum(len(p[0].strip()) for p in side) for side in (own, other)):
            return []
        return [piece.span() for index, piece in enumerate(own) if index not in kept]

    def _partners_in(self, index: int, at: int) -> dict[Line, Line]:
        file = self._change.files[index]
        hunk = file.hunks[at]
        found = places(file, hunk) if sum(map(len, hunk)) <= _MAX_PAIRED_LINES else zip(*hunk)
        pairs = [
            (Line(index, OLD, old), Line(index, NEW, new)) for old, new in found if old and new
        ]
        return dict(pairs) | {new: old for old, new in pairs}
