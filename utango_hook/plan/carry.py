"""Carrying an edited plan over to a slightly different change, as after a formatter's edits."""

from collections import defaultdict

from utango_hook.change import Change, Line
from utango_hook.plan.groups import Plan, positions
from utango_hook.words import essence

_ENOUGH_ALIKE = 0.5


def carried_over(plan: Plan, old: Change, new: Change) -> Plan | None:
    """A line that was not there goes with its neighbour. None if the changes differ too much."""
    group_of = positions(group.lines for group in plan.groups)
    known = defaultdict(list)
    first_group: dict[str, int] = {}
    for line in old.lines():
        known[_key(old, line)].append(group_of[line])
        first_group.setdefault(old.files[line.file].path, group_of[line])
    for groups in known.values():
        groups.reverse()
    members: list[set[Line]] = [set() for _ in plan.groups]
    current, found = dict(first_group), 0
    for line in new.lines():
        path = new.files[line.file].path
        if groups := known[_key(new, line)]:
            current[path] = groups.pop()
            found += 1
        members[current.get(path, -1)].add(line)
    if found < _ENOUGH_ALIKE * max(len(group_of), sum(map(len, members))):
        return None
    pairs = zip(plan.groups, members, strict=True)
    return plan._replace(groups=tuple(g._replace(lines=frozenset(m)) for g, m in pairs if m))


def _key(change: Change, line: Line) -> tuple[str, int, bytes]:
    return change.files[line.file].path, line.side, essence(change.text(line))
