"""What each unit does, in tokens and names. Features, reasons and messages all read this."""

from collections import Counter
from typing import NamedTuple

from utango_hook.change.diff import NEW, OLD
from utango_hook.change.words import tokens
from utango_hook.graph.delta import Delta
from utango_hook.graph.nodes import Kind, Node
from utango_hook.model.units import Unit

_MAX_LINES = 400
_MAX_LINE_BYTES = 400
_CONTEXT_LINES = 4
_FUNCTION_LINES = 40


class Profile(NamedTuple):
    """Pairs are (old, new). `net` leaves out the tokens that both sides have."""

    unit: Unit
    lines: tuple[list[bytes], list[bytes]]
    net: tuple[Counter[bytes], Counter[bytes]]
    kept: Counter[bytes]
    nodes: list[Node]
    scopes: list[Node]  # Innermost first.
    span: tuple[int, int]  # In the new version.
    context: bytes

    @property
    def function(self) -> Node | None:
        return next((scope for scope in self.scopes if scope.kind is Kind.FUNCTION), None)

    @property
    def is_formatting(self) -> bool:
        return any(self.lines) and not any(self.net)


def profile_of(delta: Delta, unit: Unit) -> Profile:
    change = delta.change
    sample = unit.lines[:_MAX_LINES]
    old, new = (
        [change.text(line)[:_MAX_LINE_BYTES] for line in sample if line.side == side]
        for side in (OLD, NEW)
    )
    before, after = Counter(tokens(b" ".join(old))), Counter(tokens(b" ".join(new)))
    nodes = list(dict.fromkeys(delta.owners[line] for line in sample))
    main = min(nodes, key=lambda node: (node.kind is Kind.COMMENT, node.label != NEW))
    scopes = [node for node in main.lineage() if node.name]
    span = _span(delta, unit)
    net = before - after, after - before
    context = _context(change.files[unit.file].versions[NEW], span, scopes)
    return Profile(unit, (old, new), net, before & after, nodes, scopes, span, context)


def _span(delta: Delta, unit: Unit) -> tuple[int, int]:
    if not (hunks := delta.change.files[unit.file].hunks):
        return 0, 0
    added = [line.number for line in unit.lines if line.side == NEW and line.file == unit.file]
    gap = hunks[unit.hunk].added.start
    return (min(added), max(added)) if added else (gap, gap - 1)


def _context(lines: list[bytes], span: tuple[int, int], scopes: list[Node]) -> bytes:
    """The rest of the function, or a few lines around."""
    first, last = span
    start, stop = first - _CONTEXT_LINES, last + _CONTEXT_LINES
    if scopes and scopes[0].kind is Kind.FUNCTION and scopes[0].label != OLD:
        start = max(scopes[0].first, first - _FUNCTION_LINES)
        stop = min(scopes[0].last, last + _FUNCTION_LINES)
    around = lines[max(start - 1, 0) : max(first - 1, 0)] + lines[last:stop]
    return b" ".join(line[:_MAX_LINE_BYTES] for line in around)
