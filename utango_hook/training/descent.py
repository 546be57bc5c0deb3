"""Gradient descent with a warm-up and a linear decay, for every model that we train."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn

_WARM_UP = 0.05
_NARROWEST_MATRIX = 16


class Descent:
    """`parts` have the state that a checkpoint needs."""

    def __init__(self, optimizers: Sequence[torch.optim.Optimizer], steps: int) -> None:
        def share(step: int) -> float:
            return min((step + 1) / _WARM_UP, steps - step) / max(steps, 1)

        self._optimizers = optimizers
        self.parts: list[Any] = [*optimizers]
        self.parts += [torch.optim.lr_scheduler.LambdaLR(each, share) for each in optimizers]

    def step(self, loss: Tensor) -> float:
        for optimizer in self._optimizers:
            optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        groups = [group for optimizer in self._optimizers for group in optimizer.param_groups]
        nn.utils.clip_grad_norm_([p for group in groups for p in group["params"]], 1.0)
        for part in self.parts:
            part.step()
        return loss.item()


def adam(parameters: Iterable[Any], rate: float, decay: float) -> torch.optim.Optimizer:
    return torch.optim.AdamW(parameters, rate, (0.9, 0.98), 1e-8, decay, fused=True)


def muon_and_adam(model: nn.Module, rate: float, decay: float) -> list[torch.optim.Optimizer]:
    """Muon takes the matrices: in a short run it learns much more than AdamW does."""
    weights = (layer.weight for layer in model.modules() if isinstance(layer, nn.Linear))
    matrices = dict.fromkeys(w for w in weights if min(w.shape) >= _NARROWEST_MATRIX)
    muon = torch.optim.Muon(list(matrices), rate, decay, adjust_lr_fn="match_rms_adamw")
    return [muon, adam((p for p in model.parameters() if p not in matrices), rate, decay)]
