"""Small helpers for building the model's inputs."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

Array = np.ndarray[Any, np.dtype[Any]]


def table(rows: Sequence[Sequence[float]], width: int, dtype: type = np.int32) -> Array:
    """Two-dimensional even when there are no rows."""
    return np.array(rows, dtype).reshape(len(rows), width)


def equal_pairs(keys: Iterable[Hashable]) -> Array:
    """Which two keys are equal. None equals nothing."""
    numbers: dict[Hashable, int] = {}
    ids = np.array([-1 if key is None else numbers.setdefault(key, len(numbers)) for key in keys])
    return np.asarray((ids[:, None] == ids) & (ids >= 0))


def shared_counts(
    sets: Sequence[Iterable[Hashable]], others: Sequence[Iterable[Hashable]]
) -> Array:
    """For each set and each of the others, the size of their intersection."""
    common = set().union(*sets) & set().union(*others)
    numbers = {item: number for number, item in enumerate(common)}
    return np.asarray(_membership(sets, numbers) @ _membership(others, numbers).T)


def _membership(sets: Sequence[Iterable[Hashable]], numbers: dict[Hashable, int]) -> Array:
    rows, width = enumerate(sets), len(numbers)
    matrix = np.zeros((len(sets), width), np.float32)
    matrix.put([row * width + numbers[x] for row, items in rows for x in items if x in numbers], 1)
    return matrix


def saturated(counts: Array) -> Array:
    return np.asarray(counts / (counts + 1))
