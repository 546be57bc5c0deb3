"""Saving a network: ONNX to run it, and its weights to train it further."""

import io
import json
import warnings
from dataclasses import asdict
from pathlib import Path
from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn

from utango_hook.model.arrays import Array
from utango_hook.model.card import CARD_FILE, NETWORK_FILE, WEIGHTS_FILE, Card, damaged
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
    axes = {name: {0: f"{name}_count"} for name in Inputs._fields}
    axes["pair_features"] = {0: "units", 1: "units"}
    content = io.BytesIO()
    # The tracing exporter is deprecated, but it is quick and records no paths of this machine.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _OneChange(network).eval(),
            tuple(torch.from_numpy(sample[name]) for name in Inputs._fields),
            content,  # type: ignore[arg-type]
            input_names=Inputs._fields,
            output_names=Prediction._fields,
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
    (folder / CARD_FILE).write_text(card._replace(checksum=crc32(onnx)).to_json())


def load(folder: Path) -> Network:
    try:
        stored = dict(np.load(folder / WEIGHTS_FILE))
        network = Network(Config(**json.loads(str(stored.pop("config")))))
        network.load_state_dict({name: torch.from_numpy(array) for name, array in stored.items()})
    except Exception:
        raise damaged(str(folder), WEIGHTS_FILE) from None
    return network.eval()
