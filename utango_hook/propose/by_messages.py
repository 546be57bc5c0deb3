"""Putting each line under the message that describes it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, product

import numpy as np

from utango_hook.change.diff import NEW, Line
from utango_hook.change.roles import Role
from utango_hook.change.words import subwords
from utango_hook.graph.nodes import Kind
from utango_hook.model.analysis import Analysis
from utango_hook.model.arrays import Array
from utango_hook.model.card import INTENTS
from utango_hook.model.cluster import cut, unit_weights
from utango_hook.model.features import terms as t
from utango_hook.model.features.units import line_counts
from utango_hook.plan.groups import matching, positions
from utango_hook.plan.order import broken_files, ordered
from utango_hook.propose.adviser import Adviser
from utango_hook.propose.claims import WORDS_FOR_SORT, claim, words_of
from utango_hook.propose.proposer import Proposer

_WORDS_FOR_ROLE = {
    Role.TEST: "test spec coverage",
    Role.DOC: "doc document documentation readme typo spelling link",
    Role.CHANGELOG: "changelog release note",
    Role.BUILD: "build bump upgrade dependency dependencies deps version release drop",
    Role.CI: "ci action workflow drop",
}
# How much a word counts, by the role that it plays in a unit.
_WEIGHTS = {
    t.ADDED | t.REMOVED | t.KEPT | t.SCOPE | t.STEM: 1.0,
    t.FOLDER: 0.7,
    t.OUTER: 0.5,
    t.CONTEXT: 0.2,
}
_SAID_OF = {
    "fix": "fix|correct|handle|avoid|prevent",
    "feat": "feat|add|support|allow|implement",
    "refactor": "refactor|simplif|clean|remove|rename|move|extract",
    "docs": "doc|comment|typo|readme",
    "test": "test|spec",
    "style": "style|format|lint|whitespace",
    "perf": "perf|speed|optimi[sz]e|faster",
    "chore": r"chore|bump|build|ci\b|upgrade|release",
}
_HINT = 0.6  # The weight of a word that describes a kind of edit.
_AFFINITY = 2.0  # The model's say, against that of the words.
_RESERVED = 0.5  # Against a message that a layer has claimed.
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
    """(units, messages): how well the words fit. A word that many have says little."""
    if len(analysis.units) < 2:
        return np.zeros((len(analysis.units), len(messages)))
    said = [words_of(message) for message in messages]
    vocabularies = [_vocabulary(analysis, index) for index in range(len(analysis.units))]
    words = sorted(set().union(*said))
    held = np.array([[own.get(word, 0.0) for word in words] for own in vocabularies])
    told = np.array([[word in own for own in said] for word in words]).reshape(-1, len(messages))
    fits = held / np.sqrt(np.maximum(held.sum(0), 1)) @ (told / told.sum(1, keepdims=True))
    scores = analysis.prediction.intents
    odds = np.exp(scores - scores.max(1, keepdims=True))
    guessed = odds / odds.sum(1, keepdims=True) @ np.array(list(map(_intents, messages))).T
    return np.asarray(fits + guessed - guessed.mean(0))


def _intents(message: str) -> list[bool]:
    return [bool(re.search(rf"(?i)\b(?:{_SAID_OF[intent]})", message[:72])) for intent in INTENTS]


def _vocabulary(analysis: Analysis, index: int) -> dict[bytes, float]:
    profile, found = analysis.profiles[index], defaultdict[bytes, float](float)
    hints = [_WORDS_FOR_ROLE.get(analysis.delta.treatments[profile.unit.file].role, "")]
    hints += ["remove drop delete unused"] * (not profile.lines[NEW])
    hints += [WORDS_FOR_SORT["format"]] * profile.is_formatting
    for kind, sort in ((Kind.COMMENT, "comments"), (Kind.IMPORT, "imports")):
        hints += [WORDS_FOR_SORT[sort]] * all(node.kind is kind for node in profile.nodes)
    found.update(dict.fromkeys(words_of(" ".join(hints)), _HINT))
    for (sort_of_term, name), roles in analysis.features.terms[index].items():
        weight = max((own for role, own in _WEIGHTS.items() if role & roles), default=0)
        for word in subwords(name) if sort_of_term == t.NAME else ():
            found[word] = max(found[word], weight)
    return found


def _labels(proposer: Proposer, evidence: Array, wanting: list[int]) -> list[int]:
    """The best of a few climbs, in which whole branches of the merge tree change their message."""
    analysis, (size, count) = proposer.analysis, evidence.shape
    if size < 2:
        return (wanting or [0])[:size]
    weights = unit_weights(line_counts(analysis.features.arrays))
    weights = weights / weights.sum()
    pull = _AFFINITY * (analysis.prediction.similarity - analysis.card.threshold)
    pull = pull * np.outer(weights, weights)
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
