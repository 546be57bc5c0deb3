"""Moving refs, and what stands on the commits that a rewrite replaces."""

import os
from fnmatch import fnmatchcase
from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.git.repo import Repo

_BRANCHES = "refs/heads/"


class Move(NamedTuple):
    """None is a ref that does not exist."""

    ref: str
    old: str | None
    new: str | None


class Ref(NamedTuple):
    name: str
    commit: str
    is_movable: bool  # A branch that no worktree has checked out.


def short_name(ref: str) -> str:
    return ref.removeprefix(_BRANCHES).replace("refs/tags/", "the tag ", 1)


def move_refs(repo: Repo, reason: str, moves: list[Move]) -> None:
    """All of them take effect, or none."""
    commands = [
        f"update {ref} {new} {old or '0' * len(new)}" if new else f"delete {ref} {old}"
        for ref, old, new in moves
    ]
    script = os.fsencode("".join(f"{command}\n" for command in ("start", *commands, "commit")))
    repo.run("update-ref", "-m", f"untangle: {reason}", "--stdin", stdin=script)


def local_refs(repo: Repo, *selection: str) -> list[Ref]:
    """Branches and tags. `selection` is as for `git for-each-ref`."""
    checked_out = "%(if)%(worktreepath)%(then)used%(else)free%(end)"
    template = f"--format=%(refname) %(objectname) {checked_out} %(symref)"
    rows = repo.text("for-each-ref", template, *selection, _BRANCHES, "refs/tags/").split("\n")
    return [
        Ref(row[0], row[1], row[0].startswith(_BRANCHES) and row[2] == "free")
        for row in (line.split(" ") for line in rows if line)
        if not row[3]
    ]


def pushed_to(repo: Repo, commit: str) -> str | None:
    query = ("for-each-ref", "--count=1", "--format=%(refname:short)", "--contains", commit)
    return repo.text(*query, "refs/remotes") or None


def untracked_remote(repo: Repo, branch: str) -> str | None:
    """The branch's remote, if pushing there leaves no trace here, as in a single-branch clone."""
    if not branch.startswith(_BRANCHES):
        return None
    rows, name = repo.config(r"^(remote|branch)\."), short_name(branch)
    config = dict(rows)
    remotes = [key[len("remote.") : -len(".url")] for key in config if key.endswith(".url")]
    keys = (f"branch.{name}.pushremote", "remote.pushdefault", f"branch.{name}.remote")
    choices = [*filter(None, map(config.get, keys)), "origin", *remotes]
    remote = next((choice for choice in choices if choice in remotes), None)
    fetched = [v.lstrip("+").partition(":")[0] for k, v in rows if k == f"remote.{remote}.fetch"]
    return None if any(fnmatchcase(branch, pattern) for pattern in fetched) else remote


def require_unpublished(repo: Repo, commit: str, branch: str | None) -> None:
    """With a `branch`, a push that this clone could not have noticed counts too."""
    if remote := pushed_to(repo, commit):
        raise UntangleError(
            f"{commit[:10]} is already pushed to {remote}; add --force to rewrite it all the same"
        )
    if branch and (remote := untracked_remote(repo, branch)):
        raise UntangleError(
            f"{commit[:10]} may be already pushed: this clone does not track {short_name(branch)} "
            f"on {remote}; add --force to rewrite it all the same"
        )


def new_branch_names(repo: Repo, prefix: str | None, count: int) -> list[str]:
    """`topic` gives `topic-1`, `topic-2` and so on, and `topic/` gives `topic/1`."""
    if prefix is None:
        return []
    names = [f"{prefix}{'-' * prefix[-1:].isalnum()}{number}" for number in range(1, count + 1)]
    if prefix.startswith("-") or repo.ask("check-ref-format", _BRANCHES + names[0]) is None:
        raise UntangleError(
            f"`{names[0]}` cannot be a branch's name; give --branches another prefix"
        )
    for other in (
        short_name(ref.name) for ref in local_refs(repo) if ref.name.startswith(_BRANCHES)
    ):
        if any(
            f"{a}/".startswith(f"{b}/") for name in names for a, b in ((name, other), (other, name))
        ):
            raise UntangleError(
                f"the branch {other} exists already; give --branches another prefix"
            )
    return names
