"""How well a forecast matches the changes that followed."""

from collections.abc import Sequence

import numpy as np

from utango_hook.model.arrays import Array
from utango_hook.training.forecast.samples import Sample


def measures(expected: Array, samples: Sequence[Sample]) -> dict[str, float]:
    changes = np.array([sample.changes for sample in samples], float)
    tokens = np.array([sample.definition.tokens for sample in samples])
    top = np.argsort(-expected)[: len(samples) // 10]
    return {
        "deviance": float(deviances(expected, changes).mean()),
        "mse": float(np.mean((100 * (expected - changes) / tokens) ** 2)),
        "rank": float(np.corrcoef(_ranks(expected), _ranks(changes))[0, 1]),
        "top_tenth": float(changes[top].sum() / max(changes.sum(), 1)),
    }


def deviances(expected: Array, changes: Array) -> Array:
    surprise = changes * np.log(np.maximum(changes, 1) / expected)
    return np.asarray(2 * (surprise - changes + expected))


def _ranks(values: Array) -> Array:
    """Ties share their mean rank."""
    _, index, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2)[index])
