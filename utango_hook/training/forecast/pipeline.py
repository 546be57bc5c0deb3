"""From mined samples to the forecast's model on disk."""

from collections.abc import Callable, Sequence
from pathlib import Path
from zlib import crc32

import torch

from utango_hook.errors import UntangleError
from utango_hook.forecast.features import FEATURES
from utango_hook.forecast.model_files import CARD_FILE, ENCODER_FILE, HEAD_FILE, TOKENIZER_FILE
from utango_hook.training.export import traced, write_settings_file
from utango_hook.training.forecast.encoder import pretrain
from utango_hook.training.forecast.regression import Recipe, Regression
from utango_hook.training.forecast.samples import Sample

_PRETRAINING_EPOCHS = 2
LARGE_ENCODER_RATE = 5e-5  # The rate that suits our small one would ruin it.


def code_encoder(training: Sequence[Sample], store: Path, log: Callable[[str], None]) -> str:
    """The folder of the small BERT, which is pre-trained unless an earlier run did that."""
    folder = store / "encoder"
    if not (folder / "model.safetensors").exists():
        texts = {text for s in training for text in (s.definition.text, *s.definition.methods)}
        pretrain(sorted(texts), folder, _PRETRAINING_EPOCHS, log)
    return str(folder)


def train(
    training: Sequence[Sample], encoder: str | None, store: Path, log: Callable[[str], None]
) -> Regression:
    if not training:
        raise UntangleError("there is nothing to learn from; mine a history of over a year")
    if encoder:
        return Regression(Recipe(encoder, encoder_rate=LARGE_ENCODER_RATE)).fit(training)
    return Regression(Recipe(code_encoder(training, store, log))).fit(training)


def save(model: Regression, folder: Path) -> None:
    assert model.encoder
    ids = torch.ones(2, 5, dtype=torch.long)
    texts = {"ids": ids, "mask": ids.tril(3)}
    rows = {"pooled": torch.zeros(2, model.encoder.width), "features": torch.zeros(2, FEATURES)}
    files = {
        TOKENIZER_FILE: model.encoder.tokenizer.to_str().encode(),
        ENCODER_FILE: traced(model.encoder, texts, ["vectors"], dict.fromkeys(texts, 2)),
        HEAD_FILE: traced(model.head, rows, ["log_changes"]),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
    write_settings_file(folder / CARD_FILE, {name: crc32(data) for name, data in files.items()})
