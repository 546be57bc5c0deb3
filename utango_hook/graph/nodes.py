"""The nodes and edges that every graph is made of."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from utango_hook.change.diff import Line

BOTH = 2  # The label of an unchanged node, beside OLD and NEW.


class Kind(IntEnum):
    FILE = 0
    STATEMENT = 1
    FUNCTION = 2
    TYPE = 3
    BRANCH = 4
    LOOP = 5
    CLAUSE = 6
    JUMP = 7
    IMPORT = 8
    COMMENT = 9
    HEADING = 10
    BLOCK = 11
    ITEM = 12
    KEY = 13


class Link(IntEnum):
    CONTROL = 0  # Control dependence, and containment outside functions.
    FLOW = 1
    DATA = 2
    CALL = 3
    NAME = 4
    VERSION = 5  # From a statement to the one that replaces it.


class Node:
    """A statement or a block of text, from line `first` to line `last`."""

    __slots__ = (
        *("kind", "first", "last", "parent", "name", "is_local"),
        *("defines", "calls", "free", "file", "label", "lines"),
    )

    def __init__(self, kind: Kind, first: int, last: int, parent: Node | None) -> None:
        self.kind, self.first, self.last, self.parent = kind, first, last, parent
        self.name = b""
        self.is_local: bool = parent is not None and (
            parent.is_local or parent.kind is Kind.FUNCTION
        )
        self.defines: list[bytes] = []
        self.calls: list[bytes] = []
        self.free: list[bytes] = []  # Used here, and defined in no enclosing scope.
        self.file = 0
        self.label = BOTH
        self.lines: list[Line] = []  # The changed lines that belong to it.

    def lineage(self) -> Iterator[Node]:
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def scope(self) -> Node | None:
        """The innermost named function, type, heading or key that this is or lies in."""
        return next((node for node in self.lineage() if node.name), None)


class Edge(NamedTuple):
    """Data, call and name edges run from the definition of `name` to its use."""

    source: Node
    target: Node
    link: Link
    name: bytes = b""


class Graph(NamedTuple):
    """Parents come before their children."""

    nodes: list[Node]
    edges: list[Edge]

    def add(self, node: Node) -> Node:
        self.nodes.append(node)
        if node.parent:
            self.edges.append(Edge(node.parent, node, Link.CONTROL))
        return node
