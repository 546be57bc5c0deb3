"""Running the forecast's model through ONNX."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

import numpy as np
from tokenizers import Tokenizer

from utango_hook.forecast.definitions import Definition
from utango_hook.forecast.model_files import ENCODER_FILE, HEAD_FILE, TOKENIZER_FILE, checksums
from utango_hook.model.arrays import Array
from utango_hook.model.card import read_checked
from utango_hook.model.runtime import open_session

INPUT_TOKENS = 128

Piece = tuple[int, ...]


def pieces_of(definitions: Sequence[Definition], tokenizer: Tokenizer) -> list[list[Piece]]:
    """A class that is longer than the input limit is read method by method."""
    tokenizer.no_padding()
    tokenizer.enable_truncation(INPUT_TOKENS)
    texts = list({text: None for found in definitions for text in (found.text, *found.methods)})
    ids = {text: tuple(row.ids) for text, row in zip(texts, tokenizer.encode_batch_fast(texts))}
    return [
        [ids[text] for text in found.methods]
        if found.methods and len(ids[found.text]) == INPUT_TOKENS
        else [ids[found.text]]
        for found in definitions
    ]


def padded_batches(
    pieces: Sequence[Piece], size: int = 16
) -> Iterator[tuple[list[Piece], Array, Array]]:
    """Distinct pieces of similar length, with their ids and attention mask."""
    ordered = sorted(set(pieces), key=lambda piece: (len(piece), piece))
    for start in range(0, len(ordered), size):
        batch = ordered[start : start + size]
        mask = np.arange(len(batch[-1])) < np.array([[len(piece)] for piece in batch])
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(batch)
        yield batch, ids, mask.astype(np.int64)


def vectors_of[Vector](
    pieces: list[list[Piece]], encode: Callable[[Array, Array], Iterable[Vector]]
) -> list[list[Vector]]:
    """A piece is encoded once, though a method and its class both have it."""
    vectors: dict[Piece, Vector] = {}
    for batch, ids, mask in padded_batches([piece for own in pieces for piece in own]):
        vectors.update(zip(batch, encode(ids, mask)))
    return [[vectors[piece] for piece in own] for own in pieces]


class Forecaster:
    def __init__(self, folder: str) -> None:
        known = checksums(folder)
        tokenizer, encoder, head = (
            read_checked(folder, name, known.get(name))
            for name in (TOKENIZER_FILE, ENCODER_FILE, HEAD_FILE)
        )
        self._tokenizer = Tokenizer.from_str(tokenizer.decode())
        self._encoder, self._head = open_session(encoder, optimise=True), open_session(head)

    def expected(self, definitions: list[Definition], features: list[list[float]]) -> list[float]:
        """Each definition's changes in the coming year."""
        vectors = vectors_of(
            pieces_of(definitions, self._tokenizer),
            lambda ids, mask: self._encoder.run(None, {"ids": ids, "mask": mask})[0],
        )
        pooled = np.array([np.max(own, axis=0) for own in vectors])
        inputs = {"pooled": pooled, "features": np.array(features, np.float32)}
        return list(np.exp(self._head.run(None, inputs)[0]).tolist())


load_forecaster = cache(Forecaster)
