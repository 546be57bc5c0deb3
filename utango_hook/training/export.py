"""Saving a network: ONNX to run it, and its weights to train it further."""

import io
import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn

from utango_hook.model.arrays import Array
from utango_hook.model.card import CARD_FILE, FORMAT, NETWORK_FILE, WEIGHTS_FILE, Card, damaged
from utango_hook.model.runtime import Prediction
from utango_hook.training.batches import widened
from utango_hook.training.config import Config
from utango_hook.training.network import PADDED, Inputs, Network


class _OneChange(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *arrays: Tensor) -> tuple[Tensor, ...]:
        named = zip(Inputs._fields, map(widened, arrays), strict=True)
        inputs = Inputs(*(array[None] if name in PADDED else array for name, array in named))
        return tuple(output[0] for output in self.network(inputs))


def to_onnx(network: Network, sample: dict[str, Array]) -> bytes:
    inputs = {name: torch.from_numpy(sample[name]) for name in Inputs._fields}
    return traced(_OneChange(network), inputs, Prediction._fields, {"pair_features": 2})


def traced(
    module: nn.Module,
    inputs: dict[str, Tensor],
    outputs: Sequence[str],
    free_axes: dict[str, int] | None = None,
) -> bytes:
    """An input's first axis may have any length, or as many first axes as `free_axes` says."""
    counts = dict.fromkeys(inputs, 1) | (free_axes or {})
    axes = {name: {n: f"{name}_{n}" for n in range(count)} for name, count in counts.items()}
    content = io.BytesIO()
    # The tracing exporter is deprecated, but it is quick and records no local paths.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            content,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    return content.getvalue()


def save(folder: Path, network: Network, onnx: bytes, card: Card) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    np.savez_compressed(folder / WEIGHTS_FILE, config=json.dumps(asdict(network.config)), **weights)
    (folder / NETWORK_FILE).write_bytes(onnx)
    write_settings_file(folder / CARD_FILE, card._replace(checksum=crc32(onnx))._asdict())


def write_settings_file(file: Path, fields: Mapping[str, object]) -> None:
    file.write_text(json.dumps({"format": FORMAT, **fields}, indent=2) + "\n")


def load(folder: Path) -> Network:
    try:
        stored = dict(np.load(folder / WEIGHTS_FILE))
        network = Network(Config(**json.loads(str(stored.pop("config")))))
        network.load_state_dict({name: torch.from_numpy(array) for name, array in stored.items()})
    except Exception:
        raise damaged(str(folder), WEIGHTS_FILE) from None
    return network.eval()
