"""Running git's diffs, and parsing them."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from utango_hook.errors import UntangleError
from utango_hook.git.objects import Entry, Hunk, Pair
from utango_hook.git.repo import GitError, Repo

MAX_FILE_BYTES = 2 * 1024 * 1024

Hunks = dict[tuple[str, str], tuple[Hunk, ...]]

_MAX_PATH_BYTES = 16_000  # Within every platform's limit on a command line.
# Git reports a file over this size as binary without reading it.
_SETTINGS = ("-c", f"core.bigFileThreshold={MAX_FILE_BYTES}")
# Everything that a user's settings could change is spelled out.
_RECORDS = ("-z", "--raw", "--no-abbrev")
_PATCH = (
    *("--patch", "--full-index", "-U0", "--inter-hunk-context=0"),
    *("-M", "-l1000", "--diff-algorithm=myers", "--indent-heuristic", "--no-color"),
    *("--no-ext-diff", "--no-textconv", "--ignore-submodules=none", "--submodule=short"),
)
_DIFF = (*_RECORDS, *_PATCH)
_RECORD = re.compile(rb":(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|([A-Z])\d*)\0([^\0]+)\0")
_HEADER = re.compile(rb"\n(?:index (\w+)\.\.(\w+)|@@ -(\d+),?(\d*) \+(\d+),?(\d*) @@)")


def staged_diff(repo: Repo, base: str | None, most: int) -> bytes:
    """Git is stopped after `most` bytes."""
    command = ("diff-index", "--cached", "--ita-invisible-in-index", *_DIFF)
    with _explaining_absent_contents():
        return repo.beginning(most, *_SETTINGS, *command, base or repo.tree_of(None), "--")


def tree_diff(repo: Repo, base: str | None, tip: str, paths: Collection[str], most: int) -> bytes:
    command = ("diff-tree", "-r", *_DIFF, base or repo.tree_of(None), tip, "--", *paths)
    with _explaining_absent_contents():
        return repo.beginning(most, *_SETTINGS, *command)


def parse_diff(output: bytes) -> list[tuple[Pair, tuple[Hunk, ...]]]:
    files, patch_start = _parse_records(output)
    hunks = _parse_hunks(output, patch_start)
    return [(file, hunks.get(file.blobs, ())) for file in files]


def records_of_commits(repo: Repo, pairs: list[tuple[str, str]]) -> Iterator[list[Pair]]:
    """For each (commit, parent), the files without their hunks."""
    command = ("diff-tree", "--stdin", "--always", "-r", *_RECORDS, "-M", "-l400")
    output, position = _run(repo, *command, stdin=_listed(pairs)), 0
    for _ in pairs:
        files, position = _parse_records(output, output.index(b"\0", position) + 1)
        yield files


def renames(repo: Repo, old: str, new: str) -> dict[str, str]:
    command = ("diff-tree", "-r", *_RECORDS, "-M", "-l1000", "--diff-filter=R", old, new)
    return {a.path: b.path for a, b in _parse_records(_run(repo, *command))[0] if a and b}


def hunks_of_commits(repo: Repo, pairs: list[tuple[str, str]], paths: Collection[str]) -> Hunks:
    """Without records between the patches: their unquoted paths could pass for headers."""
    command = ("diff-tree", "--stdin", "-r", "--diff-filter=MR", *_PATCH, "--", *pathspec(paths))
    return _parse_hunks(_run(repo, *command, stdin=_listed(pairs)), 0)


def pathspec(paths: Collection[str]) -> Collection[str]:
    """No paths, which is all of them, where they would not fit on a command line."""
    return paths if sum(map(len, paths)) < _MAX_PATH_BYTES else ()


def unmerged_error(path: str) -> UntangleError:
    return UntangleError(f"{path} is unmerged; resolve the conflict and `git add` it first")


def _listed(pairs: list[tuple[str, str]]) -> bytes:
    return "".join(f"{commit} {parent}\n" for commit, parent in pairs).encode()


def _run(repo: Repo, *command: str, stdin: bytes = b"") -> bytes:
    with _explaining_absent_contents():
        return repo.run(*_SETTINGS, *command, stdin=stdin)


@contextmanager
def _explaining_absent_contents() -> Iterator[None]:
    try:
        yield
    except GitError as error:
        if re.search("promisor|lazy fetch|unable to read", str(error)):
            raise GitError(
                f"{error}; this clone lacks the files' contents: `git show` the commits to fetch "
                "them, or clone without --filter"
            ) from None
        raise


def _parse_records(output: bytes, position: int = 0) -> tuple[list[Pair], int]:
    files = []
    while record := _RECORD.match(output, position):
        old_mode, new_mode, old_oid, new_oid, source, status, path = (
            os.fsdecode(field) for field in record.groups(b"")
        )
        if status == "U":
            raise unmerged_error(path)
        old = Entry(source or path, old_mode, old_oid) if int(old_mode) else None
        files.append(Pair(old, Entry(path, new_mode, new_oid) if int(new_mode) else None))
        position = record.end()
    return files, position


def _parse_hunks(output: bytes, start: int) -> Hunks:
    """Hunks by the blobs they compare, which spares parsing quoted paths."""
    found: dict[tuple[str, str], list[Hunk]] = {}
    hunks: list[Hunk] = []
    for header in _HEADER.finditer(output, start):
        if header[1]:
            old, new = (oid.decode() if oid.strip(b"0") else "" for oid in header.group(1, 2))
            hunks = found[old, new] = []
        else:
            hunks.append(Hunk(_span(header[3], header[4]), _span(header[5], header[6])))
    return {pair: tuple(hunks) for pair, hunks in found.items()}


def _span(start: bytes, length: bytes) -> range:
    return hunk_side(int(start), int(length or 1))


def hunk_side(start: int, count: int) -> range:
    """From a hunk's header, which names the line before a side that is empty."""
    first = start + (not count)
    return range(first, first + count)
