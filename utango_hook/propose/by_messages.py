"""Putting each line under the message that describes it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, product

import numpy as np

from utango_hook.change.diff import Line
from utango_hook.model.analysis import Analysis
from utango_hook.model.arrays import Array
from utango_hook.model.card import SHIPPED
from utango_hook.model.cluster import cut, pulls, unit_weights
from utango_hook.model.features.messages import message_arrays
from utango_hook.model.features.units import line_counts
from utango_hook.model.loading import load_network
from utango_hook.plan.groups import matching, positions
from utango_hook.plan.order import broken_files, ordered
from utango_hook.propose.adviser import Adviser
from utango_hook.propose.claims import claim
from utango_hook.propose.proposer import Proposer

_AFFINITY = 3.0  # The model's say, against that of the words.
_RESERVED = 1.0  # Against a message that a layer has claimed.
_INSEPARABLE = 100


def placed_under(adviser: Adviser, messages: Sequence[str]) -> list[tuple[frozenset[Line], str]]:
    """In an order that works. Empty if some message would get no commit."""
    members: list[set[Line]] = [set() for _ in messages]
    layers = {lines: own for lines, own in adviser.layers.items() if lines not in adviser.left_out}
    claims = {lines: claim(layer.sort, layer.subject, messages) for lines, layer in layers.items()}
    evidence = _evidence(adviser.proposer.analysis, messages)
    spare = [n for n in np.argsort(evidence.sum(0)).tolist() if n not in claims.values()]
    for lines, claimed in claims.items():
        members[claimed if claimed is not None else spare.pop(0) if spare else 0].update(lines)
    evidence -= _RESERVED * np.array([bool(own) for own in members])
    if adviser.layering.rest.files:
        wanting = [index for index, own in enumerate(members) if not own]
        labels = _labels(adviser.proposer, evidence, wanting)
        label_of = adviser.proposer.label_of(labels)
        for part in adviser.proposer.parts_of(labels):
            members[Counter(map(label_of.__getitem__, part)).most_common(1)[0][0]].update(part)
    if not all(members):
        return []
    message_of = {frozenset(own): message for own, message in zip(members, messages)}
    layer_of = {part: min(adviser.change.files[n.file].layer for n in part) for part in message_of}
    wanted = sorted(message_of, key=layer_of.__getitem__)
    parts = ordered(wanted + adviser.left_out, adviser.needs)[: len(wanted)]
    if set(parts) != set(wanted) or broken_files(adviser.change, parts + adviser.left_out):
        usual = adviser.parts_for(len(messages))[: len(messages)]
        if len(usual) < len(messages) or set(usual) & set(adviser.left_out):
            return []
        heirs = matching(usual, wanted)
        spare = [n for n in range(len(wanted)) if n not in heirs.values()]
        return [
            (own, message_of[wanted[heirs[n] if n in heirs else spare.pop()]])
            for n, own in enumerate(usual)
        ]
    return [(part, message_of[part]) for part in parts]


def _evidence(analysis: Analysis, messages: Sequence[str]) -> Array:
    """(units, messages): how well each message fits, by a model that reads them."""
    if len(analysis.units) < 2:
        return np.zeros((len(analysis.units), len(messages)))
    said = message_arrays(analysis.features.terms, messages)
    reader = load_network(analysis.model if analysis.card.reads_messages else SHIPPED)
    fits = reader.predict(analysis.features.arrays | said).fits
    assert fits is not None
    return np.asarray(fits - fits.mean(1, keepdims=True))


def _labels(proposer: Proposer, evidence: Array, wanting: list[int]) -> list[int]:
    """The best of a few climbs, in which whole branches of the merge tree change their message."""
    analysis, (size, count) = proposer.analysis, evidence.shape
    if size < 2:
        return (wanting or [0])[:size]
    lines = line_counts(analysis.features.arrays)
    weights = unit_weights(lines) / unit_weights(lines).sum()
    pull = _AFFINITY * pulls(analysis.prediction.similarity, lines, analysis.card.threshold)
    unit_of = positions(unit.lines for unit in analysis.units)
    pairs = {(unit_of.get(need.first, 0), unit_of.get(need.then, 0)) for need in proposer.needs}
    for a, b in pairs:
        pull[a, b] += _INSEPARABLE * ((b, a) in pairs)
    np.fill_diagonal(pull, 0)
    gains, choices = evidence * weights[:, None], np.eye(count)

    def score(labels: Array) -> float:
        chosen = choices[labels]
        empty = np.count_nonzero(chosen[:, wanting].sum(0) == 0)
        return float((chosen * (gains + pull @ chosen)).sum() - _INSEPARABLE / 2 * empty)

    blocks = [[unit] for unit in range(size)]
    branches = dict(enumerate(blocks))
    for kept, absorbed, _ in analysis.judgement.merges:
        branches[kept] = branches[kept] + branches[absorbed]
        blocks.append(branches[kept])

    def neighbours(labels: Array) -> Iterable[Array]:
        for block, label in product(blocks, range(count)):
            (moved := labels.copy())[block] = label
            yield moved
        for a, b in combinations(range(count), 2):
            yield np.where(labels == a, b, np.where(labels == b, a, labels))

    def climbed(labels: Array) -> Array:
        while score(best := max(neighbours(labels), key=score)) > score(labels) + 1e-9:
            labels = best
        return labels

    clusters = np.unique(cut(analysis.judgement.merges, count), return_inverse=True)[1]
    found = max(map(climbed, (clusters, evidence.argmax(1))), key=score)
    return list(map(int, found))
