"""How well each message describes each unit.

B changes, U units, M messages, W words, H the hidden width.
"""

import torch
from torch import Tensor, nn

from utango_hook.model.features.terms import ROLES
from utango_hook.training.affinity import role_bits
from utango_hook.training.config import Config

_WIDTH = 24
_ROUNDS = 2


class MessageFit(nn.Module):
    bits: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.register_buffer("bits", role_bits(), persistent=False)
        self.role = nn.Linear(len(ROLES), _WIDTH, bias=False)
        self.word = nn.Linear(config.word_width + 2, _WIDTH)
        self.meaning = nn.Linear(config.word_width, 2 * _WIDTH)
        self.unit = nn.Linear(config.unit_width, 2 * _WIDTH)
        self.join = nn.Linear(3 * _WIDTH, _WIDTH)
        self.rounds = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in range(_ROUNDS))
        self.score = nn.Linear(_WIDTH, 1)

    def forward(
        self, units: Tensor, weights: Tensor, affinity: Tensor, words: Tensor, roles: Tensor
    ) -> Tensor:
        """Logits: (B, U, M). `words` are vectors, and zero where a message has ended."""
        held = (roles > 0).float()[..., None]  # (B, U, M, W, 1)
        share = weights / weights.sum(1, keepdim=True)
        rarity = [1 / held.sum(1).clamp(min=1), (held * share[:, :, None, None, None]).sum(1)]
        described = self.word(torch.cat([words, *rarity], -1))[:, None]
        role = self.role(nn.functional.embedding(roles, self.bits))
        overlap = ((described + role).relu() * held).sum(3).log1p()  # (B, U, M, H)
        topic = self.unit(units)[:, :, None] * self.meaning(words.sum(2) / 3)[:, None].tanh()
        fit = self.join(torch.cat([overlap, topic], -1))
        near = affinity.sigmoid() * share[:, None]
        near = near / (near.sum(-1, keepdim=True) + 1e-6)
        for round in self.rounds:
            # What the units like this one say of a message, and what the whole change does.
            views = [
                (own @ fit.flatten(2)).view(fit.shape[0], -1, *fit.shape[2:])
                for own in (near, share[:, None])
            ]
            fit = fit + round(torch.cat([fit, views[0], fit - views[1]], -1)).relu()
        scores: Tensor = self.score(fit)[..., 0]
        return scores
