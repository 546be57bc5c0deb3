"""Whether two versions of a file have the same syntax tree. Every check of a step rests on it."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from tree_sitter import Node

from utango_hook.graph.syntax_errors import is_rejected
from utango_hook.mechanical.parsed import Parsed
from utango_hook.mechanical.spelling import c_tokens, remark_words

# Gives a node's parts as a check wants them compared: as nodes, or as plain values.
View = Callable[[Parsed, Node, list[Node]], Sequence[Node | Hashable]]


class Remarks(NamedTuple):
    """The comments of each version, but for those in code that is the same to the byte."""

    old: list[bytes]
    new: list[bytes]

    @property
    def are_same(self) -> bool:
        return list(map(remark_words, self.old)) == list(map(remark_words, self.new))


def compared(old: Parsed, new: Parsed, view: View = lambda _, __, parts: parts) -> Remarks | None:
    """None if the code differs."""
    remarks: tuple[list[Node], list[Node]] = [], []
    pending: list[tuple[Node | Hashable, Node | Hashable]] = [(old.root, new.root)]

    def code_in(parsed: Parsed, node: Node, found: list[Node]) -> Sequence[Node | Hashable]:
        code: list[Node] = []
        for part in parsed.parts(node):
            (found if parsed.is_remark(part) else code).append(part)
        return view(parsed, node, code)

    while pending:
        a, b = pending.pop()
        if not isinstance(a, Node) or not isinstance(b, Node):
            if a != b:
                return None
        elif a.type != b.type or not _is_verbatim(old, a, new, b):
            if old.label(a) != new.label(b):
                return _as_c_tokens(old, new)
            if not old.is_atom(a):
                ours, theirs = code_in(old, a, remarks[0]), code_in(new, b, remarks[1])
                if len(ours) != len(theirs):
                    return _as_c_tokens(old, new)
                pending += zip(ours, theirs)
    if is_rejected(new.path, new.source) and not is_rejected(old.path, old.source):
        return None
    return Remarks(
        *(
            [parsed.text(node) for node in sorted(own, key=lambda node: node.start_byte)]
            for parsed, own in zip((old, new), remarks)
        )
    )


def _is_verbatim(old: Parsed, a: Node, new: Parsed, b: Node) -> bool:
    """Where indentation counts, equal lines differ in meaning if the first starts elsewhere."""
    if old.text(a) != new.text(b) or a.descendant_count != b.descendant_count:
        return False
    is_indented = old.dialect in ("python", "yaml") and a.start_point[0] != a.end_point[0]
    return not is_indented or (a.start_point[1] == b.start_point[1] and old.dialect != "yaml")


def _as_c_tokens(old: Parsed, new: Parsed) -> Remarks | None:
    """Where macros defeat the grammar, its guesses depend on the layout. The tokens do not."""
    is_guessed = old.dialect == "c" and (old.root.has_error or new.root.has_error)
    return Remarks([], []) if is_guessed and c_tokens(old.source) == c_tokens(new.source) else None
