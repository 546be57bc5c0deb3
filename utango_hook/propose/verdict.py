"""What the hook and the check act on."""

from utango_hook.change.diff import Change
from utango_hook.git.repo import Repo
from utango_hook.model.card import read_card
from utango_hook.model.gate import is_plainly_focused
from utango_hook.plan.groups import Plan
from utango_hook.propose.context import context_for
from utango_hook.propose.layering import layering_of
from utango_hook.settings import Settings


def verdict_on(
    repo: Repo, base: str | None, change: Change, settings: Settings, with_odds: bool = False
) -> Plan:
    """It has groups only if the change is tangled, and a probability only then or `with_odds`."""
    context = context_for(repo, base, settings)
    layering = layering_of(change, context)
    if not (with_odds or layering.alarm) and is_plainly_focused(
        layering.rest, read_card(settings.model), settings.sensitivity
    ):
        return Plan(change, ())
    analysis = context.analyse(layering.rest)
    if layering.alarm or analysis.is_alarming(settings.sensitivity):
        from utango_hook.propose.adviser import Adviser  # Late: few changes get this far.

        adviser = Adviser(context, change, layering, analysis)
        if adviser.is_tangled:
            return adviser.plan(adviser.best_parts)
    return Plan(change, (), False, analysis.probability)
