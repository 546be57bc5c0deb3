"""A clone's commits with their files and edits, read in bulk."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

import pygit2
from pygit2.enums import DiffOption

from utango_hook.change.diff import Change, FileChange, split_lines
from utango_hook.git.diffs import MAX_FILE_BYTES, hunk_side, records_of_commits
from utango_hook.git.objects import Hunk, Pair
from utango_hook.git.repo import GitError, Repo

MAX_FILES = 20
_AT_ONCE = 200


class Logged(NamedTuple):
    oid: str
    parent: str
    author: bytes
    time: int
    landed: int
    subject: str
    body: str


class History:
    """Contents are read in this process: a git process for each case would cost more than it."""

    def __init__(self, repo: Repo) -> None:
        self.repo, self._objects = repo, pygit2.Repository(repo.common_dir)
        self._pairs: dict[str, list[Pair]] = {}
        self._blob = lru_cache(1 << 11)(self._read_blob)
        self._hunks = cache(self._read_hunks)

    def commits(self, *revisions: str) -> Iterator[Logged]:
        """Newest first, without merges and roots."""
        listing = ("rev-list", "--date-order", "--min-parents=1", "--max-parents=1")
        for oid in self.repo.text(*listing, *revisions, "--").split():
            commit = self._objects[oid].peel(pygit2.Commit)
            subject, _, body = commit.raw_message.decode(errors="replace").strip().partition("\n")
            parent, author = str(commit.parent_ids[0]), commit.author
            times = author.time, commit.commit_time
            yield Logged(oid, parent, author.raw_email, *times, subject, body)

    def read_files(self, commits: Sequence[Logged]) -> None:
        wanted = iter([(own.oid, own.parent) for own in commits])
        while chunk := list(islice(wanted, _AT_ONCE)):
            with suppress(GitError):  # Finding a rename needed a blob that the clone lacks.
                self._pairs.update(zip(dict(chunk), records_of_commits(self.repo, chunk)))

    def files(self, commit: Logged) -> list[Pair]:
        return self._pairs.get(commit.oid, [])

    def hunks(self, pair: Pair) -> tuple[Hunk, ...]:
        return self._hunks(*pair.blobs)

    def size(self, pair: Pair) -> int:
        """In bytes."""
        return len(self._blob(pair.blobs[1] or pair.blobs[0]))

    def change(self, pairs: Sequence[Pair]) -> Change:
        def with_lines(pair: Pair) -> FileChange:
            old, new = (split_lines(self._blob(oid)) for oid in pair.blobs)
            hunks = self.hunks(pair)
            return FileChange(*pair, hunks, (old, new)) if hunks else FileChange(*pair)

        return Change(tuple(map(with_lines, pairs)))

    def _read_blob(self, oid: str) -> bytes:
        """Empty where the clone lacks it."""
        found = self._objects.get(oid) if oid else None
        return found.read_raw() if found is not None else b""

    def _read_hunks(self, *oids: str) -> tuple[Hunk, ...]:
        old, new = map(self._blob, oids)
        if max(len(old), len(new)) > MAX_FILE_BYTES:
            return ()
        patch = pygit2.Patch.create_from(
            old, new, flag=DiffOption.INDENT_HEURISTIC, context_lines=0
        )
        return tuple(
            Hunk(hunk_side(own.old_start, own.old_lines), hunk_side(own.new_start, own.new_lines))
            for own in patch.hunks
        )
