"""From what the user asked for to a source and its plan, and on to the commits."""

from functools import cached_property
from typing import NamedTuple

from utango_hook.forecast.outlook import for_marks
from utango_hook.forecast.ranking import Forecast, touched_by
from utango_hook.git.repo import Repo
from utango_hook.output import complain
from utango_hook.plan.groups import Plan
from utango_hook.plan.json_format import Document, from_document
from utango_hook.propose.proposer import Proposer
from utango_hook.propose.repository import analyse, proposer_for
from utango_hook.rewrite.committing import Done, Options, commit_plan
from utango_hook.rewrite.saved_plan import forget_plan
from utango_hook.rewrite.sources import Commits, Index
from utango_hook.rewrite.verify.passing_plan import verify
from utango_hook.settings import Settings, read_settings
from utango_hook.text import counted


class Request(NamedTuple):
    """`document` is an edited plan."""

    commit: str | None = None
    groups: int | None = None
    document: Document | None = None


class Planning:
    """An edited plan is applied literally, so it needs neither the graph nor the model."""

    def __init__(self, repo: Repo, request: Request) -> None:
        self.repo, self.request = repo, request
        revision = request.commit or (request.document or {}).get("target")
        self.source = Commits(repo, revision) if revision else Index(repo)

    @property
    def has_nothing(self) -> bool:
        return not self.source.change.files and not self.request.document

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.repo)

    @cached_property
    def proposer(self) -> Proposer:
        repo, source, settings = self.repo, self.source, self.settings
        analysis = analyse(repo, source.base, source.change, settings)
        return proposer_for(repo, source.base, analysis, settings)

    def forecasts(self) -> list[Forecast]:
        change = self.source.change
        parts = [touched_by(change, change.lines())]
        return for_marks(self.repo, self.source.tip, parts, self.settings.model)

    def plan(self) -> Plan:
        source, request = self.source, self.request
        if request.document:
            return from_document(request.document, source.change, source.fingerprint)
        plan = self.proposer.plan(request.groups)
        if plan.groups and len(plan.groups) < (request.groups or 0):
            complain(
                f"this change divides into no more than {counted(len(plan.groups), 'group')} that "
                "can stand alone; move single lines on the screen or in a plan"
            )
        return source.with_own_messages(plan) if plan.groups else plan

    def commit(self, plan: Plan, options: Options, test: str | None) -> Done:
        """`test` is a command that every commit has to pass."""
        source = self.source
        if not plan.committed and source.stays:
            return Done([], [f"Every group stays {source.stays}, so nothing was committed."])
        if (
            plan.committed
            and source.is_unchanged_by(plan)
            and not (options.sign or options.signoff)
        ):
            return Done(
                [],
                ["This commit is one concern and was left as it is. --groups 2 splits it anyway."],
            )
        if test:
            source.replaced(options.force)  # Its refusal comes before the long wait.
            verify(source, plan, test)
        done = commit_plan(source, plan, options)
        forget_plan(source)
        return done
