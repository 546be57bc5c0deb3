"""Joining a change with its repository's history and settings, for the model."""

from functools import partial
from typing import TYPE_CHECKING

from utango_hook.background import in_background
from utango_hook.change.diff import Change
from utango_hook.git.log import recent_edits, recent_subjects
from utango_hook.git.repo import Repo
from utango_hook.model.analysis import Analysis
from utango_hook.model.loading import start_loading
from utango_hook.plan.groups import Plan
from utango_hook.settings import Settings

if TYPE_CHECKING:
    from utango_hook.propose.proposer import Proposer


def analyse(repo: Repo, base: str | None, change: Change, settings: Settings) -> Analysis:
    history = in_background(partial(recent_edits, repo, base, change.old_paths))
    ignored = settings.ignored(change)
    # With two hunks the network is nearly always needed. It loads while the graph is built.
    if sum(len(file.hunks) or 1 for n, file in enumerate(change.files) if n not in ignored) > 1:
        start_loading(settings.model)
    return Analysis(change, history, settings.model, ignored)


def proposer_for(
    repo: Repo, base: str | None, analysis: Analysis, settings: Settings
) -> "Proposer":
    # Late: the hook needs it only for the few changes that it warns of.
    from utango_hook.propose.proposer import Proposer
    from utango_hook.propose.subjects.convention import Convention

    return Proposer(analysis, Convention.of(recent_subjects(repo, base)), settings.sensitivity)


def verdict_on(repo: Repo, base: str | None, change: Change, settings: Settings) -> Plan:
    """What the hook and the check act on. It has groups only if the change is tangled."""
    analysis = analyse(repo, base, change, settings)
    if analysis.is_alarming(settings.sensitivity):
        proposer = proposer_for(repo, base, analysis, settings)
        if proposer.is_tangled:
            return proposer.plan()
    return Plan((), False, analysis.probability)
