"""Which commit of a chain made each line of its squashed diff."""

from collections import defaultdict
from typing import NamedTuple

from utango_hook.change.diff import NEW, OLD, Change, Line
from utango_hook.git.objects import Hunk, Pair

# For each commit, the lines it made: {"removed" or "added": {path: line numbers}}.
Labels = list[dict[str, dict[str, list[int]]]]


class Edit(NamedTuple):
    """One commit's change to one file; hunks are (old start, old count, new count), from 0."""

    old_path: str
    new_path: str
    hunks: list[tuple[int, int, int]]

    @classmethod
    def of(cls, pair: Pair, hunks: tuple[Hunk, ...]) -> Edit:
        spans = [(removed.start - 1, len(removed), len(added)) for removed, added in hunks]
        return cls(pair.old.path if pair.old else pair.path, pair.path, spans)


def edits_in(change: Change) -> list[Edit]:
    return [Edit.of(Pair(file.old, file.new), file.hunks) for file in change.files]


def trace(chain: list[list[Edit]]) -> tuple[Labels, int]:
    """The chain's labels, and how many lines one of its commits made and another replaced."""
    labels: Labels = [{"removed": {}, "added": {}} for _ in chain]
    # Per file: its path at the base, and for each line its number there or ~concern.
    files: dict[str, tuple[str, list[int]]] = {}
    rewrites = 0
    for concern, edits in enumerate(chain):
        for edit in edits:
            base_path, origins = files.pop(edit.old_path, (edit.old_path, [1]))
            for start, removed, added in reversed(edit.hunks):
                # The last origin is always an untouched line, so the rest follow from it.
                origins += range(origins[-1] + 1, origins[-1] + start + removed + 2 - len(origins))
                for origin in origins[start : start + removed]:
                    if origin > 0:
                        labels[concern]["removed"].setdefault(base_path, []).append(origin)
                    rewrites += origin < 0
                origins[start : start + removed] = [~concern] * added
            files[edit.new_path] = base_path, origins
    for path, (_, origins) in files.items():
        for number, origin in enumerate(origins, 1):
            if origin < 0:
                labels[~origin]["added"].setdefault(path, []).append(number)
    return labels, rewrites


def concerns_of(change: Change, labels: Labels) -> dict[Line, int]:
    """The true concern of each changed line that has a word and a label."""
    labelled: dict[Line, int] = {}
    for index, file in enumerate(change.files):
        for concern, sides in enumerate(labels):
            for side, key, path in ((OLD, "removed", file.old_path), (NEW, "added", file.path)):
                for number in sides[key].get(path or "", ()):
                    if number <= len(file.versions[side]):
                        labelled[Line(index, side, number)] = concern
    changed = [line for line in change.lines() if change.has_word(line)]
    concerns = {line: labelled[line] for line in changed if line in labelled}
    # The squashed diff may pick the other of two equal lines than the commit's own diff did.
    twins = defaultdict(list)
    for line in sorted(labelled.keys() - concerns.keys()):
        twins[line.file, line.side, change.text(line)].append(labelled[line])
    for line in changed:
        if line not in concerns and (left := twins[line.file, line.side, change.text(line)]):
            concerns[line] = left.pop(0)
    return concerns
