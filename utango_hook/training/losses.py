"""What training minimises.

B changes, U units, D the unit width.
"""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from utango_hook.training.batches import Batch
from utango_hook.training.network import RARE, Network, Outputs

_TEMPERATURE = 0.2
_GUESSED_WORDS = 2500


def loss_of(network: Network, outputs: Outputs, batch: Batch, emphasis: Tensor) -> Tensor:
    """The paper's loss is over hard assignments and has no gradient; this is its smooth form.

    `emphasis` weighs each change in the terms that decide whether it is tangled.
    """
    config = network.config
    margins = (outputs.similarity - network.threshold) / _TEMPERATURE
    loss = (_pair_loss(margins, batch) * (batch.concerns > 1)).mean() * 2
    if not config.evidence:
        return loss
    intents = batch.shares @ batch.intents * batch.weights[..., None]
    intent_loss = -(intents * outputs.intents.log_softmax(-1)).sum((1, 2)) / batch.weights.sum(1)
    count_loss = cross_entropy(outputs.concerns, batch.concerns - 1, reduction="none")
    verdict_loss = _pair_loss(outputs.together, batch) + config.count_weight * count_loss
    return (
        loss
        + (emphasis * verdict_loss).mean()
        + config.intent_weight * intent_loss.mean()
        + config.message_weight * _message_loss(outputs.fits, batch)
        + config.subject_weight * _subject_loss(network, outputs.embeddings, batch)
    )


def _pair_loss(logits: Tensor, batch: Batch) -> Tensor:
    """Per change, so that a large one counts no more than a small one."""
    together = (batch.shares @ batch.shares.transpose(1, 2)).clamp(0, 1)
    weights = batch.weights[:, None] * batch.weights[:, :, None] * (1 - torch.eye(logits.shape[1]))
    losses = binary_cross_entropy_with_logits(logits, together, weights, reduction="none")
    return losses.sum((1, 2)) / weights.sum((1, 2)).clamp(min=1e-6)


def _message_loss(fits: Tensor, batch: Batch) -> Tensor:
    """Each unit picks its own commit's subject from those of its case."""
    is_given = torch.arange(fits.shape[2]) < batch.concerns[:, None, None]
    chosen = (fits - 1e4 * ~is_given).log_softmax(-1) * batch.shares[..., : fits.shape[2]]
    return -((chosen.sum(-1) * batch.weights).sum(1) / batch.weights.sum(1)).mean()


def _subject_loss(network: Network, embeddings: Tensor, batch: Batch) -> Tensor:
    """Each unit guesses the words of its own commit's subject, and so learns what it is for."""
    change, unit = batch.weights.nonzero().T
    words = network.words.rows[batch.subjects[change, batch.shares[change, unit].argmax(-1)]].long()
    vectors = network.words.vectors.weight[:_GUESSED_WORDS]
    guesses: Tensor = (network.topic(embeddings[change, unit]) @ vectors.T).log_softmax(-1)
    weights = batch.weights[change, unit, None] * (words > RARE) * (words < len(vectors))
    found = guesses.gather(1, words.clamp(max=len(vectors) - 1))
    return -(found * weights).sum() / weights.sum().clamp(min=1)
