"""The messages of `-m` as inputs: their words, and the role that each plays in each unit."""

from collections.abc import Sequence

import numpy as np

from utango_hook.change.words import is_distinctive, names, subwords
from utango_hook.model.arrays import Array, table
from utango_hook.model.features.terms import NAME, Term
from utango_hook.model.features.vocabulary import bucket

MESSAGE_WORDS = 16


def message_arrays(terms: list[dict[Term, int]], messages: Sequence[str] = ()) -> dict[str, Array]:
    """Without messages there is a blank one, since the runtime cannot multiply empty matrices."""
    said = [_words(message) for message in messages] or [[]]
    roles = np.zeros((len(terms), len(said), MESSAGE_WORDS), np.int32)
    for unit, found in enumerate(terms if messages else ()):
        held: dict[bytes, int] = {}
        for (kind, name), role in found.items():
            for word in _forms(name) if kind == NAME else ():
                held[word] = held.get(word, 0) | role
        for index, words in enumerate(said):
            roles[unit, index, : len(words)] = [held.get(word, 0) for word in words]
    tokens = [[*map(bucket, words), *[0] * (MESSAGE_WORDS - len(words))] for words in said]
    return {"message_tokens": table(tokens, MESSAGE_WORDS), "message_roles": roles}


def _words(message: str) -> list[bytes]:
    found = (word for name in names(message.encode(errors="replace")) for word in _forms(name))
    return list(dict.fromkeys(found))[:MESSAGE_WORDS]


def _forms(name: bytes) -> tuple[bytes, ...]:
    parts = subwords(name)
    return (*parts, b"".join(parts)) if is_distinctive(name) else parts
