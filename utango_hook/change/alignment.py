"""Diffs of versions that git has never seen."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise

from utango_hook.change.pairing import heaviest_chain
from utango_hook.git.objects import Hunk

Pairs = list[tuple[int, int]]  # Positions in two sequences, from 0 and rising.

_PAIRS_PER_ITEM = 6


def matches(old: Sequence[Hashable], new: Sequence[Hashable], known: Pairs | None = None) -> Pairs:
    """Equal items, in order and with the `known` ones. Rare items are matched first."""
    found = list(known or ())
    pending = list(gaps(found, range(len(old)), range(len(new))))
    while pending:
        (a, b), (c, d) = ((span.start, span.stop) for span in pending.pop())
        while a < b and c < d and old[a] == new[c]:
            found.append((a, c))
            a, c = a + 1, c + 1
        while a < b and c < d and old[b - 1] == new[d - 1]:
            b, d = b - 1, d - 1
            found.append((b, d))
        if a < b and c < d:
            anchors = [(a + i, c + j) for i, j in _anchors(old[a:b], new[c:d])]
            found += anchors
            pending += gaps(anchors, range(a, b), range(c, d)) if anchors else ()
    return sorted(found)


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> Pairs:
    """The longest common chain of as many kinds of item as can be compared in linear time."""
    counts, holders = Counter(old), defaultdict(list)
    for position in reversed(range(len(new))):
        if new[position] in counts:
            holders[new[position]].append(position)
    budget, affordable = _PAIRS_PER_ITEM * (len(old) + len(new)) + 1000, set()
    for item in sorted(holders, key=lambda item: counts[item] * len(holders[item])):
        if (budget := budget - counts[item] * len(holders[item])) >= 0:
            affordable.add(item)
    if affordable:
        return heaviest_chain(
            (i, j, 1.0) for i, item in enumerate(old) if item in affordable for j in holders[item]
        )
    return heaviest_chain((i, holders[x].pop(), 1.0) for i, x in enumerate(old) if holders.get(x))


def gaps(pairs: Pairs, old: range, new: range) -> Iterator[tuple[range, range]]:
    """What lies between the pairs."""
    for (a, c), (b, d) in pairwise([(old.start - 1, new.start - 1), *pairs, (old.stop, new.stop)]):
        if b - a > 1 or d - c > 1:
            yield range(a + 1, b), range(c + 1, d)


def hunks_around(kept: Pairs, old: Sequence[bytes], new: Sequence[bytes]) -> tuple[Hunk, ...]:
    return tuple(
        Hunk(*(range(span.start + 1, span.stop + 1) for span in spans))
        for spans in gaps(kept, range(len(old)), range(len(new)))
    )


def hunks_between(old: Sequence[bytes], new: Sequence[bytes]) -> tuple[Hunk, ...]:
    return hunks_around(matches(old, new), old, new)


def kept_apart_from(changed: Sequence[Iterable[int]], sizes: Iterable[int]) -> Pairs:
    """The lines that are left on each side without the `changed` line numbers."""
    old, new = (
        [n for n in range(size) if n + 1 not in own] for own, size in zip(map(set, changed), sizes)
    )
    return list(zip(old, new))
