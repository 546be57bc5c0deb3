"""From units and the evidence between them to pair scores and the number of concerns.

B changes, U units, T shared terms, H heads, D the unit width, P the pair width.
"""

import torch
from torch import Tensor, nn

from utango_hook.model.features.flows import FLOW_FEATURES
from utango_hook.model.features.pairs import GRAPH_FEATURES, PAIR_FEATURES
from utango_hook.model.features.term_arrays import TERM_FEATURES
from utango_hook.model.features.terms import CALLED, DEFINED, ROLES
from utango_hook.training.config import Config
from utango_hook.training.examples import MAX_CONCERNS

_HEADS = 4
_PATHS = 8


def mlp(inputs: int, hidden: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


def role_bits(hidden: int = 0) -> Tensor:
    """For each set of roles, a row with a one for each of them that is not `hidden`."""
    masks = torch.arange(1 << len(ROLES))[:, None]
    return ((masks & ~hidden & torch.tensor(ROLES)) > 0).float()


class SharedTerms(nn.Module):
    """Each head learns one kind of sharing, such as a new name defined here and called there."""

    roles: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.heads = config.term_heads
        hidden = 0 if config.graph else DEFINED | CALLED
        self.register_buffer("roles", role_bits(hidden))
        self.term = nn.Linear(TERM_FEATURES + config.word_width, 32)
        self.role = nn.Linear(len(ROLES), 32, bias=False)
        self.weigh = nn.Linear(32, 2 * self.heads)
        nn.init.constant_(self.weigh.bias, -1.5)

    def forward(self, terms: Tensor, entries: Tensor, units: int) -> Tensor:
        changes, count = terms.shape[0], terms.shape[1]
        unit, term = entries[:, 0], entries[:, 1]
        described = self.term(terms).flatten(0, 1).index_select(0, unit // units * count + term)
        hidden = described + self.role(self.roles.index_select(0, entries[:, 2]))
        weights = self.weigh(hidden.relu()).sigmoid().T * (entries[:, 2] > 0)  # (2H, entries)
        dense = weights.new_zeros(2 * self.heads, changes * units * count)
        dense = dense.scatter_add(1, (unit * count + term).expand_as(weights), weights)
        left, right = dense.view(2, self.heads, changes, units, count).unbind()
        shared: Tensor = (left @ right.transpose(2, 3)).permute(1, 2, 3, 0)  # (B, U, U, H)
        return (4 * shared).log1p()


class Round(nn.Module):
    """Units attend to each other through their pairs, then pairs learn from third units."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        unit, pair = config.unit_width, config.pair_width
        self.pair_norm, self.unit_norm = nn.LayerNorm(pair), nn.LayerNorm(unit)
        self.read = nn.Linear(pair, _HEADS + _PATHS)
        self.value = nn.Linear(unit, unit)
        self.update = mlp(2 * unit + _HEADS * pair, unit, unit)
        self.ends = nn.Linear(unit, 2 * pair)
        self.paths = nn.Linear(2 * _PATHS, pair, bias=False)
        self.mix, self.write = nn.Linear(pair, pair), nn.Linear(pair, pair)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, units: Tensor, pairs: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        normal, own = self.pair_norm(pairs), self.unit_norm(units)
        scores, steps = self.read(normal).permute(0, 3, 1, 2).split([_HEADS, _PATHS], 1)
        attention = (scores - 1e4 * (1 - present[:, None, None])).softmax(-1)  # (B, heads, U, U)
        values = self.value(own).view(own.shape[0], own.shape[1], _HEADS, -1).transpose(1, 2)
        heard = (attention @ values).transpose(1, 2).flatten(2)
        seen = (attention.transpose(1, 2) @ normal).flatten(2)
        units = units + self.dropout(self.update(torch.cat([own, heard, seen], -1)))

        steps = (steps - 2).sigmoid() * present[:, None, None]  # (B, paths, U, U)
        via = steps @ steps.transpose(2, 3)
        # How much links two units by way of others, and what share of their links that is.
        share = via / (steps.sum(-1, keepdim=True) + 0.1)
        paths = self.paths(torch.cat([via.log1p(), share], 1).permute(0, 2, 3, 1))
        side, product = self.ends(self.unit_norm(units)).chunk(2, -1)
        hidden = self.mix(normal) + paths + side[:, None] + product[:, None] * product[:, :, None]
        return units, pairs + self.write(hidden.relu())


class Affinity(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        unit, pair = config.unit_width, config.pair_width
        self.skipped = 0 if config.graph else GRAPH_FEATURES
        self.shared_terms = SharedTerms(config)
        self.evidence = nn.Linear(2 * (PAIR_FEATURES - self.skipped + config.term_heads), pair)
        self.flows = nn.Linear(2 * FLOW_FEATURES, pair, bias=False)
        nn.init.zeros_(self.flows.weight)
        self.ends = nn.Linear(unit, 3 * pair)
        self.embed = nn.Linear(pair, pair)
        self.rounds = nn.ModuleList(Round(config) for _ in range(config.rounds))
        self.norm = nn.LayerNorm(pair)
        self.score = nn.Linear(pair, 2)
        self.count = mlp(3 * pair + unit + 4, 64, MAX_CONCERNS)
        self.unit_norm = nn.LayerNorm(unit)

    def forward(
        self,
        units: Tensor,
        weights: Tensor,
        features: Tensor,
        flows: Tensor,
        terms: Tensor,
        entries: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The refined units, two pair scores, and the logits of one, two or more concerns.

        The first score supposes that the change is tangled, and the second does not.
        """
        explicit = features[..., self.skipped :].float() / 128
        known = torch.cat([explicit, self.shared_terms(terms, entries, units.shape[1])], -1)
        row, column, product = self.ends(units).chunk(3, -1)
        pairs = self.evidence(torch.cat([known, known.transpose(1, 2)], -1))  # (B, U, U, P)
        if not self.skipped:
            pairs = pairs + self.flows(torch.cat([flows, flows.transpose(1, 2)], -1).float() / 128)
        pairs = pairs + row[:, :, None] + column[:, None] + product[:, None] * product[:, :, None]
        pairs = self.embed(pairs.relu())
        for round in self.rounds:
            units, pairs = round(units, pairs, (weights > 0).float())
        pairs, units = self.norm(pairs), self.unit_norm(units)
        scores = self.score(pairs)
        if_tangled, overall = ((scores + scores.transpose(1, 2)) / 2).unbind(-1)
        summary = self._summary(units, pairs, weights, if_tangled, overall)
        return units, if_tangled, overall, self.count(summary)

    def _summary(
        self, units: Tensor, pairs: Tensor, weights: Tensor, if_tangled: Tensor, overall: Tensor
    ) -> Tensor:
        """The whole change, seen most closely where a split would cut it."""
        share = weights / weights.sum(1, keepdim=True)
        both = (share[:, None] * share[:, :, None]).flatten(1)
        apart = [both * (-scores.detach()).sigmoid().flatten(1) for scores in (if_tangled, overall)]
        views = torch.stack([both, *apart], 1)  # (B, 3, U * U)
        totals = views.sum(-1, keepdim=True) + 1e-4
        pooled = ((views / totals) @ pairs.flatten(1, 2)).flatten(1)
        cut = totals[:, 1:, 0]
        return torch.cat([pooled, (share[:, None] @ units)[:, 0], 4 * cut, cut.log() / 3], -1)
