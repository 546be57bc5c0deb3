"""Making a file's interim version from the edits that a check accepts."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from utango_hook.change.alignment import hunks_between
from utango_hook.change.diff import NEW, OLD, FileChange
from utango_hook.change.layers import Interim, ended_lines
from utango_hook.git.objects import Hunk

_MOST_CHECKED_BYTES = 3 << 20  # For one file, in the search for the edits that fail.


class Edit(NamedTuple):
    """It replaces those rows, counted from 0, of the old version."""

    rows: range
    lines: Sequence[bytes]


def edits_of(hunks: Iterable[Hunk], new: list[bytes]) -> list[Edit]:
    return [
        Edit(range(removed.start - 1, removed.stop - 1), new[added.start - 1 : added.stop - 1])
        for removed, added in hunks
    ]


def edits_to(file: FileChange, lines: list[bytes]) -> list[Edit]:
    return edits_of(hunks_between(file.versions[OLD], lines), lines)


def with_edits(file: FileChange, edits: Iterable[Edit]) -> FileChange:
    """The change from the old version to the one with those edits."""
    old, position = file.versions[OLD], 0
    lines: list[bytes] = []
    hunks = []
    for rows, text in sorted(edits, key=lambda edit: (edit.rows.start, edit.rows.stop)):
        lines += old[position : rows.start]
        added = range(len(lines) + 1, len(lines) + len(text) + 1)
        hunks.append(Hunk(range(rows.start + 1, rows.stop + 1), added))
        lines += text
        position = rows.stop
    lines = ended_lines(lines + old[position:], old[:1])
    return FileChange(file.old, file.old or file.new, tuple(hunks), (old, lines))


def accepted(
    file: FileChange, edits: list[Edit], check: Callable[[FileChange], bool]
) -> list[Edit]:
    """All of them if they pass together, and otherwise the halves that do."""
    budget = min(_MOST_CHECKED_BYTES // (sum(map(len, file.versions[NEW])) + 1), 60) + 1
    pending, passed = [edits] if edits else [], []
    while pending and (budget := budget - 1) >= 0:
        if check(with_edits(file, own := pending.pop(0))):
            passed.append(own)
        elif len(own) > 1:
            pending += own[: len(own) // 2], own[len(own) // 2 :]
    found = [edit for own in passed for edit in own]
    return found if len(passed) < 2 or check(with_edits(file, found)) else max(passed, key=len)


def interim(file: FileChange, edits: list[Edit]) -> Interim:
    return Interim(file.old_path or file.path, with_edits(file, edits).versions[NEW])
