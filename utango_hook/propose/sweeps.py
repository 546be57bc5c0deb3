"""One kind of small edit in many places: typos, a linter's findings, an upgrade."""

from difflib import SequenceMatcher

from utango_hook.change.diff import Change, FileChange
from utango_hook.change.words import names_on
from utango_hook.git.objects import Hunk
from utango_hook.propose.bumps import upgrades_the_tools

_SMALL_LINES = 3
_MANY_HUNKS = 8
_MANY_FILES = 4
_NEARLY_ALL = 0.9
_RESPELT = 0.75


def is_sweep(change: Change) -> bool:
    hunks = [(file, hunk) for file in change.files for hunk in file.hunks]
    small = [own for own in hunks if all(0 < len(side) <= _SMALL_LINES for side in own[1])]
    size = sum(len(side) for _, hunk in small for side in hunk)
    is_widespread = len(small) >= _MANY_HUNKS and len(change.files) >= _MANY_FILES
    if is_widespread and size >= _NEARLY_ALL * sum(file.size for file in change.files):
        return True
    are_typos = len(small) == len(hunks) > 0 and all(_is_respelling(*own) for own in small)
    return are_typos or upgrades_the_tools(change)


def _is_respelling(file: FileChange, hunk: Hunk) -> bool:
    old, new = (names_on(lines[n.start - 1 : n.stop - 1]) for lines, n in zip(file.versions, hunk))
    gone, come = (b"".join(w for w in a if w not in b).lower() for a, b in ((old, new), (new, old)))
    return (gone + come).isalpha() and SequenceMatcher(None, gone, come).ratio() >= _RESPELT
