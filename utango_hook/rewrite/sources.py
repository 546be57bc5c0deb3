"""Where a change comes from. A source knows whether it is still current, and how to finish."""

from abc import ABC, abstractmethod
from hashlib import sha256

from utango_hook.change.diff import Change
from utango_hook.change.reading import read_between, read_staged
from utango_hook.errors import UntangleError
from utango_hook.git.commits import Commit, read_commits
from utango_hook.git.head import current_branch, read_state, require_unlocked
from utango_hook.git.hooks import Hooks
from utango_hook.git.messages import read_prepared, set_prepared
from utango_hook.git.ranges import read_range
from utango_hook.git.refs import Move, require_unpublished
from utango_hook.git.repo import Repo
from utango_hook.git.trees import staged_tree
from utango_hook.plan.groups import Plan
from utango_hook.rewrite.plan_trees import build_trees
from utango_hook.rewrite.replaced_commits import Replaced, origins, with_messages
from utango_hook.rewrite.split_record import move_undoably

_TOO_LATE = "after the plan was made, so nothing was done; run it again"


class Source(ABC):
    """`head` and `branch` are as they were when the change was read."""

    change: Change
    base: str | None
    name: str | None = None  # What `--commit` takes.
    tip: str | None = None  # The commit that holds the whole change, if there is one.
    stays: str | None = None  # How a group that is not committed is left, if it can be.
    nothing: str  # What to say of an empty change.

    def __init__(self, repo: Repo) -> None:
        state = read_state(repo)
        state.require_idle()
        self.repo, self.head, self.branch = repo, state.head, current_branch(repo)

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.change, self.base, self.name)

    def checked_trees(self, plan: Plan) -> list[str]:
        """The tree after each group, the uncommitted ones last."""
        if not self.stays and len(plan.committed) < len(plan.groups):
            raise UntangleError(
                "every group of an existing commit must be committed; drop `commit: false`"
            )
        parts = [group.lines for group in plan.in_effect_order()]
        trees = build_trees(self.repo, self.base, self.change, parts)
        self.require_current(trees[-1])
        return trees

    def require_current(self, last_tree: str, culprit: str = "something") -> None:
        require_unlocked(self.repo)
        state = read_state(self.repo)
        state.require_idle()
        if (state.head, current_branch(self.repo)) != (self.head, self.branch):
            raise UntangleError(f"HEAD moved {_TOO_LATE}")
        self._require_content(last_tree, culprit)

    @abstractmethod
    def _require_content(self, last_tree: str, culprit: str) -> None: ...

    def replaced(self, force: bool) -> Replaced:
        """The commits that committing this source rewrites; a refusal if it must not."""
        return Replaced()

    def with_own_messages(self, plan: Plan) -> Plan:
        return plan

    def is_unchanged_by(self, plan: Plan) -> bool:
        return False

    def run_pre_commit(self, hooks: Hooks, author: Repo, last_tree: str) -> None:
        hooks.require(author, "pre-commit")
        self.require_current(last_tree, "your pre-commit hook")

    def finish(self, moves: list[Move], made: list[str]) -> None:
        """Make the new commits the branch's, in a way that `undo` takes back."""
        move_undoably(self.repo, moves, made[0], read_prepared(self.repo))
        set_prepared(self.repo, {})


class Index(Source):
    """What is staged."""

    stays = "staged"
    nothing = "Nothing is staged. Stage a change with `git add`, or use --commit HEAD."

    def __init__(self, repo: Repo) -> None:
        super().__init__(repo)
        if repo.text("rev-parse", "--is-inside-work-tree") != "true":
            raise UntangleError("there is no working tree here, so nothing is staged; use --commit")
        self.base, self.change = self.head, read_staged(repo, self.head)

    def _require_content(self, last_tree: str, culprit: str) -> None:
        if last_tree != staged_tree(self.repo):
            raise UntangleError(f"{culprit} changed what is staged {_TOO_LATE}")


class Commits(Source):
    """One commit, or a range that is squashed and regrouped."""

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

    def with_own_messages(self, plan: Plan) -> Plan:
        messages = [commit.message for commit in self._commits]
        made_by = origins(self.repo, self.change, self._commits)
        return plan._replace(groups=with_messages(plan.groups, self.change, messages, made_by))

    def is_unchanged_by(self, plan: Plan) -> bool:
        old, new = ([item.message.strip() for item in own] for own in (self._commits, plan.groups))
        return len(new) == 1 and old == new

    def run_pre_commit(self, hooks: Hooks, author: Repo, last_tree: str) -> None:
        """As in a rebase, it does not run: it would judge the index and not these commits."""

    def finish(self, moves: list[Move], made: list[str]) -> None:
        move_undoably(self.repo, moves, made[0], {})


def fingerprint(change: Change, base: str | None, name: str | None = None) -> str:
    entries = [[entry and tuple(entry) for entry in file[:2]] for file in change.files]
    return sha256(ascii((base, name, entries)).encode()).hexdigest()[:32]


def _first_merge(commits: list[Commit]) -> str | None:
    return next((commit.oid[:10] for commit in commits if len(commit.parents) > 1), None)
