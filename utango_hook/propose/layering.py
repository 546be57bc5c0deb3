"""Setting apart what rules can find, so that the model sees only the rest."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from utango_hook.change.diff import Change, Line
from utango_hook.change.layers import parted, stacked, unstacked
from utango_hook.mechanical.kinds import place_of_files
from utango_hook.mechanical.steps import Step, lifted, recognised
from utango_hook.mechanical.worth import ANY, BESIDE_ANOTHER, USUAL, Bar
from utango_hook.propose.bumps import Bump, standing_alone, subject_for
from utango_hook.propose.context import Context
from utango_hook.propose.debug_output import debug_lines

BUMP, DEBUG, UNTRACKED = "bump", "debug", "untracked"


class Layer(NamedTuple):
    """`sort` is the kind of a mechanical step, or one of the names above."""

    sort: str
    change: Change
    subject: str


class Layering(NamedTuple):
    """`alarm` says why the layers alone make the change tangled, if they do."""

    before: tuple[Layer, ...]
    rest: Change
    after: tuple[Layer, ...]
    alarm: str = ""

    @property
    def numbered(self) -> dict[int, Layer]:
        return dict([*enumerate(self.before, -len(self.before)), *enumerate(self.after, 1)])

    @property
    def stacked(self) -> Change:
        return stacked({0: self.rest} | {n: own.change for n, own in self.numbered.items()})


def layering_of(
    change: Change, context: Context, bars: Mapping[str, Bar] = USUAL, without: Collection[str] = ()
) -> Layering:
    before: list[Layer] = []
    after: list[Layer] = []
    rest = change
    if listed := [file for file in change.files if file.path in context.left_out]:
        rest = Change(tuple(file for file in rest.files if file.path not in context.left_out))
        after.append(Layer(UNTRACKED, Change(tuple(listed)), ""))
    if DEBUG not in without and (lines := debug_lines(rest)):
        rest, output = parted(rest, set(rest.lines()) - lines)
        after.insert(0, _debug_layer(output))
    steps, rest = _steps(rest, context, bars, without)
    before += map(Layer._make, steps)
    bumps, lines = ([], set()) if BUMP in without else _bumps(rest)
    if bumps:
        pins, rest = parted(rest, lines)
        before.append(Layer(BUMP, pins, subject_for(bumps)))
    alarm = ""
    if before and rest.files:
        from utango_hook.propose.alarms import alarm_for  # Late: few changes have layers.

        alarm = alarm_for(steps, bumps, rest, context)
    return Layering(tuple(before), rest, tuple(after), alarm)


def _bumps(change: Change) -> tuple[list[Bump], set[Line]]:
    """Only if they parse alone: a pin may also have been indented anew, or have lost its comma."""
    bumps, lines = standing_alone(change)
    if bumps:
        from utango_hook.plan.order import broken_files  # Late: few changes have a bump.

        if broken_files(change, [frozenset(lines), frozenset(change.lines()) - lines]):
            return [], set()
    return bumps, lines


def _steps(
    change: Change, context: Context, bars: Mapping[str, Bar], without: Collection[str]
) -> tuple[list[Step], Change]:
    """Once one step has a commit, smaller ones get theirs too, as does all of a pure sweep."""

    def lift(
        own: Change, limits: Mapping[str, Bar], done: Collection[str]
    ) -> tuple[list[Step], Change]:
        wanted = {kind: bar for kind, bar in limits.items() if kind not in done}
        return lifted(own, wanted, context.mentions(change), context.settings.ignored)

    steps, rest = lift(change, bars, without)
    if not steps or not rest.files or bars is ANY:
        return steps, rest
    done = {*without, *(step.kind for step in steps)}
    more, left = lift(rest, ANY, done)
    if more and left.files:
        more, left = lift(rest, BESIDE_ANOTHER, done)
    return steps + more, left


def _debug_layer(change: Change) -> Layer:
    return Layer(DEBUG, change, f"Add debug output to {place_of_files(change)}")


def layering_in(change: Change, context: Context) -> Layering:
    """For layers that come from a plan or an editor, and not from our rules."""
    layers = unstacked(change)
    rest = layers.pop(0, Change(()))
    mentions = context.mentions(change)

    def named(own: Change) -> Layer:
        if all(file.path in context.left_out for file in own.files):
            return Layer(UNTRACKED, own, "")
        if len(debug_lines(own)) == sum(file.size for file in own.files) > 0:
            return _debug_layer(own)
        bumps, lines = standing_alone(own)
        if bumps and lines == set(own.lines()):
            return Layer(BUMP, own, subject_for(bumps))
        return Layer._make(recognised(own, mentions) or ("", own, ""))

    found = {number: named(own) for number, own in layers.items()}
    before, after = ([own for n, own in found.items() if (n > 0) is late] for late in (False, True))
    return Layering(tuple(before), rest, tuple(after))
