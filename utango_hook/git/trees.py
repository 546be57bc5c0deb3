"""Building trees in scratch indexes, away from the user's own."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from utango_hook.change import Change, Entry, Line
from utango_hook.git.commits import write_scratch_commit
from utango_hook.git.repo import GitError, Repo
from utango_hook.plan.contents import check_collisions, steps


def _settings(*pairs: str) -> tuple[str, ...]:
    return tuple(word for pair in pairs for word in ("-c", pair))


# A scratch index fires no hook and leaves no shared index behind.
_QUIET = _settings(f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "core.splitIndex=false")
_DENSE = (*_QUIET, *_settings("core.sparseCheckout=false", "index.sparse=false"))


def build_trees(
    repo: Repo, base: str | None, change: Change, parts: Sequence[Iterable[Line]]
) -> list[str]:
    """The tree after each part."""
    check_collisions(change, parts)
    found = list(steps(change, parts))
    blobs = iter(_write_blobs(repo, [step.content for step in found if step.content is not None]))
    removals, entries = defaultdict(list), defaultdict(list)
    paths = [file.old_path for file in change.files]
    for group, file, entry, content in found:
        old = change.files[file].old
        if old and paths[file] == old.path and not (entry and entry.path == old.path):
            removals[group].append(old._replace(mode="0"))
        if entry:
            entries[group].append(entry if content is None else entry._replace(oid=next(blobs)))
        paths[file] = entry.path if entry else None
    trees = []
    with _scratch_index(repo) as scratch:
        scratch.run(*_DENSE, "read-tree", base or "--empty")
        for group in range(len(parts)):
            _update_index(scratch, removals[group] + entries[group], _DENSE)
            trees.append(scratch.text(*_DENSE, "write-tree", "--missing-ok"))
    return trees


def staged_tree(repo: Repo, with_working_files: bool = False) -> str:
    """From a copy, since `write-tree` locks and rewrites the index that it reads."""
    with _scratch_index(repo) as scratch:
        if os.path.exists(repo.index_file):
            shutil.copy2(repo.index_file, scratch.index_file)
        if with_working_files:
            scratch.run(*_QUIET, "-c", "core.safecrlf=false", "add", "--update")
        return scratch.text(*_QUIET, "write-tree", "--missing-ok")


def differences(repo: Repo, old: str, new: str) -> list[Entry]:
    """The entries that turn one tree into the other; mode 000000 removes."""
    command = ("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", old, new)
    fields = repo.text(*command).split("\0")
    records = zip(map(str.split, fields[::2]), fields[1::2])
    return [Entry(path, mode, oid) for (_, mode, _, oid, _), path in records]


def restage(repo: Repo, old: str, new: str) -> None:
    """Turn the user's index from one tree to another in one write, keeping other entries' flags."""
    _update_index(repo, sorted(differences(repo, old, new), key=lambda entry: entry.mode))


def transplanted(repo: Repo, before: str, after: str, onto: str) -> str | None:
    """The tree `onto` with the change from `before` to `after`; None if they conflict."""
    if onto in (before, after):
        return after
    if before == after:
        return onto
    base = write_scratch_commit(repo, before, [])
    sides = [write_scratch_commit(repo, tree, [base]) for tree in (onto, after)]
    try:
        return repo.text("-c", "merge.directoryRenames=false", "merge-tree", "--write-tree", *sides)
    except GitError:
        return None


@contextmanager
def _scratch_index(repo: Repo) -> Iterator[Repo]:
    with TemporaryDirectory(prefix="git-untangle-") as folder:
        yield repo.using(GIT_INDEX_FILE=os.path.join(folder, "index"))


def _update_index(repo: Repo, entries: list[Entry], settings: Sequence[str] = ()) -> None:
    records = b"".join(os.fsencode(f"{mode} {oid}\t{path}\0") for path, mode, oid in entries)
    repo.run(*settings, "update-index", "-z", "--index-info", stdin=records)


def _write_blobs(repo: Repo, contents: list[bytes]) -> list[str]:
    if not contents:
        return []
    with TemporaryDirectory(prefix="git-untangle-") as folder:
        files = [Path(folder, str(number)) for number in range(len(contents))]
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content)
        listing = b"".join(os.fsencode(file) + b"\n" for file in files)
        return repo.text(
            "hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing
        ).split()
