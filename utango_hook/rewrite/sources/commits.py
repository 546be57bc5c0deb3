"""Existing commits as a source."""

from utango_hook.change.diff import FileChange
from utango_hook.change.reading import read_between, read_each
from utango_hook.errors import UntangleError
from utango_hook.git.commits import Commit, read_commits
from utango_hook.git.hooks import Hooks
from utango_hook.git.ranges import read_range
from utango_hook.git.refs import require_unpublished
from utango_hook.git.repo import Repo
from utango_hook.git.scratch import throwaway_objects
from utango_hook.plan.groups import Plan
from utango_hook.plan.json_layers import Document
from utango_hook.rewrite.replaced_commits import Replaced, origins, with_messages
from utango_hook.rewrite.sources.source import Source
from utango_hook.settings import Settings


class Commits(Source):
    """One commit, or a range that is tidied or regrouped."""

    def __init__(self, repo: Repo, revision: str) -> None:
        super().__init__(repo)
        self._commits = commits = read_range(repo, revision).commits
        if not commits:
            raise UntangleError(
                f"{revision} holds no commits; write the older end first, as main..HEAD"
            )
        if merge := _first_merge(commits):
            raise UntangleError(
                f"{merge} is a merge, which cannot be split; choose commits after it"
            )
        self.base, self.tip = commits[0].parent, commits[-1].oid
        self.name = self.tip if len(commits) == 1 else f"{self.base}..{self.tip}"
        self.change = read_between(repo, self.base, self.tip)
        self.nothing = f"{revision} changes nothing."

    @property
    def described(self) -> Document:
        return {"target": self.name}

    @property
    def passing(self) -> dict[str, FileChange]:
        found: dict[str, FileChange] = {}
        for change in read_each(self.repo, self._commits) if len(self._commits) > 1 else ():
            for file in change.files:
                found.setdefault(
                    file.path, FileChange(file.old, file.old, (), file.versions[:1] * 2)
                )
        listed = {path for file in self.change.files for path in (file.old_path, file.path)}
        return {path: file for path, file in found.items() if path not in listed}

    def tidied(self, settings: Settings) -> Plan | None:
        if len(self._commits) < 2:
            return None
        from utango_hook.rewrite.branch.tidying import tidied  # Late: it loads numpy.

        self.store = self._scratch.enter_context(throwaway_objects(self.repo))
        return tidied(self.store, self._commits, settings)

    def _require_content(self, last_tree: str, culprit: str) -> None:
        if last_tree != self._commits[-1].tree:
            raise UntangleError(
                f"the tree of {self.name} cannot be rebuilt exactly; split it by hand"
            )

    def replaced(self, force: bool) -> Replaced:
        tip = self._commits[-1].oid
        if not self.head or not self.repo.is_ancestor(tip, self.head):
            raise UntangleError(
                f"{tip[:10]} is not on the current branch; switch to one that has it"
            )
        later = read_commits(self.repo, self.head, "^" + tip)
        if merge := _first_merge(later):
            raise UntangleError(
                f"the merge {merge} comes after {tip[:10]} and cannot be replayed; "
                "split the commit on its own branch and merge again"
            )
        if not force:
            require_unpublished(self.repo, self._commits[0].oid, self.branch)
        return Replaced(self._commits, later)

    def with_own_messages(self, plan: Plan, is_worded: bool) -> Plan:
        if is_worded:
            return plan
        messages = [commit.message for commit in self._commits]
        made_by = origins(self.repo, self.change, self._commits)
        worded = with_messages(plan.on(self.change).groups, self.change, messages, made_by)
        groups = (new._replace(lines=old.lines) for old, new in zip(plan.groups, worded))
        return plan._replace(groups=tuple(groups))

    def is_unchanged_by(self, plan: Plan) -> bool:
        """A commit that changes nothing is in no plan, and so no reason to rewrite the others."""
        before = [self.repo.tree_of(self.base), *(own.tree for own in self._commits)]
        old = [own for own, tree in zip(self._commits, before) if own.tree != tree]
        is_worded_alike = len(old) == len(plan.groups) and all(
            group.message.strip().startswith(own.message.strip())
            if len(old) < len(self._commits)
            else group.message.strip() == own.message.strip()
            for own, group in zip(old, plan.groups)
        )
        return is_worded_alike and self.trees(plan) == [own.tree for own in old]

    def run_pre_commit(self, hooks: Hooks, author: Repo, last_tree: str) -> None:
        """As in a rebase, it does not run: it would judge the index and not these commits."""


def _first_merge(commits: list[Commit]) -> str | None:
    return next((commit.oid[:10] for commit in commits if len(commit.parents) > 1), None)
