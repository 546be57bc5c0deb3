"""Reading a commit or a range that the user names."""

from collections.abc import Sequence
from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.git.commits import Commit, read_commits
from utango_hook.git.repo import Repo

_MAIN_NAMES = ("main", "master", "trunk")
FETCH = (
    "fetch the history first (`git fetch --unshallow`; in CI, `fetch-depth: 0` or `GIT_DEPTH: 0`)"
)


class Range(NamedTuple):
    """`base` is what the commits, oldest first, were added to; None before the first commit."""

    base: str | None
    tip: str
    commits: list[Commit]


def read_range(repo: Repo, text: str) -> Range:
    """`A..B`, from their merge base, or one commit."""
    start, dots, end = text.replace("...", "..").partition("..")
    if dots:
        return range_between(repo, [start or "HEAD"], end or "HEAD")
    return newest_commits(repo, start, 1)


def range_between(repo: Repo, starts: Sequence[str], end: str) -> Range:
    """The commits of `end` that none of the `starts` has."""
    tip, *excluded = (resolve_commit(repo, name) for name in (end, *starts))
    if not (base := repo.ask("merge-base", tip, *excluded)):
        raise UntangleError(f"{starts[0]} and {end} share no history here; check them, or {FETCH}")
    return Range(base, tip, _whole(repo, read_commits(repo, tip, "--not", *excluded)))


def newest_commits(repo: Repo, end: str, most: int) -> Range:
    tip = resolve_commit(repo, end)
    commits = _whole(repo, read_commits(repo, f"-{most}", tip))
    return Range(commits[0].parent, tip, commits)


def resolve_commit(repo: Repo, revision: str) -> str:
    # In two steps, since `:/text` would take the suffix for part of its text.
    found = repo.resolve(revision)
    if not found or not (commit := repo.resolve(found + "^{commit}")):
        raise UntangleError(f"`{revision}` is not a commit here; check its name, or {FETCH}")
    return commit


def _whole(repo: Repo, commits: list[Commit]) -> list[Commit]:
    """At a shallow clone's edge, a commit looks as if it had added every file."""
    roots = [commit.oid for commit in commits if not commit.parents]
    for oid, content in zip(roots, repo.objects(roots), strict=True):
        if b"\nparent " in content.partition(b"\n\n")[0]:
            raise UntangleError(f"this shallow clone lacks the parent of {oid[:10]}; {FETCH}")
    return commits


def main_names(repo: Repo) -> list[str]:
    return [*_MAIN_NAMES, *(name for _, name in repo.config(r"^init\.defaultbranch$"))]


def remote_mainline(repo: Repo) -> str | None:
    default = repo.ask("symbolic-ref", "-q", "--short", "refs/remotes/origin/HEAD")
    names = [*filter(None, [default]), *(f"origin/{name}" for name in main_names(repo))]
    return next(filter(repo.resolve, names), None)
