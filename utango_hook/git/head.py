"""Where HEAD is, and whether git is in the middle of something."""

import os
from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.git.repo import Repo

_PENDING = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}


class State(NamedTuple):
    head: str | None  # None before the first commit.
    operation: str | None

    def require_idle(self) -> None:
        if name := self.operation:
            raise UntangleError(
                f"a {name} is under way and its commit cannot be split yet; finish it with "
                f"`git {name} --continue` or abort it, then use `git untangle --commit`"
            )


def read_state(repo: Repo) -> State:
    # These are refs and not files under reftable, so git is asked.
    names = "".join(f"{name}\n" for name in ("HEAD", *_PENDING)).encode()
    answers = repo.text("cat-file", "--batch-check=%(objectname)", stdin=names).split("\n")
    head, *pending = (None if answer.endswith(" missing") else answer for answer in answers)
    operation = next((name for name, oid in zip(_PENDING.values(), pending) if oid), None)
    return State(head, _replay(repo) or operation)


def _replay(repo: Repo) -> str | None:
    """A rebase stopped at a conflict; one stopped at `edit` or `break` waits for any commit."""

    def has(name: str) -> bool:
        return os.path.exists(os.path.join(repo.git_dir, name))

    if has("rebase-apply"):
        return "am" if has("rebase-apply/applying") else "rebase"
    return "rebase" if has("rebase-merge/stopped-sha") and not has("rebase-merge/amend") else None


def current_branch(repo: Repo) -> str:
    return repo.ask("symbolic-ref", "-q", "HEAD") or "HEAD"


def require_unlocked(repo: Repo) -> None:
    if os.path.exists(lock := repo.index_file + ".lock"):
        raise UntangleError(
            f"{lock} exists, so another git process is at work; let it finish, or remove the "
            "file if none is running"
        )
