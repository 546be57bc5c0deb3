"""A saved copy of unstaged edits, since the user's hooks may hide them and be killed."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from utango_hook.git.commits import write_scratch_commit
from utango_hook.git.records import ref_of
from utango_hook.git.repo import Repo
from utango_hook.git.trees import differences, staged_tree


@contextmanager
def working_files_saved(repo: Repo, statuses: list[int]) -> Iterator[None]:
    """The copy is dropped only if every hook, by the `statuses` they leave, ran to its end.

    `git stash create` would do, but it fails on intent-to-add entries and before the first commit.
    """
    staged, working = staged_tree(repo), staged_tree(repo, with_working_files=True)
    if staged == working:
        yield
        return
    index = write_scratch_commit(repo, staged, [], "Staged before git untangle ran hooks\n")
    copy = write_scratch_commit(repo, working, [index], "Saved before git untangle ran hooks\n")
    ref = ref_of(repo, f"saved/{copy[:10]}")
    repo.run("update-ref", ref, copy)
    try:
        yield
    finally:
        if statuses and set(statuses) <= {0, 1}:
            repo.run("update-ref", "-d", ref)


def rescue_notices(repo: Repo) -> Iterator[tuple[str, str]]:
    """Each copy that an interrupted run left and that is still needed, with its restore command."""
    for ref in repo.text("for-each-ref", "--format=%(refname)", ref_of(repo, "saved")).split():
        edited = {entry.path: entry for entry in differences(repo, ref + "^", ref)}
        now = staged_tree(repo, with_working_files=True)
        lost = [
            entry.path
            for entry in differences(repo, now, ref)
            if entry.path in edited and entry.mode != "160000"
        ]
        if not lost:
            repo.run("update-ref", "-d", ref)
            continue
        paths = (f":(top,literal){path}" for path in lost)
        yield ref, shlex.join(["git", "restore", f"--source={ref}", "--worktree", "--", *paths])
