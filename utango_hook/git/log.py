"""Bounded readings of the history behind a change."""

import os
from collections.abc import Sequence

from utango_hook.git.diffs import pathspec
from utango_hook.git.repo import Repo

RECENT_COMMITS = 200


def recent_edits(repo: Repo, base: str | None, paths: Sequence[str | None]) -> list[set[int]]:
    """For each recent commit, newest first, the positions of the `paths` that it edited."""
    files = {path: index for index, path in enumerate(paths) if path}
    if base is None or len(paths) < 2 or not files:
        return []
    commits = repo.run("rev-list", "--no-merges", f"-{RECENT_COMMITS}", base, "--")
    listing = ("diff-tree", "--stdin", "--always", "-r", "-z", "--name-only", "--no-renames")
    # A treeless clone ends the listing early; what came before still counts.
    with repo.start(*listing, "--", *pathspec(files)) as process:
        output, _ = process.communicate(commits)
    oids = set(commits.split())
    edits: list[set[int]] = []
    for field in output.split(b"\0"):
        if field in oids:
            edits.append(set())
        elif (index := files.get(os.fsdecode(field))) is not None:
            edits[-1].add(index)
    return edits


def recent_subjects(repo: Repo, base: str | None) -> list[str]:
    if base is None:
        return []
    listing = ("rev-list", "--no-merges", "-50", "--no-commit-header", "--encoding=UTF-8")
    return repo.run(*listing, "--format=%s", base, "--").decode(errors="replace").split("\n")[:-1]
