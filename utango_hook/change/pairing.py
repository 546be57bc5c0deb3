"""Which added line of a hunk replaces which removed one."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, zip_longest

from utango_hook.change.diff import NEW, OLD, FileChange
from utango_hook.git.objects import Hunk

Place = tuple[int | None, int | None]

_ALIKE = 0.45
_COMPARE_ALL = 1600
_RARE = 4
_COMPARED_BYTES = 240


def places(file: FileChange, hunk: Hunk) -> list[Place]:
    """The hunk's lines in file order, as (removed, added) numbers; a replacement shares a place."""
    removed = [file.versions[OLD][number - 1] for number in hunk.removed]
    added = [file.versions[NEW][number - 1] for number in hunk.added]
    undecided = removed and added and len(removed) + len(added) > 2
    anchors = heaviest_chain(_similar_pairs(removed, added)) if undecided else []
    result: list[Place] = []
    old = new = 0
    for next_old, next_new in anchors:
        result += zip_longest(hunk.removed[old:next_old], hunk.added[new:next_new])
        result.append((hunk.removed[next_old], hunk.added[next_new]))
        old, new = next_old + 1, next_new + 1
    result += zip_longest(hunk.removed[old:], hunk.added[new:])
    return result


def _similar_pairs(removed: list[bytes], added: list[bytes]) -> Iterator[tuple[int, int, float]]:
    added_grams = [_bigrams(line) for line in added]
    for old, candidates in enumerate(_candidates(removed, added)):
        grams = _bigrams(removed[old])
        # Descending, so that a chain cannot take two pairs of one removed line.
        for new in sorted(candidates, reverse=True):
            dice = 2 * len(grams & added_grams[new]) / (len(grams) + len(added_grams[new]))
            if dice >= _ALIKE:
                yield old, new, dice * dice - 1e-9 * abs(old - new)


def _bigrams(line: bytes) -> set[tuple[int, int]]:
    text = b" " + line.strip()[:_COMPARED_BYTES] + b" "
    return set(pairwise(text))


def _candidates(removed: list[bytes], added: list[bytes]) -> Iterator[set[int]]:
    """In a long hunk, compare only lines that share a position or a rare word."""
    if len(removed) * len(added) <= _COMPARE_ALL:
        yield from [set(range(len(added)))] * len(removed)
        return
    holders = defaultdict(list)
    for new, line in enumerate(added):
        for word in set(re.findall(rb"\w+", line[:_COMPARED_BYTES])):
            holders[word].append(new)
    for old, line in enumerate(removed):
        found = (holders.get(word, ()) for word in re.findall(rb"\w+", line[:_COMPARED_BYTES]))
        rare = {new for lines in found if len(lines) <= _RARE for new in lines}
        yield rare | ({old} if old < len(added) else set())


def heaviest_chain(pairs: Iterable[tuple[int, int, float]]) -> list[tuple[int, int]]:
    """The order-keeping subset of pairs with the greatest total similarity.

    They come by rising first number and, for each of those, by falling second number.
    """
    links: list[tuple[int, int, int]] = [(-1, -1, 0)]
    # The best chains so far, by last added line; a chain that ends later is always heavier.
    ends, weights, tails = [-1], [0.0], [0]
    for old, new, similarity in pairs:
        slot = bisect_left(ends, new)
        weight = weights[slot - 1] + similarity
        if slot < len(ends) and ends[slot] == new and weights[slot] >= weight:
            continue
        links.append((old, new, tails[slot - 1]))
        beaten = slice(slot, bisect_right(weights, weight, slot))
        ends[beaten], weights[beaten], tails[beaten] = [new], [weight], [len(links) - 1]
    chain = []
    link = tails[-1]
    while link:
        old, new, link = links[link]
        chain.append((old, new))
    return chain[::-1]
