"""The functions and classes of a file."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from utango_hook.change.words import tokens
from utango_hook.graph.near_change import Focus
from utango_hook.graph.nodes import Kind, Node
from utango_hook.graph.pdg import statement_graph
from utango_hook.graph.statement_names import DEFINITIONS
from utango_hook.graph.syntax import syntax_of

_MAX_TEXT_BYTES = 1500  # More than any encoder reads.
_MAX_METHODS = 16
_NAMESPACE = re.compile(rb"[\w\s()]*\b(namespace|mod)\s")


class Definition(NamedTuple):
    """`text` is its beginning, and `methods` are the beginnings of a class's methods."""

    name: str
    is_class: bool
    first: int
    last: int
    tokens: int
    branches: int
    loops: int
    text: str
    methods: list[str]


def definitions_in(path: str, lines: list[bytes]) -> list[Definition] | None:
    """None if the file cannot be parsed. A function inside another counts as part of it."""
    syntax, everywhere = syntax_of(path), Focus([], [*range(1, len(lines) + 1)], set())
    tree = syntax.parse(lines) if syntax else None
    graph = statement_graph(Node(Kind.FILE, 0, 0, None), lines, everywhere, syntax, tree)
    if graph is None:
        return None
    named = dict.fromkeys(
        node
        for node in graph.nodes
        if node.kind in DEFINITIONS
        and node.name
        and not node.is_local
        and not _NAMESPACE.match(lines[node.first - 1])
    )
    inside: dict[Node, Counter[Kind]] = defaultdict(Counter)
    for node in graph.nodes:
        for outer in node.lineage() if node.kind in (Kind.BRANCH, Kind.LOOP) else ():
            inside[outer][node.kind] += 1
    sources = {node: b"".join(lines[node.first - 1 : node.last]) for node in named}
    texts = {node: _squeezed(source) for node, source in sources.items()}
    methods = defaultdict(list)
    for node in named:
        if node.kind is Kind.FUNCTION:
            methods[node.parent].append(texts[node])
    return [
        Definition(
            _qualified([n.name for n in node.lineage() if n in named]),
            node.kind is Kind.TYPE,
            node.first,
            node.last,
            max(len(tokens(sources[node])), 1),
            inside[node][Kind.BRANCH],
            inside[node][Kind.LOOP],
            texts[node],
            methods[node][:: 1 + len(methods[node]) // (_MAX_METHODS + 1)],
        )
        for node in named
    ]


def _qualified(innermost_first: list[bytes]) -> str:
    return b".".join(reversed(innermost_first)).decode(errors="replace")


def _squeezed(source: bytes) -> str:
    return b" ".join(source.split())[:_MAX_TEXT_BYTES].decode("utf-8-sig", "replace")
