"""Block-level nodes for prose, settings, and code that cannot be parsed."""

import re
from collections.abc import Iterator

from utango_hook.graph.near_change import Focus
from utango_hook.graph.nodes import Edge, Graph, Kind, Link, Node

_LOOK_BACK = 120
_ITEM = re.compile(rb"\s*(?:[-*+o]|\d+[.)])\s")
_HEADING = re.compile(rb"(#+|=+) +(\S.{0,80})")
_UNDERLINE = re.compile(rb"([-=~^*\"#])\1{2,}\s*$")
_SECTION = re.compile(rb"\[+([^\]]{1,80})\]+\s*$")
_KEY = re.compile(rb"\s*(?:- +)?(?:[\"']?([\w$@./-]{1,80})[\"']? *[:+?]?[:=(]|<([\w:.-]{1,80}))")


def add_blocks(
    graph: Graph, root: Node, lines: list[bytes], span: range, focus: Focus, prose: bool = False
) -> None:
    """Headings nest by level and everything else by indentation."""
    open_blocks: list[tuple[int, Node]] = []
    previous: Node | None = None
    for number in _near_changes(span, focus):
        line = lines[number - 1]
        if not line.strip():
            continue
        follows = previous is not None and previous.last == number - 1
        kind, depth, name = _opening(line, lines[number : number + 1], prose)
        if previous and follows and kind is Kind.BLOCK:
            previous.last = number
            continue
        while open_blocks and open_blocks[-1][0] >= depth:
            open_blocks.pop()
        node = graph.add(Node(kind, number, number, open_blocks[-1][1] if open_blocks else root))
        node.name = name
        if previous and previous.parent is node.parent:
            graph.edges.append(Edge(previous, node, Link.FLOW))
        open_blocks.append((depth, node))
        previous = node


def _near_changes(span: range, focus: Focus) -> Iterator[int]:
    start = span.start
    for changed in focus.within(span.start, span.stop - 1):
        stop = min(changed + 2, span.stop)
        yield from range(max(start, changed - _LOOK_BACK), stop)
        start = stop


def _opening(line: bytes, following: list[bytes], prose: bool) -> tuple[Kind, int, bytes]:
    """What a line would open: its kind, depth and name. Headings have negative depths."""
    indent = len(line) - len(line.lstrip())
    if prose:
        if heading := _HEADING.match(line):
            return Kind.HEADING, min(len(heading[1]), 9) - 10, heading[2].strip()
        if following and (underline := _UNDERLINE.match(following[0])):
            return Kind.HEADING, -9 if underline[1] == b"=" else -8, line.strip()[:80]
    elif section := _SECTION.match(line):
        return Kind.HEADING, -1, section[1]
    elif key := _KEY.match(line):
        return Kind.KEY, indent, key[1] or key[2]
    return Kind.ITEM if _ITEM.match(line) else Kind.BLOCK, indent, b""
