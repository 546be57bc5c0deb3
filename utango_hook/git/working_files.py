"""Reading working files as `git add` would, without touching the index."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.git.repo import GitError, Repo
from utango_hook.git.scratch import index_copy
from utango_hook.git.trees import differences, with_entries


class Pathspec(NamedTuple):
    """What the user typed, and where below the top. Without `paths` it names everything."""

    paths: Sequence[str] = ()
    folder: str = ""

    def listed_by(self, repo: Repo, *command: str) -> list[str]:
        return repo.naming(self.folder if self.paths else "", *command, "--", *self.paths)

    def require_known(self, repo: Repo, head: str | None) -> None:
        known = (
            "--cached",
            "--others",
            "--exclude-standard",
            *[f"--with-tree={head}"] * bool(head),
        )
        try:
            if self.paths:
                self.listed_by(repo, "ls-files", "--error-unmatch", *known)
        except GitError as error:
            cause = str(error).partition(": ")[2].partition(" Did you")[0].partition(": ")[2]
            raise UntangleError(f"{cause}; check the paths after `--`") from None

    def share_of(self, repo: Repo, base: str, tree: str) -> str:
        """The tree `base`, with these paths as `tree` has them."""
        if not self.paths:
            return tree
        listing = ("diff-tree", "-r", "--name-only", "--no-renames", "--ignore-submodules=none")
        named = set(self.listed_by(repo, *listing, base, tree))
        entries = [entry for entry in differences(repo, base, tree) if entry.path in named]
        return with_entries(repo, base, entries)


def untracked_files(repo: Repo, pathspec: Pathspec) -> list[str]:
    """Not those that are ignored, nor other repositories inside this one."""
    found = pathspec.listed_by(repo, "ls-files", "--others", "--exclude-standard", "--full-name")
    return [path for path in found if not path.endswith("/")]


def working_tree(repo: Repo, untracked: Sequence[str] = ()) -> str:
    """The tree that `git add --update` would stage, with those files added too."""
    with index_copy(repo) as scratch:
        scratch.run("add", "--update")
        if untracked:
            listing = os.fsencode("".join(f"{path}\0" for path in untracked))
            scratch.run("update-index", "--add", "--replace", "-z", "--stdin", stdin=listing)
        return scratch.text("write-tree", "--missing-ok")
