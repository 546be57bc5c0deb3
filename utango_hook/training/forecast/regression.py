"""A small head on an encoder and on counted features, fitted to numbers of changes.

B definitions, D the encoder's width.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from utango_hook.forecast.features import FEATURES, LOCAL, PACE
from utango_hook.forecast.runtime import Piece, pieces_of, vectors_of
from utango_hook.model.arrays import Array
from utango_hook.parallel import with_progress
from utango_hook.training.descent import Descent, adam
from utango_hook.training.forecast.encoder import Encoder
from utango_hook.training.forecast.samples import Sample
from utango_hook.training.label_gcn import summed

Loss = Callable[[Tensor, Tensor, Tensor], Tensor]  # Of log counts, true counts and log tokens.

_HIDDEN = 50
_COUNTS_STEPS, _COUNTS_RATE = 600, 0.05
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
    columns: tuple[slice, ...] = (LOCAL,)
    paced: bool = True  # Whether the repository's own pace sets the level.
    loss: Loss = poisson
    epochs: int = 1
    batch: int = 64
    rate: float = 3e-4
    encoder_rate: float = 1e-4


class Head(nn.Module):
    columns: Tensor

    def __init__(self, width: int, recipe: Recipe) -> None:
        super().__init__()
        columns = [column for part in recipe.columns for column in range(FEATURES)[part]]
        self.register_buffer("columns", torch.tensor(columns))
        # Linear in the counts: with a hidden layer they fit single repositories' habits.
        self.counted, self.out = nn.Linear(len(columns), 1), nn.Linear(_HIDDEN, 1)
        self.pace = nn.Linear(len(range(FEATURES)[PACE]), 1)
        self.encoded = nn.Sequential(
            nn.Linear(width, _HIDDEN), nn.Tanh(), nn.Dropout(0.1), self.out
        )
        for layer in (self.counted, self.pace, self.out):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(self, pooled: Tensor, features: Tensor) -> Tensor:
        """The logarithm of the expected changes, with the token count as the exposure: (B,)."""
        return self.from_counts(features) + self.from_text(pooled)

    def from_counts(self, features: Tensor) -> Tensor:
        centred = torch.cat([features[:, :1] - 4.5, features[:, 1:] - 0.5], 1)[:, self.columns]
        log_rate: Tensor = (self.counted(centred) + self.pace(features[:, PACE]))[:, 0]
        return log_rate + _USUAL_LOG_RATE + features[:, 0]

    def from_text(self, pooled: Tensor) -> Tensor:
        log_factor: Tensor = self.encoded(pooled)[:, 0]
        return log_factor


class Regression:
    def __init__(self, recipe: Recipe) -> None:
        torch.manual_seed(0)
        self.recipe = recipe
        self.encoder = Encoder(recipe.encoder) if recipe.encoder else None
        self.head = Head(self.encoder.width if self.encoder else 1, recipe)

    def fit(self, samples: Sequence[Sample]) -> Regression:
        """The counts first, and then the text on what they leave unexplained.

        How busy a repository's year will be is mostly chance, and it would drown what sets one
        definition apart from another. So that is learned within snapshots, and the level last.
        """
        recipe, head, features = self.recipe, self.head.train(), _features(samples)
        changes = torch.tensor([float(sample.changes) for sample in samples])
        snapshots = torch.tensor(np.unique([s.snapshot for s in samples], return_inverse=True)[1])

        def levelled() -> Tensor:
            """The guess from the counts, made right in sum for each snapshot."""
            guess = head.from_counts(features)
            sums = summed(torch.stack([changes, guess.exp()], 1), snapshots, guess) + 0.1
            return guess + (sums[:, 0] / sums[:, 1]).log()[snapshots]

        def settle(layer: nn.Module, guess: Callable[[], Tensor]) -> None:
            descent = Descent([adam(layer.parameters(), _COUNTS_RATE, 0.01)], _COUNTS_STEPS)
            for _ in range(_COUNTS_STEPS):
                descent.step(recipe.loss(guess(), changes, features[:, 0]))

        if recipe.paced:
            settle(head.counted, levelled)
        settle(head.pace if recipe.paced else head.counted, lambda: head.from_counts(features))
        if self.encoder:
            known = levelled().detach()
            self.learn_text(
                samples,
                lambda rows, text: recipe.loss(
                    known[rows] + text, changes[rows], features[rows, 0]
                ),
            )
        return self

    def learn_text(
        self, samples: Sequence[Sample], loss: Callable[[list[int], Tensor], Tensor], run: int = 1
    ) -> None:
        """`loss` is of a batch's rows and outputs. Each `run` neighbours share a batch."""
        assert self.encoder
        recipe, pieces = self.recipe, self._pieces(samples)
        fixed = self._pooled_once(pieces) if recipe.frozen else None
        groups: list[Any] = [{"params": self.head.encoded.parameters()}]
        if not recipe.frozen:
            groups.append({"params": self.encoder.train().parameters(), "lr": recipe.encoder_rate})
        starts, batches = range(0, len(samples), run), ceil(len(samples) / recipe.batch)
        descent = Descent([adam(groups, recipe.rate, 0.01)], recipe.epochs * batches)
        for epoch in range(recipe.epochs):
            order = random.Random(epoch).sample(starts, len(starts))
            for batch in with_progress(range(batches), batches, f"Epoch {epoch + 1}"):
                rows = [start + n for start in order[batch::batches] for n in range(run)]
                pooled = self._pooled([pieces[n] for n in rows]) if fixed is None else fixed[rows]
                descent.step(loss(rows, self.head.from_text(pooled)))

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
        encoder = self.encoder
        assert encoder
        vectors = vectors_of(pieces, lambda *arrays: encoder(*map(torch.tensor, arrays)))
        return torch.stack([torch.stack(own).amax(0) for own in vectors])

    def _pooled_once(self, pieces: list[list[Piece]]) -> Tensor:
        if not self.encoder:
            return torch.zeros(len(pieces), 1)
        self.encoder.eval()
        with torch.no_grad():
            return self._pooled(pieces)


def _features(samples: Sequence[Sample]) -> Tensor:
    return torch.tensor([sample.features for sample in samples])
