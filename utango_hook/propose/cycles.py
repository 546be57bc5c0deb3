"""Groups that need each other can often be parted by moving a few units."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from utango_hook.model.analysis import Analysis
from utango_hook.model.cluster import pulls
from utango_hook.model.features.units import line_counts
from utango_hook.plan.groups import positions
from utango_hook.plan.order import Need

MOST_GROUPS = 4  # Every order of them is tried.


def without_cycles(analysis: Analysis, labels: list[int], needs: list[Need]) -> list[int]:
    """The labels that the model likes best, of those that some order of the groups can land in."""
    unit_of = positions(unit.lines for unit in analysis.units)
    pairs = {(unit_of[a], unit_of[b]) for a, b, _ in needs if a in unit_of and b in unit_of}
    lines = line_counts(analysis.features.arrays)
    pull = pulls(analysis.prediction.similarity, lines, analysis.card.threshold)

    def candidates() -> Iterator[list[int]]:
        # With the order reversed too, uses follow their definitions instead of pulling them ahead.
        for links in (pairs, {(then, first) for first, then in pairs}):
            for order in permutations(set(labels)):
                yield _pulled_ahead([order.index(label) for label in labels], links)

    def merit(tried: list[int]) -> tuple[bool, float]:
        return len(set(tried)) > 1, pull[np.equal.outer(tried, tried)].sum()

    return max(candidates(), key=merit)


def _pulled_ahead(places: list[int], pairs: set[tuple[int, int]]) -> list[int]:
    needed = defaultdict(list)
    for first, then in pairs:
        needed[then].append(first)
    waiting = list(needed)
    while waiting:
        for first in needed[then := waiting.pop()]:
            if places[first] > places[then]:
                places[first] = places[then]
                waiting.append(first)
    return places
