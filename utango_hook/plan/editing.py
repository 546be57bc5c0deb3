"""A plan under correction, with undo and redo."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from utango_hook.change.diff import Change, Line
from utango_hook.plan.groups import Destination, Group, Plan, merged, positions
from utango_hook.plan.order import Need, Parts, best_place, unmet

_RESIZE_TRIES = 4
_SLOW_TO_DRAFT = 1000  # Lines.


class Adviser(Protocol):
    """What editing asks of the model."""

    change: Change

    @property
    def needs(self) -> list[Need]: ...

    def parts_for(self, count: int) -> Parts: ...

    def group(self, lines: frozenset[Line]) -> Group: ...

    def unsure(self, parts: Parts) -> set[Line]: ...


class _State(NamedTuple):
    """An empty message stands for the draft, which follows the group's lines."""

    groups: tuple[Group, ...]
    pinned: frozenset[Line]  # Placed by hand.
    level: int  # How many groups the model was last asked for.


class Editing:
    def __init__(self, proposer: Adviser, proposal: Plan, earlier: Plan | None = None) -> None:
        self.proposer, self._proposal = proposer, proposal
        self._drafts: dict[frozenset[Line], Group] = {}
        self._history = [self._adopted(plan) for plan in (proposal, earlier) if plan]
        self._now = len(self._history) - 1
        self.is_resumed = earlier is not None

    @property
    def parts(self) -> list[frozenset[Line]]:
        return [group.lines for group in self._state.groups]

    @property
    def plan(self) -> Plan:
        if self._now == 0:
            return self._proposal
        return self._proposal._replace(groups=tuple(map(self._shown, self._state.groups)))

    @property
    def pinned(self) -> frozenset[Line]:
        return self._state.pinned

    def problems(self) -> list[Need]:
        in_order = Plan(self._state.groups).in_effect_order()
        return unmet([group.lines for group in in_order], self.proposer.needs)

    def move(self, lines: frozenset[Line], target: int) -> int:
        """One past the last group makes a new one. Gives the target's index afterwards."""
        groups = [*self._state.groups, Group(frozenset())]
        emptied = [g for i, g in enumerate(groups) if i != target and g.lines and g.lines <= lines]
        grown = merged([groups[target], *emptied, Group(lines)])
        groups = [group._replace(lines=group.lines - lines) for group in groups]
        groups[target] = grown
        self._record([group for group in groups if group.lines], self.pinned | lines)
        return self._state.groups.index(grown)

    def swap(self, one: int, other: int) -> None:
        groups = list(self._state.groups)
        groups[one], groups[other] = groups[other], groups[one]
        self._record(groups)

    def reword(self, messages: dict[int, str]) -> None:
        shown = self.plan.groups
        self._record(
            [
                group._replace(message=messages[index])
                if messages.get(index, shown[index].message).strip() != shown[index].message.strip()
                else group
                for index, group in enumerate(self._state.groups)
            ]
        )

    def toggle(self, index: int) -> None:
        groups = list(self._state.groups)
        destination = Destination.NONE if groups[index].is_committed else Destination.NEW_COMMIT
        groups[index] = groups[index]._replace(destination=destination)
        self._record(groups)

    def resize(self, step: int) -> bool:
        """Ask the model for more or fewer groups, leaving what was placed by hand where it is."""
        level = self._state.level
        for count in range(level + step, max(level + step * (_RESIZE_TRIES + 1), 0), step):
            groups = self._regrouped(self.proposer.parts_for(count))
            if (len(groups) - len(self._state.groups)) * step > 0:
                self._record(groups, level=count)
                return True
        return False

    def travel(self, step: int) -> bool:
        """Undo with -1 and redo with 1."""
        is_possible = 0 <= self._now + step < len(self._history)
        self._now += step * is_possible
        return is_possible

    @property
    def _state(self) -> _State:
        return self._history[self._now]

    def _drafted(self, lines: frozenset[Line]) -> Group:
        """A very large group keeps its draft through small corrections, so that keys stay quick."""
        if lines not in self._drafts:
            earlier = self._drafts.values() if len(lines) > _SLOW_TO_DRAFT else ()
            alike = (draft for draft in earlier if 20 * len(draft.lines ^ lines) < len(lines))
            self._drafts[lines] = next(alike, None) or self.proposer.group(lines)
        return self._drafts[lines]

    def _shown(self, group: Group) -> Group:
        draft = self._drafted(group.lines)
        return group._replace(message=group.message or draft.message, reasons=draft.reasons)

    def _record(
        self, groups: Sequence[Group], pinned: frozenset[Line] | None = None, level: int = 0
    ) -> None:
        if tuple(groups) != self._state.groups:
            state = _State(tuple(groups), pinned or self.pinned, level or self._state.level)
            self._now += 1
            self._history[self._now :] = [state]

    def _adopted(self, plan: Plan) -> _State:
        """Lines that are not where the model would have put them count as placed by hand."""
        parts = [group.lines for group in plan.groups]
        level = len(parts) if plan is self._proposal else len(self._proposal.groups)
        proposed = self.proposer.parts_for(level)
        agreed = [parts[old] & proposed[new] for new, old in _matching(proposed, parts).items()]
        groups = (
            group._replace(message="")
            if group.message == self._drafted(group.lines).message
            else group
            for group in plan.groups
        )
        return _State(tuple(groups), frozenset().union(*parts).difference(*agreed), level)

    def _regrouped(self, proposed: list[frozenset[Line]]) -> list[Group]:
        old = self._state.groups
        free = [part - self.pinned for part in proposed]
        heirs = _matching(free, self.parts)
        groups = [group._replace(lines=group.lines & self.pinned) for group in old]
        for new, index in heirs.items():
            groups[index] = groups[index]._replace(lines=groups[index].lines | free[new])
        for index, group in enumerate(old):
            if not groups[index].lines:
                heir = max(range(len(old)), key=lambda i: len(groups[i].lines & group.lines))
                groups[heir] = merged([groups[heir], groups[index]])
        groups = [group for group in groups if group.lines]
        fresh = [Group(part) for new, part in enumerate(free) if part and new not in heirs]
        for group in fresh:
            place = best_place(group.lines, [g.lines for g in groups], self.proposer.needs)
            groups.insert(place, group)
        return groups


def _matching(new: list[frozenset[Line]], old: list[frozenset[Line]]) -> dict[int, int]:
    """Each new part's counterpart among the old, one to one, largest overlap first."""
    old_of = positions(old)
    overlaps = Counter((index, old_of[line]) for index, part in enumerate(new) for line in part)
    found: dict[int, int] = {}
    for (new_index, old_index), _ in sorted(overlaps.items(), key=lambda item: (-item[1], item[0])):
        if new_index not in found and old_index not in found.values():
            found[new_index] = old_index
    return found
