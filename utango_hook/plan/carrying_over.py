"""Taking a plan along to a change that is nearly the same."""

from collections import defaultdict

from utango_hook.change.diff import Change, Line
from utango_hook.change.words import essence
from utango_hook.plan.groups import Plan, positions


def carried_over(plan: Plan, new: Change, alike: float = 0, heir: int = -1) -> Plan | None:
    """A line that was not there goes with its neighbour. In a new file it goes to `heir`.

    None unless that share of the lines is `alike`. A group may be left without lines.
    """
    old = plan.change
    group_of = positions(group.lines for group in plan.groups)
    known = defaultdict(list)
    first_group: dict[str, int] = {}
    for line in sorted(group_of):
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
        members[current.get(path, heir)].add(line)
    if found < alike * max(len(group_of), sum(map(len, members))):
        return None
    pairs = zip(plan.groups, members, strict=True)
    return plan._replace(change=new, groups=tuple(g._replace(lines=frozenset(m)) for g, m in pairs))


def _key(change: Change, line: Line) -> tuple[str, int, bytes]:
    return change.files[line.file].path, line.side, essence(change.text(line))
