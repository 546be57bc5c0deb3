"""The proposal that the user asked for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from utango_hook.change.diff import Change
from utango_hook.errors import UntangleError
from utango_hook.mechanical.kinds import COMMENTS
from utango_hook.mechanical.worth import ANY, ASKED, size_of
from utango_hook.plan.groups import Plan
from utango_hook.plan.order import Parts
from utango_hook.propose.adviser import SORTS, Adviser
from utango_hook.propose.claims import claim
from utango_hook.propose.context import Context
from utango_hook.propose.layering import BUMP, layering_of

_MOSTLY = 0.6
_DOUBTFUL = 0.1
_DIVISIBLE = {COMMENTS, BUMP}  # Any other layer is one edit throughout.


class Wish(NamedTuple):
    """With none of these, the calibrated choice is made."""

    is_split: bool = False
    groups: int | None = None
    messages: Sequence[str] = ()


def proposal_for(context: Context, change: Change, wish: Wish) -> tuple[Adviser, Plan]:
    count = len(wish.messages) or wish.groups
    if wish.messages and wish.groups not in (None, count):
        raise UntangleError("-m makes one commit for each message; drop --groups")
    if not all(message.strip() for message in wish.messages):
        raise UntangleError("a message after -m is empty; write one or drop it")
    if len(wish.messages) > 1 and change.files:
        return _for_messages(context, change, wish.messages)
    usual = Adviser(context, change, layering_of(change, context, without=SORTS * (count == 1)))
    adviser, parts = usual, usual.parts_for(count) if count else usual.best_parts
    wanted = count or 2 * wish.is_split
    for other in _ever_finer(usual) if usual.commits_in(parts) < wanted else ():
        found = other.parts_for(count) if count else _split_by(other)
        if len(found) > len(parts):
            adviser, parts = other, found
        if adviser.commits_in(parts) >= wanted:
            break
    if wish.is_split and not count and _may_hide_a_tangle(adviser):
        parts = adviser.around(adviser.proposer.split_parts)
    plan = adviser.plan(parts, wish.messages)
    return adviser, plan._replace(
        tangled=usual.is_tangled,
        probability=usual.proposer.analysis.probability,
        is_forced=adviser.commits_in(parts) > 1 == usual.commits_in(usual.best_parts),
    )


def _may_hide_a_tangle(adviser: Adviser) -> bool:
    """Lifting a small layer off a large rest is seldom the split that was asked for."""
    odds = adviser.proposer.analysis.probability
    if odds <= _DOUBTFUL or size_of(adviser.layering.rest) <= _MOSTLY * size_of(adviser.change):
        return False
    # If the odds halve without the layer, then it was the tangle.
    return not adviser.layers or 2 * odds > adviser.context.analyse(adviser.whole).probability


def _ever_finer(usual: Adviser) -> Iterator[Adviser]:
    context, change = usual.context, usual.whole
    for bars in (ASKED, ANY):
        layering = layering_of(change, context, bars)
        yield (asked := usual if layering == usual.layering else Adviser(context, change, layering))
    yield asked.finer()
    sorts = {layer.sort for layer in usual.layering.before}
    if sorts and sorts <= _DIVISIBLE and not usual.layering.rest.files:
        yield usual.without(None)


def _split_by(adviser: Adviser) -> Parts:
    parts = adviser.around(adviser.proposer.best_parts)
    return parts if adviser.commits_in(parts) > 1 else adviser.around(adviser.proposer.split_parts)


def _for_messages(
    context: Context, change: Change, messages: Sequence[str]
) -> tuple[Adviser, Plan]:
    from utango_hook.propose.by_messages import placed_under  # Late: it loads numpy.

    layering = layering_of(change, context, ANY)
    claimed = {
        own.sort
        for own in layering.numbered.values()
        if claim(own.sort, own.subject, messages) is not None
    }
    described = (
        layering_of(change, context, ANY, set(SORTS) - claimed)
        if claimed != {own.sort for own in layering.numbered.values()}
        else layering
    )

    def advisers() -> Iterator[Adviser]:
        yield (first := Adviser(context, change, described))
        yield first.finer()
        yield Adviser(context, change, layering)

    for adviser in advisers():
        if placed := placed_under(adviser, messages):
            parts = [*(part for part, _ in placed), *adviser.left_out]
            return adviser, adviser.plan(parts, [message for _, message in placed])
    raise UntangleError(
        f"this change does not divide into {len(messages)} commits that can stand alone; give "
        "fewer messages, or move single lines on the screen or in a plan"
    )
