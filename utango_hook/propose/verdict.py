"""What the hook and the check act on. Imports are late, since most commits pass at a glance."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from utango_hook.background import can_fork, on_another_core
from utango_hook.change.diff import Change
from utango_hook.change.roles import Role, role_of
from utango_hook.git.repo import Repo
from utango_hook.model.card import read_card
from utango_hook.model.gate import is_plainly_focused
from utango_hook.settings import Settings

if TYPE_CHECKING:
    from utango_hook.plan.groups import Plan


def warning_on(
    repo: Repo, base: str | None, change: Change, settings: Settings, may_fork: bool = False
) -> Plan | None:
    """The split of a tangled change, and None for any other."""
    is_focused = is_plainly_focused(change, read_card(settings.model), settings.sensitivity)
    if is_focused and not _may_alarm(change):
        return None
    plan = verdict_on(repo, base, change, settings, not is_focused, may_fork)
    return plan if plan.tangled else None


def verdict_on(
    repo: Repo,
    base: str | None,
    change: Change,
    settings: Settings,
    asks_model: bool = True,
    may_fork: bool = False,
) -> Plan:
    """It has groups only if the change is tangled."""
    from utango_hook.plan.groups import Plan
    from utango_hook.propose.context import context_for
    from utango_hook.propose.layering import Layering, layering_of

    context = context_for(repo, base, settings)
    search: Callable[[], Layering] = partial(layering_of, change, context)
    analysis = None
    if asks_model and may_fork and can_fork():
        # Most changes have no layer, so the model starts on the whole while they are looked for.
        search, analysis = on_another_core(search), context.analyse(change)
        analysis.is_alarming(settings.sensitivity)
    layering = search()
    if not (asks_model or layering.alarm):
        return Plan(change, ())
    if layering.numbered or not analysis:
        analysis = context.analyse(layering.rest)
    if layering.alarm or analysis.is_alarming(settings.sensitivity):
        from utango_hook.propose.adviser import Adviser

        adviser = Adviser(context, change, layering, analysis)
        if adviser.is_tangled:
            return adviser.plan(adviser.best_parts)
    return Plan(change, (), False, analysis.probability)


def _may_alarm(change: Change) -> bool:
    """Whether a step or an upgrade could be reason for a warning, judging by the text."""
    roles = {role_of(file.path) for file in change.files}
    if Role.SOURCE not in roles:
        return False
    if roles - {Role.SOURCE, Role.TEST, Role.DOC, Role.CHANGELOG}:
        from utango_hook.propose.bumps import bumps_in

        if bumps_in(change):
            return True
    from utango_hook.mechanical.worth import may_hide_the_rest

    return may_hide_the_rest(change)
