"""Names and their sub-words, in bytes of any encoding."""

import re
from functools import lru_cache

MAX_LINE_BYTES = 10_000  # Nobody writes a longer line by hand.

_LETTERS = (
    bytes(range(128, 256)) + b"_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)
_SPACED = bytes(byte if byte in _LETTERS else 32 for byte in range(256))
_TOKEN = re.compile(rb"[\w\x80-\xff]+|[^\s\w]")
_SUBWORD = re.compile(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z\x80-\xff]+|\d+")
_INFLECTION = re.compile(rb"(?<=...)(?:ing|ed|es|e|(?<!s)s)$")


def names(text: bytes) -> list[bytes]:
    return text.translate(_SPACED).split()


def names_on(lines: list[bytes]) -> list[bytes]:
    """Of minified text, only the beginning is read."""
    return names(b" ".join(lines)[: MAX_LINE_BYTES * len(lines)])


def tokens(text: bytes) -> list[bytes]:
    """Names and punctuation marks."""
    return _TOKEN.findall(text)


def essence(text: bytes) -> bytes:
    """Without what formatters commonly vary."""
    return text.translate(None, b" \t\r\n'\",;")


def is_name(token: bytes) -> bool:
    return token[0] in _LETTERS


@lru_cache(1 << 16)
def subwords(token: bytes) -> tuple[bytes, ...]:
    """`parseHTTPHeaders` and `parsing_http_header` have the same ones."""
    return tuple(_INFLECTION.sub(b"", part.lower()) for part in _SUBWORD.findall(token)) or (token,)


def subwords_in(text: str) -> set[bytes]:
    return {word for name in names(text.encode(errors="replace")) for word in subwords(name)}


def is_distinctive(name: bytes) -> bool:
    """Keywords and everyday words have one part; most names that someone chose have several."""
    return len(subwords(name)) > 1 and not name[:1].isdigit()
