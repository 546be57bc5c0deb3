"""How well a proposal matches the true concerns. Every figure is a mean over cases."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from utango_hook.model.arrays import Array


class Outcome(NamedTuple):
    """`table[group, concern]` counts lines."""

    table: Array
    is_tangled: bool
    shares_file: bool = False
    flagged: bool = False
    probability: float = 0.0
    statements: Array | None = None  # As `table`, in changed statements.
    unchanged: int = 0  # Statements.
    asked: Array | None = None  # As `table`, with --split.
    is_worded_right: bool | None = None  # With -m, every line is under its own subject.


def matched(table: Array) -> float:
    """Lines in the right group under the best one-to-one matching."""
    concerns = range(table.shape[1])
    # Whatever the other concerns take, a concern's match is among its largest few groups.
    likely = np.unique(np.argsort(-table, axis=0)[: len(concerns)])
    rows = table[likely].tolist() + [[0.0] * len(concerns)] * max(len(concerns) - len(likely), 0)
    choices = permutations(rows, len(concerns))
    return float(max(sum(row[c] for row, c in zip(choice, concerns)) for choice in choices))


def adjusted_rand(table: Array) -> float:
    def pairs(counts: Array) -> float:
        return float((counts * (counts - 1)).sum() / 2)

    groups, concerns = pairs(table.sum(1)), pairs(table.sum(0))
    expected = groups * concerns / max(pairs(table.sum(keepdims=True)), 1)
    room = (groups + concerns) / 2 - expected
    return (pairs(table) - expected) / room if room else 1.0


def per_case(outcomes: Sequence[Outcome]) -> dict[str, list[float]]:
    tangled = [outcome for outcome in outcomes if outcome.is_tangled]
    single = [outcome for outcome in outcomes if not outcome.is_tangled]
    accuracy = [matched(outcome.table) / max(outcome.table.sum(), 1) for outcome in tangled]
    rand = [adjusted_rand(outcome.table) for outcome in tangled]
    asked = [outcome.asked for outcome in tangled if outcome.asked is not None]
    return {
        "accuracy": accuracy,
        "accuracy_a": [
            (matched(o.statements) + o.unchanged) / max(o.statements.sum() + o.unchanged, 1)
            for o in tangled
            if o.statements is not None
        ],
        "ari": rand,
        "exact": [value == 1 for value in accuracy],
        "shared_ari": [value for value, o in zip(rand, tangled, strict=True) if o.shares_file],
        "whole": [len(outcome.table) == 1 for outcome in single],
        "caught": [outcome.flagged for outcome in tangled],
        "false_alarms": [outcome.flagged for outcome in single],
        "asked_ari": list(map(adjusted_rand, asked)),
        "asked_exact": [matched(table) == table.sum() for table in asked],
        "asked_shared_ari": [
            adjusted_rand(o.asked) for o in tangled if o.asked is not None and o.shares_file
        ],
        "by_messages": [o.is_worded_right for o in tangled if o.is_worded_right is not None],
    }


def means(outcomes: Sequence[Outcome]) -> dict[str, float]:
    return {name: float(np.mean(values)) for name, values in per_case(outcomes).items() if values}


def intervals(outcomes: Sequence[Outcome]) -> dict[str, list[float]]:
    """95% bootstrap intervals."""
    draw = np.random.default_rng(0)
    return {
        name: np.quantile(draw.choice(values, (1000, len(values))).mean(1), [0.025, 0.975]).tolist()
        for name, values in per_case(outcomes).items()
        if values
    }


def alarm_threshold(singles: Sequence[float], rate: float) -> float:
    """The lowest score that no more than `rate` of the singles exceed."""
    return sorted(singles, reverse=True)[int(rate * len(singles))]


def caught_at(outcomes: Sequence[Outcome], rate: float) -> float:
    threshold = alarm_threshold([o.probability for o in outcomes if not o.is_tangled], rate)
    return float(np.mean([o.probability > threshold for o in outcomes if o.is_tangled]))
