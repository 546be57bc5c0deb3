"""A glance at a change, which can only answer "focused". It needs no parser and no numpy."""

from collections.abc import Hashable, Iterable
from math import log1p
from operator import mul
from typing import NamedTuple

from utango_hook.change import paths
from utango_hook.change.diff import Change
from utango_hook.change.roles import Role, role_of
from utango_hook.change.words import is_distinctive, names_on
from utango_hook.model.card import Card

_MOST_HUNKS = 60
_MOST_LINES = 1500
_SHORT_NAME = 4


class Gate(NamedTuple):
    """One hidden layer. Each row of weights ends with its bias."""

    hidden: list[list[float]]
    output: list[float]
    focused_below: dict[str, float]  # For each sensitivity.

    def score(self, evidence: list[float]) -> float:
        values = [max(_weighed(row, evidence), 0) for row in self.hidden]
        return _weighed(self.output, values)


def is_plainly_focused(change: Change, card: Card, sensitivity: str) -> bool:
    # Every tangle that the model learned from has code. Without, it takes releases for tangles.
    if not any(role_of(file.path) in (Role.SOURCE, Role.TEST) for file in change.files):
        return True
    if not card.gate or not (evidence := glance_at(change)):
        return False
    gate = Gate(*card.gate)
    return gate.score(evidence) < gate.focused_below[sensitivity]


class _Hunk(NamedTuple):
    path: str
    line: int
    size: int
    names: set[bytes]
    net: set[bytes]  # The names that only one side has.


def glance_at(change: Change) -> list[float]:
    """Empty for a change that is too large to judge at a glance."""
    files = change.files
    if (
        sum(len(f.hunks) or 1 for f in files) > _MOST_HUNKS
        or sum(f.size for f in files) > _MOST_LINES
    ):
        return []
    hunks = []
    for file in (file for file in files if role_of(file.path) not in (Role.LOCK, Role.GENERATED)):
        for hunk in file.hunks:
            old, new = (
                set(names_on(lines[span.start - 1 : span.stop - 1]))
                for lines, span in zip(file.versions, hunk)
            )
            size = sum(map(len, hunk))
            hunks.append(_Hunk(file.path, hunk.added.start, size, old | new, old ^ new))
    roles = [role_of(file.path) for file in files]
    sources = [hunk for hunk in hunks if role_of(hunk.path) is Role.SOURCE]
    counts = [
        *map(roles.count, Role),
        len(hunks),
        len(sources),
        sum(len(hunk.added) for file in files for hunk in file.hunks),
        sum(len(hunk.removed) for file in files for hunk in file.hunks),
        sum(not file.old for file in files),
        sum(not file.new for file in files),
        sum(not hunk.net for hunk in hunks),
        len({paths.folder(file.path) for file in files}),
        len({paths.subject(file.path) for file in files}),
    ]
    for among in (hunks, sources):
        for links in (_rare_names, _names_or_place, _names_or_file):
            sizes = _islands((hunk.size, links(hunk)) for hunk in among)
            counts += len(sizes), sum(sizes[:-1])
    return list(map(log1p, counts))


def _rare_names(hunk: _Hunk) -> set[Hashable]:
    return {name for name in hunk.net if is_distinctive(name)}


def _names_or_place(hunk: _Hunk) -> set[Hashable]:
    nearby = ((hunk.path, hunk.line // 16 + step) for step in (0, 1))
    return {*(name for name in hunk.net if len(name) > _SHORT_NAME), *nearby}


def _names_or_file(hunk: _Hunk) -> set[Hashable]:
    return {*filter(is_distinctive, hunk.names), paths.subject(hunk.path)}


def _islands(hunks: Iterable[tuple[int, set[Hashable]]]) -> list[int]:
    """The sizes of the sets of hunks that shared keys join, the largest last."""
    islands: list[tuple[int, set[Hashable]]] = []
    for size, keys in hunks:
        for other in [own for own in islands if not keys.isdisjoint(own[1])]:
            islands.remove(other)
            size, keys = size + other[0], keys | other[1]
        islands.append((size, keys))
    return sorted(size for size, _ in islands)


def _weighed(weights: list[float], values: list[float]) -> float:
    return float(sum(map(mul, weights, values))) + weights[-1]
