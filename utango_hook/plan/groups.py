"""A plan: which commit takes each changed line."""

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

from utango_hook.change.diff import NEW, OLD, Change, Line
from utango_hook.git.trailers import joined


class Destination(Enum):
    NEW_COMMIT = "a new commit"
    NONE = "none"  # It stays as it is.


class Group(NamedTuple):
    lines: frozenset[Line]
    message: str = ""
    reasons: tuple[str, ...] = ()
    destination: Destination = Destination.NEW_COMMIT

    @property
    def is_committed(self) -> bool:
        return self.destination is Destination.NEW_COMMIT

    @property
    def subject(self) -> str:
        return subject_of(self.message)

    @property
    def size(self) -> str:
        sides = [line.side for line in self.lines]
        return f"+{sides.count(NEW)} -{sides.count(OLD)}"

    def paths(self, change: Change) -> list[str]:
        return [change.files[file].path for file in sorted({line.file for line in self.lines})]


class Plan(NamedTuple):
    """Groups are in commit order. `tangled` is the stricter verdict that the hook acts on."""

    groups: tuple[Group, ...]
    tangled: bool = False
    probability: float = 0.0

    @property
    def committed(self) -> list[Group]:
        return [group for group in self.groups if group.is_committed]

    def in_effect_order(self) -> list[Group]:
        """What stays staged comes after every commit."""
        return sorted(self.groups, key=lambda group: not group.is_committed)


def subject_of(message: str) -> str:
    return message.strip().partition("\n")[0]


def merged(groups: Iterable[Group]) -> Group:
    """No message is lost: later ones become paragraphs of the first."""
    parts = list(groups)
    lines = frozenset().union(*(part.lines for part in parts))
    return Group(lines, joined(part.message for part in parts), destination=parts[0].destination)


def positions(parts: Iterable[Iterable[Line]]) -> dict[Line, int]:
    found: dict[Line, int] = {}
    for index, lines in enumerate(parts):
        found |= dict.fromkeys(lines, index)
    return found
