"""Applying a commit's change to another tree, as a rebase would, without any working file."""

import os

from utango_hook.errors import UntangleError
from utango_hook.git.commits import Commit, write_scratch_commit
from utango_hook.git.repo import GitError, Repo


class ConflictError(UntangleError):
    def __init__(self, commit: str, paths: list[str]) -> None:
        self.commit, self.paths = commit, paths


def picked(repo: Repo, commit: Commit, onto: str) -> str:
    """The tree. With the commit's own parent, ours has the merge base that a rebase uses."""
    ours = write_scratch_commit(repo, onto, commit.parents)
    merge = ("merge-tree", "--write-tree", "-z", "--name-only", "--no-messages")
    with repo.start(*merge, "--allow-unrelated-histories", ours, commit.oid) as process:
        output, complaint = process.communicate()
    tree, *conflicts = os.fsdecode(output).split("\0")[:-1] or [""]
    if not tree:
        raise GitError(f"git merge-tree failed: {complaint.decode(errors='replace').strip()}")
    if conflicts or process.returncode:
        raise ConflictError(commit.oid, conflicts)
    return tree
