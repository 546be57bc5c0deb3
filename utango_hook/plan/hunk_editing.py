"""A commit's own version of a hunk, for the two edits on one line that no rule can part."""

from codecs import BOM_UTF8
from collections import defaultdict

from utango_hook.change.diff import (
    NEW,
    OLD,
    Change,
    FileChange,
    Line,
    file_lines,
    hunk_lines,
    split_lines,
)
from utango_hook.change.layers import Interim, cut_file, ended_lines, stacked, text_with
from utango_hook.errors import UntangleError
from utango_hook.git.objects import Hunk
from utango_hook.plan.carrying_over import carried_over
from utango_hook.plan.groups import Group, Plan


def hunk_of(change: Change, line: Line) -> Hunk:
    return next(h for h in change.files[line.file].hunks if line.number in h[line.side])


def hunk_text(plan: Plan, index: int, line: Line) -> list[bytes]:
    """What stands in the place of the line's hunk after that commit."""
    file, hunk = plan.change.files[line.file], hunk_of(plan.change, line)
    taken = frozenset().union(*(group.lines for group in plan.groups[: index + 1]))
    alone = plan.change._replace(files=(file._replace(hunks=(hunk,)),))
    own = {n._replace(file=0) for n in hunk_lines(line.file, hunk) if n in taken}
    lines, after = text_with(alone, [0], own), len(file.versions[OLD]) - hunk.removed.stop + 1
    return lines[hunk.removed.start - 1 : len(lines) - after]


def as_in(file: FileChange, content: bytes) -> list[bytes]:
    """With the file's own line ends and no new BOM, whatever the editor saved."""
    firsts = [line for version in file.versions for line in version[:1]]
    if not any(line.startswith(BOM_UTF8) for line in firsts):
        content = content.removeprefix(BOM_UTF8)
    known = {line for version in file.versions for line in version}
    ending = b"\r\n" if firsts[-1].endswith(b"\r\n") else b"\n"
    return [n if n in known else n.rstrip(b"\r\n") + ending for n in split_lines(content)]


def with_hunk_text(plan: Plan, index: int, line: Line, text: list[bytes]) -> Plan:
    """The hunk gets a layer of its own, which ends in `text`, below the one that it was in."""
    change, hunk = plan.change, hunk_of(plan.change, line)
    file, (start, stop) = change.files[line.file], (hunk.removed.start, hunk.removed.stop)
    old = file.versions[OLD]
    lines = ended_lines([*old[: start - 1], *text, *old[stop - 1 :]], old[:1])
    first, rest = cut_file(file, Interim(file.old_path or file.path, lines))
    if not first or not rest:
        raise UntangleError("that text is the old or the final one; send whole lines instead")
    # Doubling the numbers leaves room for a layer below each.
    layers = defaultdict(list)
    for own in change.files:
        layers[2 * own.layer].append(rest if own is file else own)
    layers[2 * file.layer - 1].append(first)
    order = sorted({0, *layers})
    numbers = {n - order.index(0): Change(tuple(layers[own])) for n, own in enumerate(order)}
    edited = stacked(numbers)
    at_first, at_rest = (
        next(n for n, own in enumerate(edited.files) if own[:3] == half[:3])
        for half in (first, rest)
    )
    carried = carried_over(plan, edited)
    assert carried
    early = frozenset(file_lines(at_first, first))
    born = {n.number for n in early if n.side == NEW}
    span = range(start, start + len(text) + 1)
    late = frozenset(
        n
        for own in rest.hunks
        if own.removed.start in span or born.intersection(own.removed)
        for n in hunk_lines(at_rest, own)
    )
    groups = [group._replace(lines=group.lines - early - late) for group in carried.groups]
    groups[index] = groups[index]._replace(lines=groups[index].lines | early)
    groups.insert(index + 1, Group(late))
    return Plan(edited, tuple(groups)).without_empty_groups()
