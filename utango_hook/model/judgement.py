"""From the network's outputs to groups of units and the odds that they are separate concerns."""

from typing import NamedTuple

import numpy as np

from utango_hook.model.arrays import Array
from utango_hook.model.card import Card
from utango_hook.model.cluster import (
    Merge,
    clusters_below,
    cut,
    likeliest_cut,
    merge_tree,
    unit_weights,
    vote,
)
from utango_hook.model.features.units import line_counts
from utango_hook.model.runtime import Prediction

NOT_TANGLED = -30.0


class Judgement(NamedTuple):
    """`labels` is the best split of a tangled change; `score` rises with the odds that it is."""

    merges: list[Merge]
    labels: list[int]
    score: float


def judge(
    prediction: Prediction, arrays: dict[str, Array], clones: list[list[int]], card: Card
) -> Judgement:
    weights = unit_weights(line_counts(arrays))
    merges = merge_tree(prediction.similarity, weights)
    count = clusters_below(merges, card.threshold)
    if card.counts_concerns:
        labels = likeliest_cut(merges, max(count, 2), prediction.similarity, weights)
    else:
        labels = cut(merges, count)
    if card.clones:
        labels = vote(labels, clones)
    if len(set(labels)) == 1:
        return Judgement(merges, labels, NOT_TANGLED)
    if not card.counts_concerns:
        return Judgement(merges, labels, card.threshold - merges[-1].similarity)
    one, *several = prediction.concerns
    return Judgement(merges, labels, float(np.logaddexp(*several) - one))
