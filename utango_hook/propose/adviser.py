"""Proposals for a whole change: the layers that rules found, around the model's groups."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from utango_hook.change.diff import Change, FileChange, Line, file_lines, hunk_lines
from utango_hook.change.layers import overlaps, parted
from utango_hook.change.paths import base_name
from utango_hook.mechanical.kinds import COMMENTS, FORMAT, IMPORTS, KINDS, PROMISES, VERBS
from utango_hook.mechanical.steps import may_be_a_step, recognised
from utango_hook.mechanical.worth import ANY, size_of
from utango_hook.model.analysis import Analysis
from utango_hook.model.gate import is_plainly_focused
from utango_hook.plan.groups import Destination, Group, Plan
from utango_hook.plan.order import Need, Parts
from utango_hook.propose.context import Context
from utango_hook.propose.layering import (
    BUMP,
    DEBUG,
    UNTRACKED,
    Layer,
    Layering,
    layering_in,
    layering_of,
)
from utango_hook.propose.proposer import Proposer
from utango_hook.propose.subjects.convention import Convention, Draft
from utango_hook.propose.subjects.naming import in_brief
from utango_hook.propose.sweeps import is_sweep
from utango_hook.text import printable

_INTENTS = {
    "format": "style",
    "imports": "style",
    "comments": "docs",
    BUMP: "build",
    DEBUG: "chore",
}
_REASONS = {
    BUMP: "no changed code needs it",
    DEBUG: "left-over debug output",
    UNTRACKED: "untracked files",
}
_MOST_CHECKED_LINES = 400
SORTS = (*KINDS, BUMP, DEBUG)


class Adviser:
    """`whole` is the change as git sees it, and `change` the same in layers."""

    def __init__(
        self, context: Context, whole: Change, layering: Layering, analysis: Analysis | None = None
    ) -> None:
        self.context, self.whole, self.layering = context, whole, layering
        self.convention = Convention.of(context.subjects())
        analysis = analysis or context.analyse(layering.rest)
        self.proposer = Proposer(analysis, self.convention, context.settings.sensitivity)
        numbered = layering.numbered
        self.change = layering.stacked
        members: dict[int, list[Line]] = defaultdict(list)
        for index in range(len(layering.rest.files), len(self.change.files)):
            file = self.change.files[index]
            members[file.layer] += file_lines(index, file)
        self.layers = {frozenset(members[n]): layer for n, layer in numbered.items()}
        self._before, self._after = (
            [*self.layers][: len(layering.before)],
            [*self.layers][len(layering.before) :],
        )
        self.left_out = [lines for lines in self._after if self.layers[lines].sort == UNTRACKED]
        self._after = [lines for lines in self._after if lines not in self.left_out]

    @cached_property
    def needs(self) -> list[Need]:
        built_on = (Need(a, b, self.change.files[b.file].path) for a, b in overlaps(self.change))
        return [*self.proposer.needs, *built_on]

    @cached_property
    def is_tangled(self) -> bool:
        """The gate is asked too, so that this agrees with the hook."""
        return bool(self.layering.alarm) or (
            self.proposer.is_tangled
            and not is_sweep(self.whole)
            and not is_plainly_focused(
                self.whole, self.proposer.analysis.card, self.proposer.sensitivity
            )
        )

    @property
    def best_parts(self) -> Parts:
        """The calibrated choice. What one run of a formatter leaves is one commit."""
        sorts = {layer.sort for layer in self.layering.before}
        if not self.layering.rest.files and len(sorts) > 1 and sorts <= {FORMAT, IMPORTS, COMMENTS}:
            return [frozenset().union(*self._before), *self._after, *self.left_out]
        return self.around(self.proposer.best_parts)

    def around(self, parts: Parts) -> Parts:
        return [*self._before, *parts, *self._after, *self.left_out]

    def commits_in(self, parts: Parts) -> int:
        return len(parts) - len(self.left_out)

    def parts_for(self, count: int) -> Parts:
        """`count` commits, or as near below it as can be."""
        own = max(count - len(self._before) - len(self._after), 1)
        parts = [*self._before, *self.proposer.parts_for(own), *self._after]
        while len(parts) > count:
            at = min(range(len(parts) - 1), key=lambda n: len(parts[n]) * len(parts[n + 1]))
            parts[at : at + 2] = [parts[at] | parts[at + 1]]
        return parts + self.left_out

    def plan(self, parts: Parts, messages: Sequence[str] = ()) -> Plan:
        groups = list(map(self.group, parts))
        groups[: len(messages)] = (g._replace(message=m) for g, m in zip(groups, messages))
        probability = self.proposer.analysis.probability
        return Plan(self.change, tuple(groups), self.is_tangled, probability, self.layering.alarm)

    def group(self, lines: frozenset[Line]) -> Group:
        size = len(self.layering.rest.files)
        layer = self.layers.get(lines) or self._unlifted_step(lines)
        if layer and layer.subject:
            largest = max(layer.change.files, key=lambda file: file.size).path
            draft = Draft(printable(layer.subject), _INTENTS.get(layer.sort, "refactor"), largest)
            kind = layer.sort if layer.sort in KINDS else None
            reason = _REASONS.get(layer.sort, f"checked: {PROMISES.get(layer.sort)}")
            return Group(lines, self.convention.format(draft), (reason,), kind=kind)
        if own := frozenset(line for line in lines if line.file < size):
            return self.proposer.group(own)._replace(lines=lines)
        if layer and layer.sort == UNTRACKED:
            return Group(lines, self._plain(lines), (_REASONS[UNTRACKED],), Destination.NONE)
        return Group(lines, self._plain(lines))

    def _unlifted_step(self, lines: frozenset[Line]) -> Layer | None:
        """Such as one that was too small to be lifted, and that has a commit all the same."""
        rest = self.layering.rest
        if len(lines) > _MOST_CHECKED_LINES or any(line.file >= len(rest.files) for line in lines):
            return None

        def share_of(index: int) -> FileChange:
            file = rest.files[index]
            hunks = (own for own in file.hunks if not lines.isdisjoint(hunk_lines(index, own)))
            return file._replace(hunks=tuple(hunks))

        touched = list(map(share_of, {line.file for line in lines}))
        if not may_be_a_step(touched, sum(bool(rest.text(line).strip()) for line in lines)):
            return None
        own, others = parted(rest, lines)
        if others.files and any(file.old_path not in (None, file.path) for file in own.files):
            return None  # The lines that name a moved file may be among the others.
        step = recognised(own, self.context.mentions(self.whole))
        return step and Layer._make(step)

    def _plain(self, lines: frozenset[Line]) -> str:
        steps = [own for part, own in self.layers.items() if own.sort in KINDS and part <= lines]
        if len(lines) == sum(len(part) for part, own in self.layers.items() if own in steps):
            first, *others = sorted(steps, key=lambda own: -size_of(own.change))
            text = first.subject + "".join(f", and {VERBS[own.sort]}" for own in others)
            return self.convention.format(
                Draft(
                    printable(text),
                    _INTENTS.get(first.sort, "refactor"),
                    first.change.files[0].path,
                )
            )
        files = [self.change.files[index] for index in sorted({line.file for line in lines})]
        verb = "Edit" if any(file.old for file in files) else "Add"
        text = printable(f"{verb} {in_brief(base_name(file.path) for file in files)}")
        return self.convention.format(Draft(text, "chore", files[0].path))

    def unsure(self, parts: Parts) -> set[Line]:
        return self.proposer.unsure(parts)

    def sort_of(self, lines: frozenset[Line]) -> str | None:
        return layer.sort if (layer := self.layers.get(lines)) and layer.sort in SORTS else None

    def without(self, sort: str | None) -> Adviser:
        """With that layer, or with all of them, back among the rest."""
        kept = {layer.sort for layer in self.layers.values()} - {sort} if sort else ()
        layering = layering_of(self.whole, self.context, ANY, set(SORTS).difference(kept))
        return Adviser(self.context, self.whole, layering)

    def over(self, change: Change) -> Adviser:
        """For the same change in other layers."""
        if change == self.change:
            return self
        return Adviser(self.context, self.whole, layering_in(change, self.context))

    def finer(self) -> Adviser:
        """One that cuts between the statements of a hunk."""
        analysis = self.context.analyse(self.layering.rest, is_fine=True)
        return Adviser(self.context, self.whole, self.layering, analysis)
