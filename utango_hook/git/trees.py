"""Building and comparing trees, away from the user's index."""

import os
from collections.abc import Iterable, Iterator, Sequence

from utango_hook.git.diffs import pathspec
from utango_hook.git.objects import Entry
from utango_hook.git.repo import Repo
from utango_hook.git.scratch import empty_index, index_copy, scratch_folder

REMOVED = "000000"  # As an entry's mode.


def edited_trees(repo: Repo, base: str | None, edits: Iterable[list[Entry]]) -> Iterator[str]:
    """The tree after each list of entries."""
    with empty_index(repo) as scratch:
        scratch.run("read-tree", base or "--empty")
        for entries in edits:
            removals_first = sorted(entries, key=lambda entry: entry.mode != REMOVED)
            records = "".join(f"{mode} {oid}\t{path}\0" for path, mode, oid in removals_first)
            scratch.run("update-index", "-z", "--index-info", stdin=os.fsencode(records))
            yield scratch.text("write-tree", "--missing-ok")


def with_entries(repo: Repo, tree: str, entries: list[Entry]) -> str:
    [result] = edited_trees(repo, tree, [entries])
    return result


def staged_tree(repo: Repo) -> str:
    """From a copy, since `write-tree` locks and rewrites the index that it reads."""
    with index_copy(repo) as scratch:
        return scratch.text("write-tree", "--missing-ok")


def differences(repo: Repo, old: str, new: str) -> list[Entry]:
    """The entries that turn one tree into the other."""
    command = ("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", old, new)
    fields = repo.text(*command).split("\0")
    records = zip(map(str.split, fields[::2]), fields[1::2])
    return [Entry(path, mode, oid) for (_, mode, _, oid, _), path in records]


def entries_in(repo: Repo, tree: str, paths: Sequence[str] = ()) -> list[Entry]:
    """At least the files at or under `paths`; all of them if there are none."""
    rows = repo.text("ls-tree", "-r", "-z", tree, "--", *pathspec(paths)).split("\0")[:-1]
    return [Entry(path, *about.split()[::2]) for about, path in (r.split("\t", 1) for r in rows)]


def write_blobs(repo: Repo, contents: list[bytes]) -> list[str]:
    if not contents:
        return []
    with scratch_folder() as folder:
        files = [folder / str(number) for number in range(len(contents))]
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content)
        listing = b"".join(os.fsencode(file) + b"\n" for file in files)
        return repo.text(
            "hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing
        ).split()
