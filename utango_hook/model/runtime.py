"""Running a trained model through ONNX."""

from functools import cache
from os.path import join
from typing import NamedTuple
from zlib import crc32

import onnxruntime

from utango_hook.model.arrays import Array
from utango_hook.model.card import NETWORK_FILE, damaged, read_card


class Prediction(NamedTuple):
    """For U units."""

    similarity: Array  # (U, U), from -1 to 1, supposing that the change is tangled
    together: Array  # (U, U), logits without that supposition
    concerns: Array  # (3,), logits of one, two, or more
    intents: Array  # (U, intents), logits
    embeddings: Array  # (U, width)


class Network:
    def __init__(self, content: bytes) -> None:
        options = onnxruntime.SessionOptions()
        # The network is small: threads and graph rewriting cost more than they save.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def predict(self, arrays: dict[str, Array]) -> Prediction:
        return Prediction(*self._session.run(None, {name: arrays[name] for name in self._inputs}))


@cache
def load_network(folder: str) -> Network:
    try:
        with open(join(folder, NETWORK_FILE), "rb") as file:
            content = file.read()
    except OSError:
        raise damaged(folder, NETWORK_FILE) from None
    # Damaged weights would load and give wrong answers.
    if crc32(content) != read_card(folder).checksum:
        raise damaged(folder, NETWORK_FILE)
    return Network(content)
