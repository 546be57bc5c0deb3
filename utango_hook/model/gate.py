"""A tiny network that can only answer "focused". It needs no parser and no numpy."""

from operator import mul
from typing import NamedTuple

from utango_hook.change.diff import Change
from utango_hook.change.roles import Role, role_of
from utango_hook.model.card import Card
from utango_hook.model.glance import glance_at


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


def _weighed(weights: list[float], values: list[float]) -> float:
    return float(sum(map(mul, weights, values))) + weights[-1]
