"""A plan under correction, with undo and redo."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from utango_hook.change.diff import Change, Line
from utango_hook.plan.carrying_over import carried_over
from utango_hook.plan.groups import (
    Destination,
    Group,
    Plan,
    matching,
    merged,
    with_true_marks,
)
from utango_hook.plan.hunk_editing import with_hunk_text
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

    def sort_of(self, lines: frozenset[Line]) -> str | None: ...

    def without(self, sort: str | None) -> Adviser: ...

    def over(self, change: Change) -> Adviser: ...


class _State(NamedTuple):
    """An empty message stands for the draft, which follows the group's lines."""

    adviser: Adviser
    groups: tuple[Group, ...]
    pinned: frozenset[Line]  # Placed by hand.
    level: int  # How many groups the model was last asked for.


class Editing:
    def __init__(self, adviser: Adviser, proposal: Plan, earlier: Plan | None = None) -> None:
        self._proposal = proposal
        self._drafts: dict[Adviser, dict[frozenset[Line], Group]] = defaultdict(dict)
        self._history = [self._adopted(adviser, plan) for plan in (proposal, earlier) if plan]
        self._now = len(self._history) - 1
        self.is_resumed = earlier is not None

    @property
    def adviser(self) -> Adviser:
        return self._state.adviser

    @property
    def change(self) -> Change:
        return self.adviser.change

    @property
    def is_corrected(self) -> bool:
        return self._now > 0

    @property
    def drafted(self) -> list[frozenset[Line]]:
        """The commits whose message nobody has written."""
        return [g.lines for g in self._state.groups if g.is_committed and not g.message]

    def redraft(self, adviser: Adviser, messages: dict[frozenset[Line], str]) -> None:
        for lines, message in messages.items():
            self._drafts[adviser][lines] = self._drafted(adviser, lines)._replace(message=message)

    @property
    def parts(self) -> list[frozenset[Line]]:
        return [group.lines for group in self._state.groups]

    @property
    def plan(self) -> Plan:
        groups = tuple(map(self._shown, self._state.groups))
        return with_true_marks(self._proposal._replace(change=self.change, groups=groups))

    @property
    def pinned(self) -> frozenset[Line]:
        return self._state.pinned

    def problems(self) -> list[Need]:
        in_order = Plan(self.change, self._state.groups).in_effect_order()
        return unmet([group.lines for group in in_order], self.adviser.needs)

    def move(self, lines: frozenset[Line], target: int, new: Group | None = None) -> int:
        """One past the last group makes a new one. Gives the target's index afterwards."""
        groups = [*self._state.groups, new or Group(frozenset())]
        emptied = [g for i, g in enumerate(groups) if i != target and g.lines and g.lines <= lines]
        grown = merged([groups[target], *emptied, Group(lines)])
        groups = [group._replace(lines=group.lines - lines) for group in groups]
        groups[target] = grown
        self._record([group for group in groups if group.lines], self.pinned | lines)
        return self._state.groups.index(grown)

    def move_to_earlier(self, lines: frozenset[Line], commit: str, message: str) -> int:
        """Gives the index of the commit's fix-up."""
        groups = self._state.groups
        fixup = Group(
            frozenset(), message, ("sent here by hand",), Destination.EARLIER_COMMIT, target=commit
        )
        return self.move(
            lines, next((n for n, g in enumerate(groups) if g.target == commit), len(groups)), fixup
        )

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

    def toggle(self, index: int, destination: Destination, check: Callable[[Plan], None]) -> None:
        groups = list(self._state.groups)
        committed = Destination.EARLIER_COMMIT if groups[index].target else Destination.NEW_COMMIT
        is_there = groups[index].destination is destination
        groups[index] = groups[index]._replace(destination=committed if is_there else destination)
        if destination is Destination.WORKING_FILES:
            check(Plan(self.change, tuple(groups)))
        self._record(groups)

    def keep_whole(self) -> None:
        """One commit of all that is committed now."""
        groups = self._state.groups
        if committed := [group for group in groups if group.is_committed]:
            fresh = Group(frozenset())
            whole = [
                merged([fresh, *committed]),
                *(group for group in groups if not group.is_committed),
            ]
            is_layered = any(file.layer < 0 for file in self.change.files)
            self._relayer(self.adviser.without(None) if is_layered else self.adviser, whole, 1)

    def dissolve(self, index: int) -> bool:
        """Give a layer's lines back to the commits of the lines around them."""
        groups = list(self._state.groups)
        if not (sort := self.adviser.sort_of(groups[index].lines)) or len(groups) < 2:
            return False
        gone = groups.pop(index)
        heir = max(
            range(len(groups)),
            key=lambda n: (
                groups[n].is_committed,
                not self.adviser.sort_of(groups[n].lines),
                len(groups[n].lines),
            ),
        )
        groups[heir] = merged([groups[heir], gone._replace(lines=frozenset())])
        self._relayer(self.adviser.without(sort), groups, max(self._state.level - 1, 1), heir)
        return True

    def rewrite(self, index: int, line: Line, text: list[bytes]) -> None:
        """Let a commit leave that text in the line's hunk. A new commit does the rest."""
        plan = with_hunk_text(Plan(self.change, self._state.groups), index, line, text)
        self._record(plan.groups, adviser=self.adviser.over(plan.change))

    def _relayer(self, adviser: Adviser, groups: list[Group], level: int, heir: int = 0) -> None:
        if plan := carried_over(Plan(self.change, tuple(groups)), adviser.change, heir=heir):
            self._record(plan.without_empty_groups().groups, level=level, adviser=adviser)

    def resize(self, step: int) -> bool:
        """Ask the model for more or fewer groups, leaving what was placed by hand where it is."""
        level = self._state.level
        for count in range(level + step, max(level + step * (_RESIZE_TRIES + 1), 0), step):
            groups = self._regrouped(self.adviser.parts_for(count))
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

    def _drafted(self, adviser: Adviser, lines: frozenset[Line]) -> Group:
        """A very large group keeps its draft through small corrections, so that keys stay quick."""
        drafts = self._drafts[adviser]
        if lines not in drafts:
            earlier = (
                drafts.values()
                if len(lines) > _SLOW_TO_DRAFT and not adviser.sort_of(lines)
                else ()
            )
            alike = (d for d in earlier if not d.kind and 20 * len(d.lines ^ lines) < len(lines))
            drafts[lines] = next(alike, None) or adviser.group(lines)
        return drafts[lines]

    def _shown(self, group: Group) -> Group:
        draft = self._drafted(self.adviser, group.lines)
        reasons = group.reasons if group.target or group.origins else draft.reasons
        return group._replace(
            message=group.message or draft.message, reasons=reasons, kind=draft.kind
        )

    def _record(
        self,
        groups: Sequence[Group],
        pinned: frozenset[Line] = frozenset(),
        level: int = 0,
        adviser: Adviser | None = None,
    ) -> None:
        now, adviser = self._state, adviser or self.adviser
        if (adviser, tuple(groups)) != now[:2]:
            pinned = (pinned or now.pinned) if adviser is now.adviser else frozenset()
            self._now += 1
            self._history[self._now :] = [
                _State(adviser, tuple(groups), pinned, level or now.level)
            ]

    def _adopted(self, adviser: Adviser, plan: Plan) -> _State:
        """Lines that are not where the model would have put them count as placed by hand."""
        adviser = adviser.over(plan.change)
        parts = [group.lines for group in plan.groups]
        level = max(len(self._proposal.committed), 1)
        proposed = adviser.parts_for(level)
        agreed = [parts[old] & proposed[new] for new, old in matching(proposed, parts).items()]
        groups = (
            group._replace(message="")
            if group.message == self._drafted(adviser, group.lines).message
            else group
            for group in plan.groups
        )
        return _State(adviser, tuple(groups), frozenset().union(*parts).difference(*agreed), level)

    def _regrouped(self, proposed: list[frozenset[Line]]) -> list[Group]:
        old = self._state.groups
        free = [part - self.pinned for part in proposed]
        heirs = matching(free, self.parts)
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
            place = best_place(group.lines, [g.lines for g in groups], self.adviser.needs)
            groups.insert(place, group)
        return groups
