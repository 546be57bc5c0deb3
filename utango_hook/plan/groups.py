"""A plan: which commit takes each changed line."""

from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from utango_hook.change.diff import NEW, OLD, Change, Line
from utango_hook.change.layers import chains, counterparts
from utango_hook.git.trailers import joined


class Destination(IntEnum):
    """What is committed takes effect first, and then the others in this order."""

    EARLIER_COMMIT = -1  # By way of a `fixup!` commit.
    NEW_COMMIT = 0
    NONE = 1  # It stays as it is.
    WORKING_FILES = 2  # It leaves the index.


class Group(NamedTuple):
    """`kind` names the mechanical step that the group was checked to be.

    `target` is the earlier commit that it mends, and `origins` are the commits that it replaces.
    """

    lines: frozenset[Line]
    message: str = ""
    reasons: tuple[str, ...] = ()
    destination: Destination = Destination.NEW_COMMIT
    kind: str | None = None
    target: str | None = None
    origins: tuple[str, ...] = ()

    @property
    def is_committed(self) -> bool:
        return self.destination <= Destination.NEW_COMMIT

    @property
    def subject(self) -> str:
        return subject_of(self.message)

    @property
    def size(self) -> str:
        sides = [line.side for line in self.lines]
        return f"+{sides.count(NEW)} -{sides.count(OLD)}"

    def fate(self, stays: str | None) -> str:
        """Of a group that is not committed. `stays` says how its source leaves one."""
        return f"stays {stays}" if self.destination is Destination.NONE else "leaves the index"

    def paths(self, change: Change) -> list[str]:
        return sorted({change.files[file].path for file in {line.file for line in self.lines}})


class Plan(NamedTuple):
    """Groups are in commit order. `tangled` is the stricter verdict that the hook acts on."""

    change: Change
    groups: tuple[Group, ...]
    tangled: bool = False
    probability: float = 0.0
    remark: str = ""  # Why it is tangled, where numbers can say so.
    is_forced: bool = False  # It was split on request, and looks like one concern.

    @property
    def grounds(self) -> str:
        """`probability` is about what the rules left, so a low one would belie their commits."""
        if self.probability < 0.5 and any(file.layer for file in self.change.files):
            return self.remark or "parted by rules"
        return self.remark or f"{self.probability:.0%} likely tangled"

    @property
    def committed(self) -> list[Group]:
        return [group for group in self.groups if group.is_committed]

    def in_effect_order(self) -> list[Group]:
        return sorted(self.groups, key=lambda group: max(group.destination, Destination.NEW_COMMIT))

    def without_empty_groups(self) -> Plan:
        return self._replace(groups=tuple(group for group in self.groups if group.lines))

    def on(self, whole: Change) -> Plan:
        """As near as whole lines of the undivided change come to it. A group may get none."""
        if self.change.files == whole.files:
            return self
        group_of = positions(group.lines for group in self.groups)
        members: list[list[Line]] = [[] for _ in self.groups]
        for line, counterpart in counterparts(whole, self.change).items():
            members[group_of[counterpart]].append(line)
        groups = (group._replace(lines=frozenset(own)) for group, own in zip(self.groups, members))
        return self._replace(change=whole, groups=tuple(groups))


def subject_of(message: str) -> str:
    return message.strip().partition("\n")[0]


def merged(groups: Iterable[Group]) -> Group:
    """No message is lost: later ones become paragraphs of the first."""
    parts = list(groups)
    lines = frozenset().union(*(part.lines for part in parts))
    messages = (
        part.message
        for part in (parts[:1] if parts[0].target else parts)
        if not part.target or part is parts[0]
    )
    origins = tuple(dict.fromkeys(oid for part in parts for oid in part.origins))
    return parts[0]._replace(lines=lines, message=joined(messages), kind=None, origins=origins)


def positions(parts: Iterable[Iterable[Line]]) -> dict[Line, int]:
    found: dict[Line, int] = {}
    for index, lines in enumerate(parts):
        found |= dict.fromkeys(lines, index)
    return found


def matching(new: list[frozenset[Line]], old: list[frozenset[Line]]) -> dict[int, int]:
    """Each new part's counterpart among the old, one to one, largest overlap first."""
    old_of = positions(old)
    overlaps = Counter((index, old_of[line]) for index, part in enumerate(new) for line in part)
    found: dict[int, int] = {}
    for (new_index, old_index), _ in sorted(overlaps.items(), key=lambda item: (-item[1], item[0])):
        if new_index not in found and old_index not in found.values():
            found[new_index] = old_index
    return found


def with_true_marks(plan: Plan) -> Plan:
    """A step was checked on its own two versions, so it is none where a file's layers are mixed."""
    files, ordered = plan.change.files, plan.in_effect_order()
    if not any(group.kind for group in ordered):
        return plan
    held = [{line.file for line in group.lines} for group in ordered]
    chain_of = {index: chain for chain in chains(plan.change) for index in chain}

    def is_in_place(at: int) -> bool:
        earlier, later = set().union(*held[:at]), set().union(*held[at + 1 :])
        return all(
            other not in (earlier if files[other].layer > files[own].layer else later)
            for own in held[at]
            for other in chain_of[own]
            if other != own
        )

    def marked(group: Group) -> Group:
        if not group.kind or is_in_place(ordered.index(group)):
            return group
        return group._replace(kind=None, reasons=("not checked in this order",))

    return plan._replace(groups=tuple(map(marked, plan.groups)))
