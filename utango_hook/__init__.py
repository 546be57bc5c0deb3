"""git-untangle: split a tangled change into clean commits."""

import os

# Both are read once, when onnxruntime and numpy load, so they are set before any import of ours.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
BLAS_THREADS_ARE_OURS = "OPENBLAS_NUM_THREADS" not in os.environ
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

__version__ = "0.1.0"
MUTE_VARIABLE = "UNTANGLE"  # Set to "skip", it silences the hook for one command.
