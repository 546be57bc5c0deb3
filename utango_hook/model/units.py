"""Units: the pieces of hunks that the model puts into groups."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from utango_hook.change.diff import NEW, OLD, Line, file_lines
from utango_hook.change.roles import MAX_UNITS
from utango_hook.graph.delta import Delta
from utango_hook.graph.nodes import Kind, Node

_MAX_SMALL_PIECES = 8
_CONTAINERS = (Kind.FILE, Kind.TYPE, Kind.HEADING)


class Unit(NamedTuple):
    """`file` and `hunk` say where it starts; only in a very large change does it reach further."""

    file: int
    hunk: int
    lines: list[Line]


def find_units(delta: Delta, is_fine: bool = False) -> list[Unit]:
    """`is_fine` cuts between all statements, for a change that has to be split somehow."""
    units = []
    whole: dict[str | int, Unit] = {}  # A bundle, or a file that is not cut.
    for file, hunks in enumerate(delta.places):
        treatment = delta.treatments[file]
        if (not hunks or treatment.is_sketched) and treatment.is_judged:
            unit = whole.setdefault(treatment.bundle or file, Unit(file, 0, []))
            if not unit.lines:
                units.append(unit)
            unit.lines.extend(file_lines(file, delta.change.files[file]))
            continue
        for hunk in range(len(hunks)):
            pieces = _pieces(delta, rows_of(delta, file, hunk), is_fine)
            units += [Unit(file, hunk, lines) for lines in pieces]
    return _coarsened(units, delta)


def rows_of(delta: Delta, file: int, hunk: int) -> list[list[Line]]:
    """A hunk's lines in file order. A removed one shares a row with its replacement."""
    places = delta.places[file][hunk]
    return [[Line(file, side, n) for side, n in zip((OLD, NEW), place) if n] for place in places]


def _pieces(delta: Delta, rows: list[list[Line]], is_fine: bool) -> list[list[Line]]:
    """Cut a hunk between functions, imports, members, keys and list items."""
    anchors = anchors_of(delta, rows, _statement if is_fine else _anchor)
    small = {
        anchor for anchor in anchors if anchor and anchor.kind is not Kind.FUNCTION and not is_fine
    }
    first_small = next((anchor for anchor in anchors if anchor in small), None)
    pieces: dict[Node | None, list[Line]] = defaultdict(list)
    for row, anchor in zip(rows, anchors):
        pieces[first_small if anchor in small and len(small) > _MAX_SMALL_PIECES else anchor] += row
    return list(pieces.values())


def anchors_of(
    delta: Delta, rows: list[list[Line]], anchor_for: Callable[[Node], Node | None]
) -> list[Node | None]:
    owners = {delta.owners[line] for row in rows for line in row}
    anchor_of = {owner: anchor_for(owner) for owner in owners}
    found = [[anchor_of[delta.owners[line]] for line in row] for row in rows]
    successors = {row[0]: row[1] for row in reversed(found) if len(row) == 2 and all(row)}
    anchors = [row[1] if len(row) == 2 else successors.get(row[0], row[0]) for row in found]
    # A comment goes with what follows it and, at the end of a hunk, with what came before.
    following = next((anchor for anchor in reversed(anchors) if anchor), None)
    for index in reversed(range(len(anchors))):
        following = anchors[index] = anchors[index] or following
    return anchors


def _anchor(node: Node) -> Node | None:
    if node.is_local:
        return next((outer for outer in node.lineage() if outer.kind is Kind.FUNCTION), node)
    if node.kind is Kind.COMMENT:
        return None
    while (parent := node.parent) and node.kind not in (Kind.FUNCTION, Kind.TYPE):
        is_paragraph = node.kind is Kind.BLOCK and parent.kind in (Kind.FILE, Kind.HEADING)
        is_entry = not parent.lines and Kind.KEY in (parent.kind, node.kind)
        is_nested = parent.kind not in _CONTAINERS and not is_entry
        if not is_paragraph and not is_nested:
            break
        node = parent
    return node


def _statement(node: Node) -> Node | None:
    """The outermost statement that is added or removed with this one."""
    while node.parent and node.parent.lines and node.parent.kind is not Kind.FUNCTION:
        node = node.parent
    is_new_body = node.parent and node.parent.lines and node.parent.label == node.label
    return None if node.kind is Kind.COMMENT else node.parent if is_new_body else node


def _coarsened(units: list[Unit], delta: Delta) -> list[Unit]:
    """Scoring pairs is quadratic, so the most fragmented files, then folders, become one unit."""
    folders = [file.path.split("/")[:-1] for file in delta.change.files]
    units = _merged(units, range(len(folders)))
    for depth in range(max(map(len, folders), default=0), -1, -1):
        units = _merged(units, ["/".join(parts[:depth]) for parts in folders])
    return units


def _merged(units: list[Unit], family_of_file: Sequence[Hashable]) -> list[Unit]:
    excess = len(units) - MAX_UNITS
    if excess <= 0:
        return units
    families = defaultdict(list)
    for unit in units:
        families[family_of_file[unit.file]].append(unit)
    result = []
    for family in sorted(families.values(), key=len, reverse=True):
        if excess > 0:
            result.append(family[0]._replace(lines=[n for unit in family for n in unit.lines]))
            excess -= len(family) - 1
        else:
            result += family
    return sorted(result, key=lambda unit: (unit.file, unit.hunk))
