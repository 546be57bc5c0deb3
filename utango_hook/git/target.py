"""What is to be split: the staged change, a commit, or a range of commits."""

from hashlib import sha256
from typing import NamedTuple

from utango_hook.change import Change
from utango_hook.errors import UntangleError
from utango_hook.git.changes import read_between, read_staged
from utango_hook.git.commits import Commit
from utango_hook.git.ranges import read_range
from utango_hook.git.repo import Repo
from utango_hook.git.state import current_branch, read_state, require_unlocked
from utango_hook.git.trees import build_trees, staged_tree
from utango_hook.plan.groups import Plan


class Target(NamedTuple):
    """`head` and `branch` are as they were when the change was read."""

    change: Change
    base: str | None
    head: str | None
    branch: str
    commits: tuple[Commit, ...] = ()  # None for the staged change.

    @property
    def name(self) -> str | None:
        if not self.commits:
            return None
        tip = self.commits[-1].oid
        return tip if len(self.commits) == 1 else f"{self.base}..{tip}"

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.change, self.base, self.name)


def fingerprint(change: Change, base: str | None, name: str | None = None) -> str:
    entries = [[entry and tuple(entry) for entry in file[:2]] for file in change.files]
    return sha256(ascii((base, name, entries)).encode()).hexdigest()[:32]


def read_target(repo: Repo, revision: str | None) -> Target:
    state, branch = read_state(repo), current_branch(repo)
    state.require_idle()
    if revision is None:
        if repo.text("rev-parse", "--is-inside-work-tree") != "true":
            raise UntangleError("there is no working tree here, so nothing is staged; use --commit")
        return Target(read_staged(repo, state.head), state.head, state.head, branch)
    commits = _chain(repo, revision)
    base = commits[0].parent
    return Target(read_between(repo, base, commits[-1].oid), base, state.head, branch, commits)


def checked_trees(repo: Repo, target: Target, plan: Plan) -> list[str]:
    trees = build_trees(repo, target.base, target.change, [g.lines for g in plan.in_effect_order()])
    require_unchanged(repo, target, trees[-1])
    return trees


def require_unchanged(
    repo: Repo, target: Target, last_tree: str, culprit: str = "something changed"
) -> None:
    require_unlocked(repo)
    state = read_state(repo)
    state.require_idle()
    if (state.head, current_branch(repo)) != (target.head, target.branch):
        raise UntangleError("HEAD moved after the plan was made, so nothing was done; run it again")
    if target.commits and last_tree != target.commits[-1].tree:
        raise UntangleError(
            f"the tree of {target.name} cannot be rebuilt exactly; split it by hand"
        )
    if not target.commits and last_tree != staged_tree(repo):
        raise UntangleError(
            f"{culprit} what is staged after the plan was made, so nothing was done; run it again"
        )


def _chain(repo: Repo, revision: str) -> tuple[Commit, ...]:
    commits = read_range(repo, revision).commits
    if not commits:
        raise UntangleError(
            f"{revision} holds no commits; write the older end first, as main..HEAD"
        )
    for commit in commits:
        if len(commit.parents) > 1:
            raise UntangleError(
                f"{commit.oid[:10]} is a merge, which cannot be split; choose commits after it"
            )
    return tuple(commits)
