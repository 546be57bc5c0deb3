"""Teaching the gate to foresee the model's verdict."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from utango_hook.model.card import Card
from utango_hook.model.gate import Gate
from utango_hook.training.affinity import mlp
from utango_hook.training.descent import Descent, adam
from utango_hook.training.examples import Example

_WIDTH = 24
_STEPS = 4000
_LOST = 0.028  # Of the model's warnings.
_FEWEST_WARNINGS = 200

Judged = Sequence[tuple[Example, float]]  # With the model's probability.


def gate_for(card: Card, training: Judged, validation: Judged) -> Gate | None:
    """None where there are too few warnings to tell how many a gate would lose."""
    glanced = [(example, odds) for example, odds in validation if len(example.glance)]
    warned = {
        level: [example for example, odds in glanced if odds > limit]
        for level, limit in card.alarm_above.items()
    }
    if min(map(len, warned.values())) < _FEWEST_WARNINGS:
        return None
    gate = _fitted([own for own in training if len(own[0].glance)], min(card.alarm_above.values()))
    for level, examples in warned.items():
        scores = [gate.score(example.glance.tolist()) for example in examples]
        gate.focused_below[level] = float(np.quantile(scores, _LOST))
    return gate


def _fitted(judged: Judged, limit: float) -> Gate:
    torch.manual_seed(0)
    evidence = torch.tensor(np.stack([example.glance for example, _ in judged]))
    wanted = torch.tensor([float(odds > limit) for _, odds in judged])
    network = mlp(evidence.shape[1], _WIDTH, 1)
    descent = Descent([adam(network.parameters(), 0.02, 0.05)], _STEPS)
    for rows in torch.randint(len(wanted), (_STEPS, 512)):
        scores = network(evidence[rows])[:, 0]
        descent.step(nn.functional.binary_cross_entropy_with_logits(scores, wanted[rows]))
    hidden, [output] = (
        torch.cat([layer.weight, layer.bias[:, None]], 1).double().round(decimals=3).tolist()
        for layer in network
        if isinstance(layer, nn.Linear)
    )
    return Gate(hidden, output, {})
