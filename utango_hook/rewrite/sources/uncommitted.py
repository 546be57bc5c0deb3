"""The index and the working files as sources."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import cached_property
from itertools import islice

from utango_hook.change.diff import Change
from utango_hook.change.reading import read_between, read_staged
from utango_hook.errors import UntangleError
from utango_hook.git.diffs import MAX_FILE_BYTES, unmerged_error
from utango_hook.git.hooks import Hooks
from utango_hook.git.messages import read_prepared, set_prepared
from utango_hook.git.refs import Move
from utango_hook.git.repo import Repo
from utango_hook.git.scratch import index_copy, keep_objects, throwaway_objects
from utango_hook.git.trees import differences, staged_tree, with_entries
from utango_hook.git.working_files import Pathspec, untracked_files, working_tree
from utango_hook.plan.groups import Destination, Plan
from utango_hook.plan.json_layers import Document
from utango_hook.rewrite.records import objects_between
from utango_hook.rewrite.sources.source import TOO_LATE, Source
from utango_hook.rewrite.sources.still_staged import Trees, index_after, require_other_copy
from utango_hook.rewrite.sources.untracked_uses import files_used_by
from utango_hook.rewrite.split_record import IndexMove, move_undoably

_MOST_LISTED = 200


class Files(StrEnum):
    """Which working files take part."""

    TRACKED = "tracked"
    LISTED = "listed"  # Untracked ones too, but left out until they are picked.
    ALL = "all"


class Index(Source):
    """What is staged. `index` is the index's tree, and `tree` the one that the change leads to."""

    stays = "staged"
    nothing = (
        "Nothing is staged. Add -a to split your working files' edits, or --commit HEAD for the "
        "last commit."
    )

    def __init__(self, repo: Repo, pathspec: Pathspec) -> None:
        super().__init__(repo)
        if repo.text("rev-parse", "--is-inside-work-tree") != "true":
            raise UntangleError("there is no working tree here, so nothing is staged; use --commit")
        pathspec.require_known(repo, self.head)
        self.base, self.pathspec = self.head, pathspec
        self.change = self._read()

    def _read(self) -> Change:
        if not self.pathspec.paths:
            return read_staged(self.repo, self.base)
        return read_between(self.store, self.base, self.tree)

    @cached_property
    def index(self) -> str:
        if unmerged := self.repo.naming("", "ls-files", "--unmerged"):
            raise unmerged_error(unmerged[0].partition("\t")[2])
        return staged_tree(self.repo)

    @cached_property
    def tree(self) -> str:
        return self.pathspec.share_of(self.repo, self.repo.tree_of(self.base), self.index)

    @cached_property
    def untracked(self) -> list[str]:
        return untracked_files(self.repo, Pathspec())

    @property
    def described(self) -> Document:
        return dict(self.pathspec._asdict()) if self.pathspec.paths else {}

    def _require_content(self, last_tree: str, culprit: str) -> None:
        if (last_tree, staged_tree(self.repo)) != (self.tree, self.index):
            raise UntangleError(f"{culprit} changed what is staged {TOO_LATE}")

    def untracked_uses(self, plan: Plan) -> list[list[str]]:
        taken = {path for group in plan.committed for path in group.paths(plan.change)}
        left = [path for path in self.untracked if path not in taken]
        return [
            files_used_by(plan.change, group.lines, left, self.repo.root) * group.is_committed
            for group in plan.groups
        ]

    def index_move(self, plan: Plan, trees: list[str]) -> IndexMove | None:
        staying = sum(group.destination <= Destination.NONE for group in plan.groups)
        if staying == len(plan.groups):
            return None
        kept = [self.repo.tree_of(self.base), *trees][staying]
        after = with_entries(self.repo, self.index, differences(self.repo, trees[-1], kept))
        require_other_copy(self.repo, self.index, after)
        return IndexMove(self.index, after)

    @contextmanager
    def shown_to_hooks(self, tree: str) -> Iterator[dict[str, str]]:
        """As under `git commit -a` or `git commit PATH`, that takes an index of their own."""
        if self.tree == self.index:
            yield {}
            return
        with index_copy(self.repo) as scratch:
            scratch.run("read-tree", "--reset", "-i", tree)
            scratch.ask("update-index", "-q", "--refresh")
            yield {"GIT_INDEX_FILE": scratch.index_file}

    def run_pre_commit(self, hooks: Hooks, author: Repo, last_tree: str) -> None:
        shown = staged_tree(author)
        hooks.require(author, "pre-commit")
        if staged_tree(author) != shown:
            raise UntangleError(f"your pre-commit hook changed what is staged {TOO_LATE}")
        self.require_current(last_tree, "your pre-commit hook")

    def finish(self, moves: list[Move], first: str | None, index: IndexMove | None) -> None:
        prepared = read_prepared(self.repo)
        move_undoably(self.repo, moves, first, prepared, index)
        set_prepared(self.repo, {} if first else prepared)


class WorkingFiles(Index):
    """Only what gets committed enters the repository; the rest is read into a scratch store."""

    stays = "in your files"
    nothing = "No tracked file has changed. Add -A for untracked files, or use --commit HEAD."

    def __init__(self, repo: Repo, pathspec: Pathspec, files: Files) -> None:
        self._files = files
        super().__init__(repo, pathspec)

    def _read(self) -> Change:
        repo, is_listed = self.repo, self._files is Files.LISTED
        _ = self.index  # It is taken now, so that a later change to it is noticed.
        self.store = self._scratch.enter_context(throwaway_objects(repo))
        added = [] if self._files is Files.TRACKED else untracked_files(repo, self.pathspec)
        if is_listed:
            added = list(islice(filter(self._is_worth_listing, added), _MOST_LISTED))
            self.left_out = set(added)
        everything = working_tree(self.store, added)
        self.tree = self.pathspec.share_of(self.store, repo.tree_of(self.base), everything)
        return read_between(self.store, self.base, self.tree)

    def _is_worth_listing(self, path: str) -> bool:
        file = os.path.join(self.repo.root, path)
        return os.access(file, os.R_OK) and os.lstat(file).st_size <= MAX_FILE_BYTES

    @property
    def described(self) -> Document:
        return {"files": self._files.value, **super().described}

    def index_move(self, plan: Plan, trees: list[str]) -> IndexMove | None:
        states = [self.repo.tree_of(self.base), *trees]
        committed = states[len(plan.committed)]
        kept = states[sum(group.destination <= Destination.NONE for group in plan.groups)]
        after = index_after(self.store, Trees(states[0], self.index, committed, kept, self.tree))
        keep_objects(self.store, self.repo, objects_between(self.store, [self.index, after]))
        return IndexMove(self.index, after) if after != self.index else None
