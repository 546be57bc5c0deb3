"""What the index holds after a split that commits, or unstages, only a part of it."""

from collections import Counter
from typing import NamedTuple

from utango_hook.change.alignment import hunks_between, matches
from utango_hook.change.diff import NEW, OLD, Change, FileChange, Line, split_lines
from utango_hook.change.layers import text_with
from utango_hook.errors import UntangleError
from utango_hook.git.objects import Entry
from utango_hook.git.repo import Repo
from utango_hook.git.scratch import throwaway_objects
from utango_hook.git.trees import REMOVED, differences, entries_in, with_entries, write_blobs
from utango_hook.git.working_files import working_tree


class Trees(NamedTuple):
    """`kept` is `working` without the groups that are to leave the index."""

    head: str
    staged: str
    committed: str
    kept: str
    working: str


def index_after(repo: Repo, trees: Trees) -> str:
    """The new commit, plus whatever was staged and is not in it."""
    edited = differences(repo, trees.head, trees.committed)
    unstaged = differences(repo, trees.kept, trees.working)
    paths = sorted({entry.path for entry in (*edited, *unstaged)})
    found = [{e.path: e for e in entries_in(repo, tree, paths)} for tree in trees if paths]
    entries = []
    for path in paths:
        head, index, committed, kept, working = versions = [own.get(path) for own in found]
        if index == head or committed == working:
            entry = committed
        elif index == working:
            entry = kept
        elif committed and index and all(e.mode.startswith("100") for e in versions if e):
            [oid] = write_blobs(repo, [_staged_lines(path, *_lines(repo, versions))])
            entry = committed._replace(oid=oid)
        elif committed == head:
            raise _only_copy(path)
        else:
            entry = committed
        entries.append(entry or Entry(path, REMOVED, "0" * len(trees.head)))
    return with_entries(repo, trees.staged, entries)


def _staged_lines(path: str, *versions: list[bytes]) -> bytes:
    """Of the edits that are left between the commit and the working file, the staged ones."""
    head, index, committed, kept, working = versions
    left = FileChange(None, None, hunks_between(committed, kept), (committed, kept))
    removed = set(range(len(head))) - {old for old, _ in matches(head, index)}
    added = {new for _, new in matches(index, kept)}
    staged = {Line(0, OLD, new + 1) for old, new in matches(head, committed) if old in removed}
    staged |= {Line(0, NEW, number + 1) for number in added}
    if Counter(index) - Counter(head) - Counter(working):
        raise _only_copy(path)
    return b"".join(text_with(Change((left,)), [0], staged) if left.hunks else committed)


def require_other_copy(repo: Repo, before: str, after: str) -> None:
    """What leaves the index has to be in the working files."""
    paths = [entry.path for entry in differences(repo, before, after)]
    with throwaway_objects(repo) as store:
        trees = before, after, working_tree(store)
        found = [{e.path: e for e in entries_in(store, tree, paths)} for tree in trees]
        for path in paths:
            staged, _, working = versions = [own.get(path) for own in found]
            if not staged or (working and working.oid == staged.oid):
                continue
            if any(entry and not entry.mode.startswith("100") for entry in versions):
                raise _only_copy(path)
            was, now, held = map(Counter, _lines(store, versions))
            if (was - now) & (was - held):
                raise _only_copy(path)


def _lines(repo: Repo, entries: list[Entry | None]) -> list[list[bytes]]:
    contents = iter(repo.objects([entry.oid for entry in entries if entry]))
    return [split_lines(next(contents)) if entry else [] for entry in entries]


def _only_copy(path: str) -> UntangleError:
    return UntangleError(
        f"the index holds the only copy of some lines of {path}, so nothing was done; commit "
        "them, or let `git add` replace them first"
    )
