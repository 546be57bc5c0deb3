"""AdamW with a warm-up and a linear decay, for every model that we train."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_WARM_UP = 0.05


class Descent:
    def __init__(self, parameters: Iterable[Any], rate: float, decay: float, steps: int) -> None:
        self.optimizer = torch.optim.AdamW(parameters, rate, (0.9, 0.98), 1e-8, decay, fused=True)
        steps = max(steps, 1)
        self.schedule = torch.optim.lr_scheduler.LambdaLR(
            self.optimizer, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
        )

    def step(self, loss: Tensor) -> float:
        self.optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        parameters = [p for group in self.optimizer.param_groups for p in group["params"]]
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        self.optimizer.step()
        self.schedule.step()
        return loss.item()
