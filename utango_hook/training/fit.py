"""The training loop."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from utango_hook.errors import UntangleError
from utango_hook.files import replacing
from utango_hook.model.features.vocabulary import BUCKETS
from utango_hook.parallel import with_progress
from utango_hook.training.batches import batch_of, by_size
from utango_hook.training.config import Config
from utango_hook.training.descent import Descent, muon_and_adam
from utango_hook.training.examples import Example
from utango_hook.training.export import load
from utango_hook.training.losses import loss_of
from utango_hook.training.network import Network

_MOST_EMPHASIS = 4.0
_ENOUGH_FOR_WORDS = 80_000


def new_network(config: Config, examples: Sequence[Example], start: Path | None = None) -> Network:
    """With the weights and the vocabulary of the model in `start`, if that is given."""
    torch.manual_seed(config.seed)
    network = Network(config)
    if not start:
        network.words.learn(_widespread(examples, config.vocabulary))
        return network
    try:
        network.load_state_dict(load(start).state_dict())
    except RuntimeError:
        raise UntangleError(f"the model in {start} has other sizes; give them with --set") from None
    return network


def fit(
    network: Network, examples: Sequence[Example], checkpoint: Path | None = None
) -> Iterator[tuple[int, float]]:
    """Train in place, and give each epoch's mean loss. A checkpoint of the same run is resumed."""
    config = network.config
    usable = [e for e in examples if 1 < len(e.counts) <= config.max_units]
    usable = [e for e in usable if config.evidence or e.concerns > 1]  # The paper has no singles.
    epochs = [_batches(usable, config, epoch) for epoch in range(config.epochs)]
    emphasis = _balancing(usable)
    steps = sum(map(len, epochs))
    descent = Descent(muon_and_adam(network, config.learning_rate, config.weight_decay), steps)
    # Release 0.1.0 has no head for messages, so there is nothing in it to keep.
    first = {n: w.detach().clone() for n, w in network.named_parameters() if "message_" not in n}
    parts: list[Any] = [network, *descent.parts]
    run, done = f"{config} on {len(usable)} cases", 0
    if checkpoint and checkpoint.exists() and (saved := torch.load(checkpoint))["run"] == run:
        done = saved["epoch"]
        for part, state in zip(parts, saved["states"], strict=True):
            part.load_state_dict(state)
    for epoch in range(done + 1, config.epochs + 1):
        network.train()
        torch.manual_seed(config.seed + epoch)
        batches = epochs[epoch - 1]
        total = 0.0
        for chosen in with_progress(batches, len(batches), f"Epoch {epoch} of {config.epochs}"):
            batch = batch_of(chosen)
            emphases = torch.tensor(list(map(emphasis, chosen)))
            total += descent.step(loss_of(network, network(batch.inputs), batch, emphases))
        if checkpoint:
            states = [part.state_dict() for part in parts]
            with replacing(checkpoint) as partial:
                torch.save({"run": run, "epoch": epoch, "states": states}, partial)
        yield epoch, total / max(len(batches), 1)
    for name, weights in first.items():
        network.get_parameter(name).data.lerp_(weights, config.start_share)
    network.eval()


def _batches(examples: Sequence[Example], config: Config, epoch: int) -> list[list[Example]]:
    """A case costs the square of its units, so a large one is left out of most epochs."""
    draw = random.Random(config.seed + epoch)
    drawn = [e for e in examples if draw.random() < (config.usual_units / len(e.counts)) ** 1.5]
    return by_size(drawn, config.batch_cases, draw)


def _balancing(examples: Sequence[Example]) -> Callable[[Example], float]:
    """How many tangles a history yields is an accident of mining, and must not be learned."""
    sizes = Counter((example.case.repo, example.concerns > 1) for example in examples)

    def emphasis(example: Example) -> float:
        repo, is_tangled = example.case.repo, example.concerns > 1
        own, other = sizes[repo, is_tangled], sizes[repo, not is_tangled]
        return min((own + other) / 2 / own, _MOST_EMPHASIS)

    return emphasis


def _widespread(examples: Sequence[Example], size: int) -> Tensor:
    """The sub-word buckets that are used in the most repositories, and most often there."""
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(BUCKETS, np.float32))
    for example in examples[:: 1 + len(examples) // _ENOUGH_FOR_WORDS]:
        arrays = example.arrays
        for name in ("node_tokens", "unit_tokens", "term_tokens", "message_tokens"):
            counts[example.case.repo][arrays[name].ravel()] += 1
    spread = np.sum([np.minimum(count, 8) ** 0.5 for count in counts.values()], axis=0)
    ranked = np.argsort(-spread[1:], kind="stable")[:size] + 1
    return torch.from_numpy(ranked[spread[ranked] > 0])
