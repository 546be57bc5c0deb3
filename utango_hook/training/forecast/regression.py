"""A small head on an encoder and on counted features, fitted to numbers of changes.

B definitions, D the encoder's width.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
import torch
from torch import Tensor, nn

from utango_hook.forecast.features import EVERYTHING, FEATURES
from utango_hook.forecast.runtime import Piece, padded_batches, pieces_of
from utango_hook.model.arrays import Array
from utango_hook.parallel import with_progress
from utango_hook.training.descent import Descent, adam
from utango_hook.training.forecast.encoder import Encoder
from utango_hook.training.forecast.samples import Sample

Loss = Callable[[Tensor, Tensor, Tensor], Tensor]  # Of log counts, true counts and log tokens.

_USUAL_LOG_RATE = -5.5  # Changes per token and year.


def poisson(guess: Tensor, changes: Tensor, _: Tensor) -> Tensor:
    return (guess.exp() - changes * guess).mean()


def squared_error(guess: Tensor, changes: Tensor, log_tokens: Tensor) -> Tensor:
    """In changes per hundred tokens."""
    return (100 * (guess.exp() - changes) / log_tokens.exp()).square().mean()


@dataclass(frozen=True)
class Recipe:
    encoder: str | None = None
    frozen: bool = False
    columns: tuple[slice, ...] = (EVERYTHING,)
    hidden: int = 50  # None of them makes a linear model.
    loss: Loss = poisson
    epochs: int = 2
    batch: int = 64
    rate: float = 3e-3
    encoder_rate: float = 3e-4


class Head(nn.Module):
    columns: Tensor

    def __init__(self, width: int, recipe: Recipe) -> None:
        super().__init__()
        columns = [column for part in recipe.columns for column in range(FEATURES)[part]]
        self.register_buffer("columns", torch.tensor(columns))
        self.linear = nn.Linear(len(columns), 1)
        self.counted = nn.Linear(len(columns), recipe.hidden or 1)
        self.encoded = nn.Sequential(nn.Dropout(0.1), nn.Linear(width, recipe.hidden or 1))
        self.out = nn.Linear(recipe.hidden or 1, 1).requires_grad_(bool(recipe.hidden))
        for parameter in (*self.linear.parameters(), *self.out.parameters()):
            nn.init.zeros_(parameter)

    def forward(self, pooled: Tensor, features: Tensor) -> Tensor:
        """The logarithm of the expected changes, with the token count as the exposure: (B,)."""
        centred = torch.cat([features[:, :1] - 4.5, features[:, 1:] - 0.5], 1)[:, self.columns]
        hidden = (self.counted(centred) + self.encoded(pooled)).tanh()
        log_rate: Tensor = (self.linear(centred) + self.out(hidden))[:, 0] + _USUAL_LOG_RATE
        return log_rate + features[:, 0]


class Regression:
    def __init__(self, recipe: Recipe) -> None:
        torch.manual_seed(0)
        self.recipe = recipe
        self.encoder = Encoder(recipe.encoder) if recipe.encoder else None
        self.head = Head(self.encoder.width if self.encoder else 1, recipe)

    def fit(self, samples: Sequence[Sample]) -> "Regression":
        recipe, tuned = self.recipe, None if self.recipe.frozen else self.encoder
        pieces, features = self._pieces(samples), _features(samples)
        changes = torch.tensor([float(sample.changes) for sample in samples])
        fixed = None if tuned else self._pooled_once(pieces)
        groups: list[dict[str, object]] = [{"params": self.head.train().parameters()}]
        if tuned:
            groups.append({"params": tuned.train().parameters(), "lr": recipe.encoder_rate})
        batches = ceil(len(samples) / recipe.batch)
        descent = Descent([adam(groups, recipe.rate, 0.01)], recipe.epochs * batches)
        for epoch in range(recipe.epochs):
            order = random.Random(epoch).sample(range(len(samples)), len(samples))
            for batch in with_progress(range(batches), batches, f"Epoch {epoch + 1}"):
                rows = order[batch::batches]
                pooled = self._pooled([pieces[n] for n in rows]) if fixed is None else fixed[rows]
                guess = self.head(pooled, features[rows])
                descent.step(recipe.loss(guess, changes[rows], features[rows, 0]))
        return self

    def expected(self, samples: Sequence[Sample]) -> Array:
        guess = self.head.eval()(self._pooled_once(self._pieces(samples)), _features(samples))
        return np.asarray(guess.detach().exp())

    def _pieces(self, samples: Sequence[Sample]) -> list[list[Piece]]:
        definitions = [sample.definition for sample in samples]
        return (
            pieces_of(definitions, self.encoder.tokenizer) if self.encoder else [[]] * len(samples)
        )

    def _pooled(self, pieces: list[list[Piece]]) -> Tensor:
        """(B, D)."""
        assert self.encoder
        vectors: dict[Piece, Tensor] = {}
        for batch, ids, mask in padded_batches([piece for own in pieces for piece in own]):
            vectors.update(zip(batch, self.encoder(torch.tensor(ids), torch.tensor(mask))))
        return torch.stack([torch.stack([vectors[p] for p in own]).amax(0) for own in pieces])

    def _pooled_once(self, pieces: list[list[Piece]]) -> Tensor:
        if not self.encoder:
            return torch.zeros(len(pieces), 1)
        self.encoder.eval()
        with torch.no_grad():
            return self._pooled(pieces)


def _features(samples: Sequence[Sample]) -> Tensor:
    return torch.tensor([sample.features for sample in samples])
