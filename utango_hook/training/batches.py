"""Examples of similar size, padded into batches."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from utango_hook.change.words import names
from utango_hook.model.arrays import Array
from utango_hook.model.card import INTENTS
from utango_hook.model.cluster import unit_weights
from utango_hook.model.features.vocabulary import bag
from utango_hook.training.examples import MAX_CONCERNS, Example
from utango_hook.training.network import PADDED, Inputs

_SUBJECT_WORDS = 10
# The first that matches names a subject's intent.
_INTENT_WORDS = {
    "docs": r"^docs?\b|\b(typos?|spelling|javadocs?|docstrings?|comments?|documentation)\b",
    "test": r"^tests?\b|^(?!feat|fix[(:]).*\b(tests?|specs?)\b",
    "style": r"^style\b|\b(formatting|whitespace|lint\w*|indent\w*|checkstyle|warnings?|cs)\b",
    "perf": r"^perf\b|\b(optimi[sz]\w+|performance|faster|speed)\b",
    "chore": r"^(chore|build|ci)\b|\b(bump|upgrade|release)\b",
    "refactor": r"^refactor|^(?!feat|fix).*"
    r"\b(refactor|renam|mov|extract|simplif|clean|polish|remov)",
    "fix": r"^(?!feat).*\b(fix\w*|bug|avoid|prevent|correct\w*|handle|don't|ensure)\b",
    "feat": r"\b(feat|add\w*|implement\w*|support|allow|introduce|new)\b",
}


class Batch(NamedTuple):
    inputs: Inputs
    shares: Tensor  # (B, U, concerns): how a unit's lines divide
    weights: Tensor  # (B, U): zero for a unit without labels
    concerns: Tensor  # (B,)
    intents: Tensor  # (B, concerns, intents): one-hot, or zero where the subject does not tell
    subjects: Tensor  # (B, concerns, words)


def by_size(examples: Sequence[Example], size: int, shuffle: random.Random) -> list[list[Example]]:
    ordered = sorted(examples, key=lambda e: len(e.counts) * shuffle.uniform(0.9, 1.1))
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    shuffle.shuffle(batches)
    return batches


def batch_of(examples: Sequence[Example]) -> Batch:
    counts = _padded([example.counts for example in examples])
    lines = counts.sum(-1)
    intents = np.zeros((len(examples), MAX_CONCERNS, len(INTENTS)), np.float32)
    subjects = np.zeros((len(examples), MAX_CONCERNS, _SUBJECT_WORDS), np.int64)
    for row, example in enumerate(examples):
        for concern, subject in enumerate(example.case.subjects):
            subjects[row, concern] = bag(names(subject.encode(errors="replace")), _SUBJECT_WORDS)
            if intent := intent_of(subject):
                intents[row, concern, INTENTS.index(intent)] = 1
    return Batch(
        inputs_of([example.arrays for example in examples]),
        torch.from_numpy(counts / np.maximum(lines, 1)[..., None]),
        torch.from_numpy(unit_weights(lines) * (lines > 0)),
        torch.tensor([example.concerns for example in examples]),
        torch.from_numpy(intents),
        torch.from_numpy(subjects),
    )


def intent_of(subject: str) -> str | None:
    text = subject.lower()
    return next((name for name, words in _INTENT_WORDS.items() if re.search(words, text)), None)


def inputs_of(changes: Sequence[dict[str, Array]]) -> Inputs:
    units = max(len(change["unit_features"]) for change in changes)
    shifted, nodes = [], 0
    for index, change in enumerate(changes):
        moved = {
            "edges": change["edges"] + (nodes, nodes, 0),
            "members": change["members"] + (index * units, nodes),
            "contexts": np.where(change["contexts"] < 0, -1, change["contexts"] + nodes),
            "entries": change["entries"] + (index * units, 0, 0),
        }
        shifted.append(change | moved)
        nodes += len(change["node_types"])

    def joined(name: str) -> Tensor:
        arrays = [change[name] for change in shifted]
        return torch.from_numpy(_padded(arrays) if name in PADDED else np.concatenate(arrays))

    return Inputs(*(widened(joined(name)) for name in Inputs._fields))


def widened(tensor: Tensor) -> Tensor:
    """Indices are stored in 32 bits and used in 64."""
    return tensor.long() if tensor.dtype == torch.int32 else tensor


def _padded(arrays: list[Array]) -> Array:
    result = np.zeros((len(arrays), *np.max([a.shape for a in arrays], axis=0)), arrays[0].dtype)
    for target, array in zip(result, arrays, strict=True):
        target[tuple(map(slice, array.shape))] = array
    return result
