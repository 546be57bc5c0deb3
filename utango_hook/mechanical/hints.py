"""From the text alone, about how many lines a step could take. Most changes need no more."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from utango_hook.change.diff import NEW, OLD, FileChange
from utango_hook.change.paths import extension
from utango_hook.change.words import essence, names_on
from utango_hook.graph.languages import is_source
from utango_hook.mechanical.kinds import COMMENTS, FORMAT, IMPORTS, MOVE, RENAME
from utango_hook.mechanical.substitutions import substitutions

FILE_RENAME = 6  # As how many lines a file's new path counts.
MAX_RENAMES = 40

_SAMPLED_LINES = 300
_HUGE_LINES = 2000
_IMPORT = re.compile(
    rb"""\s*(?:import|from|(?:pub )?(?:use|mod)|using|#\s*include|require)\b|\s*\w* ?"\S+"\s*$"""
)
_COMMENT = re.compile(
    rb"""\s*(?:#(?![a-z[])|//|/?\*|[ru]?\"\"\"|[A-Za-z`(:][^=({]*? \w+ \w+ \w+)|.*\s(?://|#) """
)

Files = Sequence[FileChange]


def _changed(file: FileChange, side: int) -> list[bytes]:
    return [
        text for number in file.numbers(side) if (text := file.versions[side][number - 1].strip())
    ]


def _is_huge(files: Files) -> bool:
    """There, chance alone gives many weak signs, and following them up takes seconds."""
    return sum(file.size for file in files) > _HUGE_LINES


def _rename(files: Files) -> int:
    paths = sum(bool(file.old and file.new and file.old_path != file.path) for file in files)
    votes, is_huge = Counter[tuple[bytes, bytes]](), _is_huge(files)
    for file in files:
        if not is_source(file.path) or not (found := substitutions(file)):
            continue
        known, kept = (set(names_on(lines)) for lines in file.versions)
        for (old, new), numbers in found.items():
            # A name that changes once, while both names are in use elsewhere, was only swapped.
            signs = len(numbers) > 1, old not in kept, new not in known
            votes[old, new] += len(numbers) * (all(signs[1:]) if is_huge else any(signs))
    renamed = (count for _, count in votes.most_common(MAX_RENAMES))
    return FILE_RENAME * paths + 2 * sum(renamed)


def _move(files: Files) -> int:
    sides: list[list[tuple[bytes, int]]] = [[], []]
    hunks = ((file, hunk) for file in files if is_source(file.path) for hunk in file.hunks)
    for at, (file, hunk) in enumerate(hunks):
        for side in (OLD, NEW):
            sides[side] += ((file.versions[side][n - 1].strip(), at) for n in hunk[side])
    arrived, stayed = {text for text, _ in sides[NEW]}, set(sides[NEW])
    if is_huge := _is_huge(files):
        runs = [
            {(a, b, c) for (a, _), (b, _), (c, _) in zip(own, own[1:], own[2:])} for own in sides
        ]
        arrived = {text for run in runs[OLD] & runs[NEW] for text in run}
    is_swap = len({at for _, at in sides[OLD]}) > 1 and not is_huge
    moved = sum(
        len(text) > 3 and text in arrived and (is_swap or (text, at) not in stayed)
        for text, at in sides[OLD]
    )
    return 3 * moved


def _imports(files: Files) -> int:
    counts = (
        [
            sum(
                bool(_IMPORT.match(line) or re.fullmatch(rb"\w+,", line))
                for line in _changed(file, side)
            )
            for side in (OLD, NEW)
        ]
        for file in files
        if is_source(file.path)
    )
    return sum(sum(own) for own in counts if all(own))


def _format(files: Files) -> int:
    return sum(map(_reformatted, files))


def _reformatted(file: FileChange) -> int:
    """Lines that only seem to survive, as in a block that is nested anew, are in mixed hunks."""
    old, new = (list(map(_bare, _changed(file, side))) for side in (OLD, NEW))
    size = 0
    for own, other in ((old, b"".join(new)), (new, b"".join(old))):
        sample = own[:: len(own) // _SAMPLED_LINES + 1]
        size += sum(text in other for text in sample if other and len(text) > 1) * 2
    hunks = (
        {
            _bare(b"".join(lines[n.start - 1 : n.stop - 1])).translate(None, b"{}")
            for lines, n in zip(file.versions, hunk)
        }
        for hunk in file.hunks
        if all(hunk)
    )
    is_most = size >= min(len(old) + len(new), _SAMPLED_LINES)
    return size if is_most or any(len(sides) == 1 for sides in hunks) else 0


def _bare(text: bytes) -> bytes:
    return essence(text).translate(None, b"()\\").lower()


def _comments(files: Files) -> int:
    hunks = (
        [file.versions[side][number - 1] for side in (OLD, NEW) for number in hunk[side]]
        for file in files
        if _has_comments(file.path)
        for hunk in file.hunks
    )
    counts = (
        (sum(bool(_COMMENT.match(line)) for line in own), sum(bool(line.strip()) for line in own))
        for own in hunks
    )
    return sum(size for found, size in counts if 2 * found >= size)


def _has_comments(path: str) -> bool:
    return is_source(path) or extension(path) in ("yml", "yaml", "toml", "jsonc")


HINTS: dict[str, Callable[[Files], int]] = {
    RENAME: _rename,
    MOVE: _move,
    IMPORTS: _imports,
    FORMAT: _format,
    COMMENTS: _comments,
}
