"""Average-linkage clustering (UTango 4.2) and clone voting (5)."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from utango_hook.model.arrays import Array

_SIZE_EXPONENT = 0.35
_EXTRA_GROUPS = 2
_GROUP_COST = 0.08


class Merge(NamedTuple):
    kept: int
    absorbed: int
    similarity: float


def unit_weights(lines: Array) -> Array:
    """A long unit counts for more than a short one, but far from in proportion."""
    return np.asarray(np.maximum(lines, 0.01) ** _SIZE_EXPONENT)


def pulls(similarity: Array, lines: Array, threshold: float) -> Array:
    """What it is worth to put each two units together. Below the threshold it is a loss."""
    shares = unit_weights(lines) / unit_weights(lines).sum()
    return np.asarray((similarity - threshold) * np.outer(shares, shares))


def merge_tree(similarity: Array, weights: Array) -> list[Merge]:
    """Merges from the most similar pair of clusters to the least."""
    linkage, sizes = similarity.astype(np.float64), weights.astype(np.float64)
    np.fill_diagonal(linkage, -np.inf)
    merges = []
    for _ in range(len(sizes) - 1):
        kept, absorbed = sorted(divmod(int(linkage.argmax()), len(sizes)))
        merges.append(Merge(kept, absorbed, float(linkage[kept, absorbed])))
        total = sizes[kept] + sizes[absorbed]
        row = (linkage[kept] * sizes[kept] + linkage[absorbed] * sizes[absorbed]) / total
        linkage[kept] = linkage[:, kept] = row
        linkage[absorbed] = linkage[:, absorbed] = -np.inf
        sizes[kept] = total
    return merges


def clusters_below(merges: list[Merge], threshold: float) -> int:
    return 1 + sum(merge.similarity < threshold for merge in merges)


def cut(merges: list[Merge], count: int) -> list[int]:
    """Each unit's cluster, named by its first unit, when `count` clusters are left."""
    labels = list(range(len(merges) + 1))
    for kept, absorbed, _ in reversed(merges[: max(len(labels) - count, 0)]):
        labels[absorbed] = labels[kept]
    return labels


def likeliest_cut(merges: list[Merge], least: int, similarity: Array, weights: Array) -> list[int]:
    """The first cut may only chip off a sliver, so more are made where they promise much more."""
    both = np.outer(weights, weights) / weights.sum() ** 2
    believed = both * np.maximum((similarity + 1) / 2, np.eye(len(weights)))

    def promise(labels: list[int]) -> float:
        """The adjusted Rand index that the model expects."""
        together = np.equal.outer(labels, labels)
        ours, theirs = both[together].sum(), believed.sum()
        room = (ours + theirs) / 2 - ours * theirs + 1e-6
        index = (believed[together].sum() - ours * theirs) / room
        return float(index - _GROUP_COST * len(set(labels)))

    return max((cut(merges, least + extra) for extra in range(_EXTRA_GROUPS + 1)), key=promise)


def vote(labels: list[int], clones: list[list[int]]) -> list[int]:
    """Clones join the cluster that most of them are in; the first cluster wins a tie."""
    voted = list(labels)
    for members in clones:
        [(winner, _)] = Counter(sorted(labels[unit] for unit in members)).most_common(1)
        for unit in members:
            voted[unit] = winner
    return voted
