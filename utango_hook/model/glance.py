"""The gate's evidence: how far a change's hunks hang together, judging by their text."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from math import log1p, sqrt
from typing import NamedTuple

from utango_hook.change import paths
from utango_hook.change.diff import NEW, Change, FileChange
from utango_hook.change.roles import Role, role_of
from utango_hook.change.words import is_distinctive, names_on, subwords, subwords_in

_MOST_HUNKS = 60
_MOST_LINES = 1500
_SHORT_NAME = 4
_SHORT_WORD = 2
_CONTEXT_LINES = 3


class _Hunk(NamedTuple):
    path: str
    line: int
    size: int
    names: set[bytes]
    net: set[bytes]  # The names that only one side has.
    words: set[bytes]  # Their sub-words.
    topic: set[bytes]  # Those of all its names, of the lines around it and of its file's name.


def glance_at(change: Change) -> list[float]:
    """Empty for a change that is too large to judge at a glance."""
    files = change.files
    if (
        sum(len(f.hunks) or 1 for f in files) > _MOST_HUNKS
        or sum(f.size for f in files) > _MOST_LINES
    ):
        return []
    edited = (file for file in files if role_of(file.path) not in (Role.LOCK, Role.GENERATED))
    hunks = [hunk for file in edited for hunk in _hunks_of(file)]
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
    evidence = list(map(log1p, counts))
    for bags in ([hunk.words for hunk in hunks], [hunk.topic for hunk in hunks]):
        by_file = defaultdict[str, set[bytes]](set)
        for hunk, bag in zip(hunks, bags):
            by_file[hunk.path] |= bag
        evidence += _cohesion(bags) + _cohesion(list(by_file.values()))
    return evidence


def _hunks_of(file: FileChange) -> Iterator[_Hunk]:
    named = subwords_in(paths.stem(file.path))
    for hunk in file.hunks:
        old, new = (
            set(names_on(lines[span.start - 1 : span.stop - 1]))
            for lines, span in zip(file.versions, hunk)
        )
        start, stop = hunk.added.start - 1 - _CONTEXT_LINES, hunk.added.stop - 1 + _CONTEXT_LINES
        topic = _words(old.union(names_on(file.versions[NEW][max(start, 0) : stop]))) | named
        size, net = sum(map(len, hunk)), old ^ new
        yield _Hunk(file.path, hunk.added.start, size, old | new, net, _words(net), topic)


def _words(names: set[bytes]) -> set[bytes]:
    return {word for name in names for word in subwords(name) if len(word) > _SHORT_WORD}


def _cohesion(bags: list[set[bytes]]) -> list[float]:
    """The weakest link that it takes to join them all, and the least and the mean likeness."""
    if len(bags) < 2:
        return [1.0] * 3
    cosines = [[len(a & b) / sqrt(len(a) * len(b) or 1) for b in bags] for a in bags]
    links, weakest = dict(enumerate(cosines[0][1:], 1)), 1.0
    while links:
        nearest = max(links, key=links.__getitem__)
        weakest = min(weakest, links.pop(nearest))
        links = {other: max(link, cosines[nearest][other]) for other, link in links.items()}
    means = [sum(row[:n] + row[n + 1 :]) / (len(row) - 1) for n, row in enumerate(cosines)]
    return [sqrt(weakest), sqrt(min(means)), sqrt(sum(means) / len(means))]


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
