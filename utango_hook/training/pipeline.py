"""From examples to a calibrated model on disk."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.model import runtime
from utango_hook.model.card import Card
from utango_hook.model.judgement import Judgement
from utango_hook.training.calibrate import calibrated, judged, outcome_of, with_best_cut
from utango_hook.training.examples import Example
from utango_hook.training.export import save, to_onnx
from utango_hook.training.fit import fit
from utango_hook.training.gate import Judged, gate_for
from utango_hook.training.measures import Outcome
from utango_hook.training.network import Network

_ENOUGH_FOR_THE_GATE = 30_000


class Trained(NamedTuple):
    network: Network
    onnx: bytes
    card: Card

    def save(self, folder: Path) -> None:
        save(folder, *self)


def train(
    network: Network,
    training: Sequence[Example],
    validation: Sequence[Example],
    log: Callable[[str], None],
    checkpoint: Path | None = None,
) -> Trained:
    if not any(example.concerns > 1 and len(example.counts) > 1 for example in training):
        raise UntangleError("there is no tangled case to learn from; mine a longer history")
    for epoch, loss in fit(network, training, checkpoint):
        log(f"Epoch {epoch} of {network.config.epochs}: loss {loss:.4f}")
    return finished(network, training, validation)


def finished(
    network: Network, training: Sequence[Example], validation: Sequence[Example]
) -> Trained:
    config = network.config
    onnx = to_onnx(network, next(e.arrays for e in training if len(e.counts) > 1))
    card = Card(config.hops, config.clones, config.evidence, network.threshold.item())
    card = card._replace(cuts_statements=True, reads_messages=config.evidence)
    exported = runtime.Network(onnx)
    predictions = [exported.predict(example.arrays) for example in validation]
    card = with_best_cut(predictions, card, validation)
    judgements = judged(predictions, card, validation)
    card = calibrated(card, validation, judgements)

    def with_odds(examples: Sequence[Example], found: Sequence[Judgement]) -> Judged:
        return [(own, card.probability(j.score)) for own, j in zip(examples, found, strict=True)]

    sample = training[:: 1 + len(training) // _ENOUGH_FOR_THE_GATE]
    sampled = judged((exported.predict(own.arrays) for own in sample), card, sample)
    gate = gate_for(card, with_odds(sample, sampled), with_odds(validation, judgements))
    return Trained(network, onnx, card._replace(gate=gate))


def outcomes(network: runtime.Network, card: Card, examples: Sequence[Example]) -> list[Outcome]:
    judgements = judged((network.predict(e.arrays) for e in examples), card, examples)
    return [outcome_of(e, j, card) for e, j in zip(examples, judgements, strict=True)]
