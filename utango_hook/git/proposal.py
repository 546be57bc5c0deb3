"""Joining a change with its repository's history and settings, for the model."""

from functools import partial
from typing import TYPE_CHECKING

from utango_hook.background import in_background
from utango_hook.change import Change
from utango_hook.git.history import recent_edits, recent_subjects
from utango_hook.git.repo import Repo
from utango_hook.git.settings import Settings
from utango_hook.model.analysis import Analysis
from utango_hook.model.loading import start_loading

if TYPE_CHECKING:
    from utango_hook.plan.propose import Proposer


def analyse(repo: Repo, base: str | None, change: Change, settings: Settings) -> Analysis:
    history = in_background(partial(recent_edits, repo, base, change))
    ignored = settings.ignored(change)
    # With two hunks the network is nearly always needed. It loads while the graph is built.
    if sum(len(file.hunks) or 1 for n, file in enumerate(change.files) if n not in ignored) > 1:
        start_loading(settings.model)
    return Analysis(change, history, settings.model, ignored)


def proposer_for(
    repo: Repo, base: str | None, analysis: Analysis, settings: Settings
) -> "Proposer":
    """Imported late: the hook needs it only for the few changes that it warns of."""
    subjects = in_background(partial(recent_subjects, repo, base))
    from utango_hook.plan.convention import Convention
    from utango_hook.plan.propose import Proposer

    return Proposer(analysis, Convention.of(subjects()), settings.sensitivity)


def if_tangled(
    repo: Repo, base: str | None, change: Change, settings: Settings
) -> "Proposer | None":
    analysis = analyse(repo, base, change, settings)
    if not analysis.is_alarming(settings.sensitivity):
        return None
    proposer = proposer_for(repo, base, analysis, settings)
    return proposer if proposer.is_tangled else None
