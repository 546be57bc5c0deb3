"""Layout that changes only because the code around it does, as when a wrapper is replaced."""

from collections.abc import Iterator

from utango_hook.change.diff import OLD, FileChange
from utango_hook.change.words import names, names_on
from utango_hook.git.objects import Hunk
from utango_hook.mechanical.edits import Edit

_GAP_LINES = 1  # A blank line, or a bracket that the diff takes for the same.
_NEARLY_ALL = 0.8


def is_forced(file: FileChange, edits: list[Edit]) -> bool:
    """Alone, such edits would leave a block wrongly indented until the next commit."""
    enclosed = {n - 1 for run in _runs(file) if _opens_anew(file, run) for n in run.removed}
    shifted = 0
    for rows, lines in edits:
        kept = {line.lstrip() for line in lines}
        shifted += sum(n in enclosed and file.versions[OLD][n].lstrip() in kept for n in rows)
    return shifted > _NEARLY_ALL * sum(len(edit.rows) for edit in edits)


def _runs(file: FileChange) -> Iterator[Hunk]:
    run = file.hunks[0]
    for hunk in file.hunks[1:]:
        if hunk.removed.start - run.removed.stop > _GAP_LINES:
            yield run
            run = hunk
        else:
            run = Hunk(*(range(a.start, b.stop) for a, b in zip(run, hunk)))
    yield run


def _opens_anew(file: FileChange, run: Hunk) -> bool:
    """Its first line changes and keeps its indentation, which a new style would not allow."""
    if not all(run):
        return False
    old, new = (lines[n.start - 1 : n.stop - 1] for lines, n in zip(file.versions, run))
    margins = {own[0].removesuffix(own[0].lstrip()) for own in (old, new)}
    opening = max(len(names(own[0])) for own in (old, new))
    is_changed = names_on(old)[:opening] != names_on(new)[:opening]
    return is_changed and len(margins) == 1 and all(margins)
