"""Saving a network: ONNX to run it, and its weights to train it further."""

import io
import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

import numpy as np
import onnx
import onnxruntime
import torch
from torch import Tensor, nn

from utango_hook.model.arrays import Array
from utango_hook.model.card import CARD_FILE, FORMAT, NETWORK_FILE, WEIGHTS_FILE, Card, damaged
from utango_hook.model.runtime import Prediction
from utango_hook.training.batches import widened
from utango_hook.training.config import Config
from utango_hook.training.network import PADDED, Inputs, Network

_OPSET = 17
_FREE_AXES = dict.fromkeys(("pair_features", "flow_features", "message_roles"), 2)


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
    return _folded(traced(_OneChange(network), inputs, Prediction._fields, _FREE_AXES))


def _folded(content: bytes) -> bytes:
    """With its constants worked out now, a network loads sooner. This level stays plain ONNX."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.log_severity_level = 3
    with TemporaryDirectory() as folder:
        options.optimized_model_filepath = file = str(Path(folder, NETWORK_FILE))
        onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        model = onnx.load(file)
    # The runtime lists every operator set that it knows, and an older one would refuse them.
    model.ClearField("opset_import")
    model.opset_import.add(version=_OPSET)
    return bytes(model.SerializeToString())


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
            opset_version=_OPSET,
            dynamo=False,
        )
    return content.getvalue()


def save(folder: Path, network: Network, exported: bytes, card: Card) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    weights = {name: tensor.numpy() for name, tensor in network.state_dict().items()}
    np.savez_compressed(folder / WEIGHTS_FILE, config=json.dumps(asdict(network.config)), **weights)
    (folder / NETWORK_FILE).write_bytes(exported)
    write_settings_file(folder / CARD_FILE, card._replace(checksum=crc32(exported))._asdict())


def write_settings_file(file: Path, fields: Mapping[str, object]) -> None:
    file.write_text(json.dumps({"format": FORMAT, **fields}, indent=2) + "\n")


def load(folder: Path) -> Network:
    """Layers that were added since it was trained start afresh."""
    try:
        stored = dict(np.load(folder / WEIGHTS_FILE))
        config = Config(**json.loads(str(stored.pop("config"))))
        torch.manual_seed(config.seed)
        network = Network(config)
        network.load_state_dict({k: torch.from_numpy(v) for k, v in stored.items()}, strict=False)
    except Exception:
        raise damaged(str(folder), WEIGHTS_FILE) from None
    return network.eval()
