"""The whole network. The paper's model and the shipped one are two configurations of it.

B changes, U units, D the unit width.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from utango_hook.model.card import INTENTS
from utango_hook.model.features.units import BAG_TOKENS, BAGS, UNIT_FEATURES
from utango_hook.model.features.vocabulary import BUCKETS
from utango_hook.training.affinity import Affinity, mlp
from utango_hook.training.config import Config
from utango_hook.training.examples import MAX_CONCERNS
from utango_hook.training.label_gcn import LabelGCN, summed
from utango_hook.training.message_fit import MessageFit

PADDING, RARE = 0, 1


class Inputs(NamedTuple):
    """Nodes of all changes are listed together. Units and terms are padded to the longest."""

    node_tokens: Tensor
    node_types: Tensor
    edges: Tensor
    members: Tensor
    contexts: Tensor
    entries: Tensor
    unit_features: Tensor
    unit_tokens: Tensor
    term_features: Tensor
    term_tokens: Tensor
    pair_features: Tensor
    flow_features: Tensor
    message_tokens: Tensor
    message_roles: Tensor


PADDED = Inputs._fields[6:]


class Outputs(NamedTuple):
    similarity: Tensor  # (B, U, U), from -1 to 1, supposing that the change is tangled
    together: Tensor  # (B, U, U), logits without that supposition
    concerns: Tensor  # (B, 3), logits of one, two, or more
    intents: Tensor  # (B, U, intents), logits
    embeddings: Tensor  # (B, U, D)
    fits: Tensor  # (B, U, messages), logits


class Words(nn.Module):
    """Only sub-words that many repositories use get an embedding, so none is memorised."""

    rows: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.dropout = config.word_dropout
        self.register_buffer("rows", torch.zeros(BUCKETS, dtype=torch.int16))
        self.vectors = nn.Embedding(config.vocabulary + 2, config.word_width)
        nn.init.normal_(self.vectors.weight, std=0.1)

    def learn(self, buckets: Tensor) -> None:
        self.rows[1:] = RARE
        self.rows[buckets] = torch.arange(RARE + 1, RARE + 1 + len(buckets), dtype=torch.int16)

    def forward(self, tokens: Tensor) -> Tensor:
        """The mean vector over the last axis."""
        rows = nn.functional.embedding(tokens, self.rows[:, None])[..., 0].long()
        if self.training:
            rows = torch.where(torch.rand(rows.shape) < self.dropout, rows.clamp(max=RARE), rows)
        present = (rows != PADDING).float()
        shares = present / present.sum(-1, keepdim=True).clamp(min=1)
        mean: Tensor = (self.vectors(rows) * shares[..., None]).sum(-2)
        return mean


class Network(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.words = Words(config)
        self.gcn = LabelGCN(config)
        self.threshold = nn.Parameter(torch.zeros(()))
        if config.evidence:
            described = config.node_width + BAGS * config.word_width + UNIT_FEATURES
            self.unit = mlp(described, 2 * config.unit_width, config.unit_width)
            self.dropout = nn.Dropout(config.dropout)
            self.affinity = Affinity(config)
            self.message_fit = MessageFit(config)
            self.intent = nn.Linear(config.unit_width, len(INTENTS))
            self.topic = nn.Linear(config.unit_width, config.word_width)  # For training only.

    def forward(self, inputs: Inputs) -> Outputs:
        features = inputs.unit_features
        pooled = self._pool(inputs)
        if not self.config.evidence:
            # The mean cosine over two units' nodes is the product of their mean directions.
            cosine = pooled @ pooled.transpose(1, 2)
            counts, intents = features[:, 0, :MAX_CONCERNS], features[..., : len(INTENTS)]
            return Outputs(cosine, cosine * 0, counts * 0, intents * 0, pooled, counts * 0)
        tokens = inputs.unit_tokens.view(features.shape[0], -1, BAGS, BAG_TOKENS)
        learned = self.dropout(torch.cat([pooled, 3 * self.words(tokens).flatten(2)], -1))
        units = self.unit(torch.cat([learned, features], -1))
        # The first two features are the logarithms of a unit's line counts; padding has no feature.
        weights = (0.5 + features[..., 0] + features[..., 1]) * (features.sum(-1) > 0)
        terms = torch.cat([inputs.term_features, 3 * self.words(inputs.term_tokens)], -1)
        units, if_tangled, together, concerns = self.affinity(
            units, weights, inputs.pair_features, inputs.flow_features, terms, inputs.entries
        )
        said = 3 * self.words(inputs.message_tokens[..., None])
        fits = self.message_fit(units, weights, if_tangled, said, inputs.message_roles)
        return Outputs((if_tangled / 2).tanh(), together, concerns, self.intent(units), units, fits)

    def _pool(self, inputs: Inputs) -> Tensor:
        """The mean of each unit's changed nodes: (B, U, node width)."""
        unit, node = inputs.members[:, 0], inputs.members[:, 1]
        words = 3 * self.words(inputs.node_tokens)
        nodes = self.gcn(words, inputs.node_types, inputs.edges, node, inputs.contexts)
        if not self.config.evidence:
            nodes = nodes * (nodes.square().sum(-1, keepdim=True) + 1e-8).rsqrt()
        slots = inputs.unit_features.flatten(0, 1)
        sizes = summed(torch.ones_like(nodes[:, :1]), unit, slots).clamp(min=1)
        changes = inputs.unit_features.shape[0]
        return (summed(nodes, unit, slots) / sizes).view(changes, -1, self.config.node_width)
