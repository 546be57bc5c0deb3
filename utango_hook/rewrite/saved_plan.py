"""The user's edited plan, kept in the git directory until it is committed."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from utango_hook.change.diff import Change, Line
from utango_hook.change.reading import read_between
from utango_hook.change.words import essence
from utango_hook.errors import UntangleError
from utango_hook.files import write_whole
from utango_hook.plan.groups import Plan, positions
from utango_hook.plan.json_format import dumps, from_document, loads, to_document
from utango_hook.rewrite.plan_trees import build_trees
from utango_hook.rewrite.sources import Source, fingerprint

_ENOUGH_ALIKE = 0.5


def keep_plan(source: Source, plan: Plan, name: str = "plan") -> Path:
    """Beside it goes the planned tree, by which the plan can follow later edits."""
    file = _file(source, name)
    document = to_document(plan, source.change, source.fingerprint, source.name)
    write_whole(file, dumps(document).encode())
    if not source.tip:
        [tree] = build_trees(source.repo, source.base, source.change, [list(source.change.lines())])
        file.with_suffix(".tree").write_text(tree)
    return file


def kept_plan(source: Source) -> Plan | None:
    file = _file(source, "plan")
    with suppress(OSError, UntangleError):
        document = loads(file.read_bytes())
        if document["fingerprint"] == source.fingerprint:
            return from_document(document, source.change, source.fingerprint)
        then = read_between(source.repo, source.base, file.with_suffix(".tree").read_text())
        plan = from_document(document, then, fingerprint(then, source.base))
        return carried_over(plan, then, source.change)
    return None


def forget_plan(source: Source) -> None:
    for name in ("plan", "passing"):
        for suffix in (".json", ".tree"):
            _file(source, name).with_suffix(suffix).unlink(missing_ok=True)


def _file(source: Source, name: str) -> Path:
    commit = f"-{source.fingerprint[:10]}" if source.tip else ""
    return Path(source.repo.git_dir, "untangle", f"{name}{commit}.json")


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
