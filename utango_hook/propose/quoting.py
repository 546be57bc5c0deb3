"""What a subject or a reason may quote. They get published, and any value could be a secret."""

import re
from functools import lru_cache

from utango_hook.change.words import names
from utango_hook.graph.delta import Delta
from utango_hook.graph.nodes import Kind, Node
from utango_hook.model.analysis import Analysis

_SENSITIVE = re.compile(
    rb"(?i)pass|pwd|secret|token|credential|auth|key|salt|seed|mnemonic|login|(?<![a-z])(pw|pin|otp|cvv)"
)
_PLAIN_WORD = re.compile(rb"(?:[A-Z]?[a-z\x80-\xff]{1,19}|[A-Z]{1,12}s?)\d{0,2}|\d{1,3}")
_VERSION = re.compile(
    rb"\d{1,4}(?:\.\d{1,4}){0,2}(?:[-.]?(?:a|b|rc|alpha|beta|dev|post)\.?\d{0,3})?"
)


class Quoting:
    """Only names are quoted: identifiers that a parser found, keys, and plain headings."""

    def __init__(self, delta: Delta) -> None:
        found = {edge.name for edge in delta.edges}
        for node in delta.nodes:
            found.update(node.defines, node.calls, node.free)
        self._names = {name for name in found if not _is_random(name)}
        self._names.update(node.name for node in delta.nodes if self._has_plain_name(delta, node))
        self._names.update(
            [part for name in self._names if b" " not in name for part in names(name)]
        )

    def allows(self, name: bytes) -> bool:
        return bool(name) and name in self._names

    def allows_prose(self, text: bytes) -> bool:
        """Plain words and names, in a sentence that does not speak of passwords."""
        words = [word for word in names(text) if word not in self._names]
        return all(map(_PLAIN_WORD.fullmatch, words)) and not any(map(is_sensitive, words))

    def _has_plain_name(self, delta: Delta, node: Node) -> bool:
        if node.kind is Kind.KEY:
            # The last line of base64 ends in `=`, and so looks like a key.
            is_padding = (
                re.match(rb"\s*[\w/+]+=+\r?(\n|$)", delta.text(node)) and not node.name.isupper()
            )
            parts = re.findall(rb"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])|\d+", node.name)
            is_wordy = len(node.name) >= 2.5 * len(parts) and not re.search(
                rb"\d[A-Za-z]|^\d", node.name
            )
            return is_wordy and not is_padding and all(map(_PLAIN_WORD.fullmatch, parts))
        return bool(node.name) and self.allows_prose(node.name)


def is_sensitive(text: bytes) -> bool:
    return _SENSITIVE.search(text) is not None


def is_version(text: bytes) -> bool:
    return _VERSION.fullmatch(text) is not None


def _is_random(name: bytes) -> bool:
    return len(name) >= 16 and len(re.findall(rb"\d+", name)) > 2


@lru_cache(1)
def quoting_for(analysis: Analysis) -> Quoting:
    return Quoting(analysis.delta)
