"""What is to be split: the staged change, a commit, or a range of commits."""

from hashlib import sha256
from typing import NamedTuple

from utango_hook.change import Change
from utango_hook.errors import UntangleError
from utango_hook.git.changes import read_between, read_staged
from utango_hook.git.commits import Commit, read_commits
from utango_hook.git.repo import Repo
from utango_hook.git.state import current_branch, read_state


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
    require_parent(repo, commits[0])
    return Target(read_between(repo, base, commits[-1].oid), base, state.head, branch, commits)


def resolve_commit(repo: Repo, revision: str) -> str:
    # In two steps, since `:/text` would take the suffix for part of its text.
    found = repo.resolve(revision)
    if not found or not (commit := repo.resolve(found + "^{commit}")):
        raise UntangleError(
            f"`{revision}` is not a commit here; check its name, or fetch it in a shallow clone"
        )
    return commit


def require_parent(repo: Repo, commit: Commit) -> None:
    """At a shallow clone's edge, a commit looks as if it had added every file."""
    if not commit.parents and b"\nparent " in repo.objects([commit.oid])[0].partition(b"\n\n")[0]:
        raise UntangleError(
            f"this shallow clone lacks the parent of {commit.oid[:10]}; run `git fetch --unshallow`"
            " (in CI, set `fetch-depth: 0` or `GIT_DEPTH: 0`)"
        )


def _chain(repo: Repo, revision: str) -> tuple[Commit, ...]:
    start, dots, end = revision.replace("...", "..").partition("..")
    if dots:
        first, last = (resolve_commit(repo, name or "HEAD") for name in (start, end))
        commits = read_commits(repo, last, "^" + first)
    else:
        commits = read_commits(repo, "-1", resolve_commit(repo, revision))
    if not commits:
        raise UntangleError(
            f"{revision} holds no commits; write the older end first, as main..HEAD"
        )
    if len(commits) > 1 and not commits[0].parents:
        require_parent(repo, commits[0])
        raise UntangleError(f"the ends of {revision} share no history; name two related commits")
    for commit in commits:
        if len(commit.parents) > 1:
            raise UntangleError(
                f"{commit.oid[:10]} is a merge, which cannot be split; choose commits after it"
            )
    return tuple(commits)
