"""Cutting a unit inside a function into statements, each with what depends on it."""

from collections import defaultdict
from itertools import pairwise

from utango_hook.change.diff import Line
from utango_hook.graph.delta import Delta
from utango_hook.graph.nodes import Kind, Link, Node
from utango_hook.model.units import Unit, anchors_of, rows_of

_MOST_UNITS = 32  # Scoring pairs is quadratic, and a large change has plenty of places to cut.
_MOST_PIECES = 4
_MOST_LINES = 200


def refined(units: list[Unit], delta: Delta) -> list[Unit]:
    """Only units with parts that neither data nor control flow joins are cut."""
    if len(units) >= _MOST_UNITS:
        return units
    replaced = {node for edge in delta.edges if edge.link is Link.VERSION for node in edge[:2]}
    users = defaultdict(list)
    for source, target, link, _ in delta.edges:
        if link is Link.DATA and source.lines and target.lines and source.kind is not Kind.FUNCTION:
            users[source].append(target)

    def block_of(node: Node) -> Node | None:
        while (outer := node.parent) and node.is_local and outer.lines:
            if outer.kind is Kind.FUNCTION and outer in replaced:
                break
            node = outer
        return None if node.kind is Kind.COMMENT else node

    def pieces(unit: Unit) -> list[Unit]:
        nodes = dict.fromkeys(delta.owners[line] for line in unit.lines[:_MOST_LINES])
        if not 1 < len(unit.lines) <= _MOST_LINES or not any(node.is_local for node in nodes):
            return [unit]
        own = set(unit.lines)
        rows = [row for row in rows_of(delta, unit.file, unit.hunk) if row[0] in own]
        if sum(map(len, rows)) < len(own):
            return [unit]
        ties = [(block_of(node), block_of(user)) for node in nodes for user in users[node]]
        runs = _runs(rows, anchors_of(delta, rows, block_of), ties)
        return [unit._replace(lines=lines) for lines in _fewer(runs, delta)]

    cut = list(map(pieces, units))
    while sum(map(len, cut)) > _MOST_UNITS:
        finest = max(range(len(cut)), key=lambda index: len(cut[index]))
        cut[finest] = [units[finest]]
    return [piece for own in cut for piece in own]


def _runs(
    rows: list[list[Line]], blocks: list[Node | None], ties: list[tuple[Node | None, Node | None]]
) -> list[list[Line]]:
    """The rows, cut wherever no block and no tie reaches across."""
    last = {block: at for at, block in enumerate(blocks)}
    reach = dict(last)
    for source, target in ties:
        if source in last and target in last:
            reach[source] = max(reach[source], last[target])
    runs: list[list[Line]] = []
    end = -1
    for at, (row, block) in enumerate(zip(rows, blocks)):
        if at > end:
            runs.append([])
        runs[-1] += row
        end = max(end, reach[block])
    return runs


def _fewer(runs: list[list[Line]], delta: Delta) -> list[list[Line]]:
    """Neighbours of one sort, with no blank line between them, are joined first."""

    def distance(a: list[Line], b: list[Line]) -> tuple[bool, bool, int]:
        is_spaced = not all(delta.change.text(line).strip() for line in (a[-1], b[0]))
        return {n.side for n in a} != {n.side for n in b}, is_spaced, len(a) + len(b)

    while len(runs) > _MOST_PIECES:
        distances = [distance(*pair) for pair in pairwise(runs)]
        at = distances.index(min(distances))
        runs[at : at + 2] = [runs[at] + runs[at + 1]]
    return runs
