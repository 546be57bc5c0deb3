"""Running a trained model through ONNX."""

from typing import NamedTuple

# Left to onnxruntime, numpy is imported so deep in the stack that CPython maps and unmaps a
# block of frames for each of some hundred calls.
import numpy  # noqa: F401
import onnxruntime

from utango_hook.model.arrays import Array

onnxruntime.disable_telemetry_events()  # On Windows, the variable that we set does nothing.


class Prediction(NamedTuple):
    """For U units."""

    similarity: Array  # (U, U), from -1 to 1, supposing that the change is tangled
    together: Array  # (U, U), logits without that supposition
    concerns: Array  # (3,), logits of one, two, or more
    intents: Array  # (U, intents), logits
    embeddings: Array  # (U, width)
    fits: Array | None = None  # (U, messages), logits, from a model that reads messages


class Network:
    def __init__(self, content: bytes) -> None:
        self._session = open_session(content)
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def predict(self, arrays: dict[str, Array]) -> Prediction:
        return Prediction(*self._session.run(None, {name: arrays[name] for name in self._inputs}))


def open_session(content: bytes, optimise: bool = False) -> onnxruntime.InferenceSession:
    """For a small network that runs once, threads and graph rewriting cost more than they save."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry("session.disable_prepacking", "1")
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
