"""Hashed sub-words. The model itself maps each hash to an embedding, or to "rare"."""

from collections.abc import Iterable
from functools import lru_cache
from zlib import crc32

from utango_hook.change.words import subwords

BUCKETS = 1 << 19


def bucket(word: bytes) -> int:
    """Never 0, which pads."""
    return crc32(word) % (BUCKETS - 1) + 1


def bag(tokens: Iterable[bytes], size: int) -> list[int]:
    """The first `size` distinct sub-words, padded."""
    found: dict[int, None] = {}
    for token in tokens:
        found.update(_buckets(token))
        if len(found) >= size:
            break
    return [*found, *[0] * size][:size]


@lru_cache(1 << 16)
def _buckets(token: bytes) -> dict[int, None]:
    return dict.fromkeys(map(bucket, subwords(token)))
