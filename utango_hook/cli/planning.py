"""From the command line to a target and its plan."""

import sys
from argparse import Namespace
from functools import cached_property
from typing import TYPE_CHECKING

from utango_hook.cli.output import complain, warn
from utango_hook.git.heritage import origins
from utango_hook.git.proposal import analyse, proposer_for
from utango_hook.git.repo import Repo
from utango_hook.git.settings import Settings, read_settings
from utango_hook.git.target import read_target
from utango_hook.git.upkeep import tidy_records
from utango_hook.plan.document import MAX_PLAN_BYTES, from_document, loads
from utango_hook.plan.groups import Plan
from utango_hook.plan.inheritance import with_messages
from utango_hook.text import counted

if TYPE_CHECKING:
    from utango_hook.forecast.ranking import Forecast
    from utango_hook.plan.propose import Proposer


def open_repo(start: str = ".") -> Repo:
    repo = Repo.find(start)
    report_records(repo)
    return repo


def report_records(repo: Repo) -> None:
    for line in tidy_records(repo):
        (warn if line.startswith(" ") else complain)(line)


class Planning:
    """An edited plan is applied literally, so it needs neither the graph nor the model."""

    def __init__(self, repo: Repo, arguments: Namespace) -> None:
        self.repo, self._groups = repo, arguments.groups
        self._document = loads(_read(arguments.plan)) if arguments.plan else None
        self.target = read_target(repo, arguments.commit or (self._document or {}).get("target"))

    @property
    def has_nothing(self) -> bool:
        return not self.target.change.files and not self._document

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.repo)

    @cached_property
    def proposer(self) -> "Proposer":
        repo, target, settings = self.repo, self.target, self.settings
        analysis = analyse(repo, target.base, target.change, settings)
        return proposer_for(repo, target.base, analysis, settings)

    def forecasts(self) -> "list[Forecast]":
        from utango_hook.forecast.ranking import touched_by
        from utango_hook.git.forecasts import for_marks

        change, commits = self.target.change, self.target.commits
        tip = commits[-1].oid if commits else None
        return for_marks(self.repo, tip, [touched_by(change, change.lines())], self.settings.model)

    def plan(self) -> Plan:
        target = self.target
        if self._document:
            return from_document(self._document, target.change, target.fingerprint)
        plan = self.proposer.plan(self._groups)
        if plan.groups and len(plan.groups) < (self._groups or 0):
            complain(
                f"this change divides into no more than {counted(len(plan.groups), 'group')} that "
                "can stand alone; move single lines on the screen or in a plan"
            )
        if not target.commits or not plan.groups:
            return plan
        messages = [commit.message for commit in target.commits]
        groups = with_messages(plan.groups, target.change, messages, origins(self.repo, target))
        return plan._replace(groups=groups)


def _read(name: str) -> bytes:
    if name == "-":
        return sys.stdin.buffer.read(MAX_PLAN_BYTES + 1)
    with open(name, "rb") as file:
        return file.read(MAX_PLAN_BYTES + 1)
