"""Choosing a model's thresholds, on cases that it was not trained on."""

from collections.abc import Iterable, Sequence

import numpy as np

from utango_hook.model.arrays import Array
from utango_hook.model.card import HIGH, LOW, MEDIUM, TANGLED_SHARE, Card
from utango_hook.model.judgement import NOT_TANGLED, Judgement, judge
from utango_hook.model.runtime import Prediction
from utango_hook.training.examples import Example
from utango_hook.training.measures import Outcome, alarm_threshold, means

# Both leave room for what rules split, and for repositories that are harder than those measured.
_SINGLES_SPLIT = 0.075
_FALSE_ALARMS = {LOW: 0.01, MEDIUM: 0.028, HIGH: 0.08}
_THRESHOLD_SHIFTS = (0.0, -0.05, -0.1, -0.15)


def judged(
    predictions: Iterable[Prediction], card: Card, examples: Sequence[Example]
) -> list[Judgement]:
    return [judge(p, e.arrays, e.clones, card) for p, e in zip(predictions, examples, strict=True)]


def with_best_cut(
    predictions: Sequence[Prediction], card: Card, examples: Sequence[Example]
) -> Card:
    """The trained threshold suits pairs, but one group too many spoils a whole split."""
    tangled = [(e, p) for e, p in zip(examples, predictions, strict=True) if e.concerns > 1]

    def merit(tried: Card) -> float:
        forced = tried._replace(split_above=0)
        found = means(
            [outcome_of(e, judge(p, e.arrays, e.clones, tried), forced) for e, p in tangled]
        )
        return found["ari"] + found["exact"]

    cards = (card._replace(threshold=card.threshold + shift) for shift in _THRESHOLD_SHIFTS)
    return max(cards, key=merit) if tangled and card.counts_concerns else card


def calibrated(card: Card, examples: Sequence[Example], judgements: Sequence[Judgement]) -> Card:
    scores = np.array([judgement.score for judgement in judgements])
    tangled = np.array([example.concerns > 1 for example in examples])
    if tangled.all() or not tangled.any():
        return card
    slope, bias = _platt(scores, tangled)
    card = card._replace(slope=slope, bias=bias)
    singles = [card.probability(score) for score in scores[~tangled]]
    alarms = {level: alarm_threshold(singles, rate) for level, rate in _FALSE_ALARMS.items()}
    # The strictest verdict that still catches half.
    half = float(np.quantile([card.probability(score) for score in scores[tangled]], 0.47))
    alarms[MEDIUM] = max(alarms[MEDIUM], min(half, alarms[LOW]))
    split = alarm_threshold(singles, _SINGLES_SPLIT) if card.counts_concerns else 0.0
    return card._replace(split_above=split, alarm_above=alarms)


def outcome_of(example: Example, judgement: Judgement, card: Card) -> Outcome:
    """The outcome before ordering and syntax repair, which need the files."""
    probability = card.probability(judgement.score)
    labels = np.unique(judgement.labels, return_inverse=True)[1] * (probability > card.split_above)
    table = np.zeros((labels.max() + 1, example.counts.shape[1]))
    np.add.at(table, labels, example.counts)
    flagged = probability > card.alarm_above[MEDIUM]
    return Outcome(table, example.concerns > 1, example.shares_file, flagged, probability)


def _platt(scores: Array, tangled: Array) -> tuple[float, float]:
    """Logistic regression by Newton's method, weighted to the supposed share of tangled commits."""
    weights = np.where(
        tangled, TANGLED_SHARE / tangled.sum(), (1 - TANGLED_SHARE) / (~tangled).sum()
    )
    weights = weights * (scores > NOT_TANGLED)
    inputs = np.stack([scores, np.ones_like(scores)], axis=1)
    fitted = np.zeros(2)
    for _ in range(25):
        predicted = (1 + np.tanh(inputs @ fitted / 2)) / 2
        gradient = inputs.T @ (weights * (predicted - tangled)) + 1e-4 * fitted
        curvature = (inputs.T * weights * predicted * (1 - predicted)) @ inputs + 1e-4 * np.eye(2)
        fitted -= np.linalg.solve(curvature, gradient)
    return max(float(fitted[0]), 1e-3), float(fitted[1])
