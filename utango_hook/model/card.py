"""The settings that travel with a trained model, and where models are kept."""

import json
from contextlib import suppress
from math import exp
from os.path import dirname, isdir, join
from typing import Any, NamedTuple
from zlib import crc32

from utango_hook.errors import UntangleError

FORMAT = 1
NETWORK_FILE, CARD_FILE, WEIGHTS_FILE = "untangle.onnx", "untangle.json", "untangle.npz"
SENSITIVITIES = LOW, MEDIUM, HIGH = "low", "medium", "high"
# Why a commit was made, as Conventional Commits names it.
INTENTS = ("fix", "feat", "refactor", "docs", "test", "style", "perf", "chore")
TANGLED_SHARE = 0.25  # Of all commits: what `probability` supposes.

_PACKAGE = dirname(dirname(__file__))
# A wheel holds the models inside the package, and a checkout beside it.
SHIPPED = join(_PACKAGE if isdir(join(_PACKAGE, "models")) else dirname(_PACKAGE), "models")


class Card(NamedTuple):
    hops: int
    clones: bool
    counts_concerns: bool  # Otherwise the threshold alone says how many groups there are.
    threshold: float
    slope: float = 1.0
    bias: float = 0.0
    split_above: float = 0.5
    alarm_above: dict[str, float] = dict.fromkeys(SENSITIVITIES, 0.5)
    checksum: int = 0
    cuts_statements: bool = False  # It was trained on units that end inside functions.
    reads_messages: bool = False
    gate: tuple[list[list[float]], list[float], dict[str, float]] | None = None

    def probability(self, score: float) -> float:
        return 1 / (1 + exp(-max(min(self.slope * score + self.bias, 30), -30)))


def read_card(folder: str) -> Card:
    try:
        return Card(**read_settings_file(folder, CARD_FILE))
    except TypeError:
        raise damaged(folder, CARD_FILE) from None


def read_settings_file(folder: str, name: str) -> dict[str, Any]:
    try:
        with open(join(folder, name), "rb") as file:
            fields = dict(json.load(file))
        if (found := fields.pop("format")) != FORMAT:
            raise UntangleError(
                f"the model in {folder} has format {found} and this release reads {FORMAT}; "
                "upgrade git-untangle"
            )
        return fields
    except OSError, ValueError, KeyError, TypeError:
        raise damaged(folder, name) from None


def read_checked(folder: str, name: str, checksum: int | None) -> bytes:
    """Damaged weights would load and give wrong answers."""
    with suppress(OSError), open(join(folder, name), "rb") as file:
        if crc32(content := file.read()) == checksum:
            return content
    raise damaged(folder, name)


def damaged(folder: str, name: str) -> UntangleError:
    way_out = "reinstall git-untangle" if folder == SHIPPED else "train it again or remove it"
    return UntangleError(f"the model file {join(folder, name)} is missing or damaged; {way_out}")
