"""The files of the forecast's model."""

from utango_hook.model.card import read_settings_file

CARD_FILE = "forecast.json"
TOKENIZER_FILE = "forecast-tokenizer.json"
ENCODER_FILE, HEAD_FILE = "forecast-encoder.onnx", "forecast-head.onnx"


def checksums(folder: str) -> dict[str, int]:
    return read_settings_file(folder, CARD_FILE)
