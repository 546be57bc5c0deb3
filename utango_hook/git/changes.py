"""Reading a change from the index and the object store, never from working files."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from utango_hook.change import Change, Entry, FileChange, Hunk, split_lines
from utango_hook.errors import UntangleError
from utango_hook.git.repo import GitError, Repo

MAX_FILE_BYTES = 2 * 1024 * 1024
MAX_CHANGED_LINES = 500_000
MAX_TEXT_BYTES = 512 * 1024 * 1024  # Both versions of all files that have changed lines.

Hunks = dict[tuple[str, str], tuple[Hunk, ...]]

_WAY_OUT = "commit vendored or generated files on their own first"
_MAX_PATH_BYTES = 16_000  # Within every platform's limit on a command line.
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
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


def read_staged(repo: Repo, base: str | None) -> Change:
    """What `git commit` would add to `base`; None before the first commit."""
    tree = base or repo.tree_of(None)
    return _read(repo, "diff-index", "--cached", "--ita-invisible-in-index", *_DIFF, tree, "--")


def read_between(repo: Repo, base: str | None, tip: str, paths: Collection[str] = ()) -> Change:
    return _read(repo, "diff-tree", "-r", *_DIFF, base or repo.tree_of(None), tip, "--", *paths)


def records_of_commits(repo: Repo, pairs: list[tuple[str, str]]) -> Iterator[list[FileChange]]:
    """For each (commit, parent), the files without their hunks."""
    command = ("diff-tree", "--stdin", "--always", "-r", *_RECORDS, "-M", "-l400")
    output, position = _run(repo, *command, stdin=_listed(pairs)), 0
    for _ in pairs:
        files, position = _parse_records(output, output.index(b"\0", position) + 1)
        yield files


def renames(repo: Repo, old: str, new: str) -> dict[str, str]:
    command = ("diff-tree", "-r", *_RECORDS, "-M", "-l1000", "--diff-filter=R", old, new)
    return {file.old_path or "": file.path for file in _parse_records(_run(repo, *command))[0]}


def hunks_of_commits(repo: Repo, pairs: list[tuple[str, str]], paths: Collection[str]) -> Hunks:
    """Without records between the patches: their unquoted paths could pass for headers."""
    command = ("diff-tree", "--stdin", "-r", "--diff-filter=MR", *_PATCH, "--", *pathspec(paths))
    return _parse_hunks(_run(repo, *command, stdin=_listed(pairs)), 0)


def pathspec(paths: Collection[str]) -> Collection[str]:
    """No paths, which is all of them, where they would not fit on a command line."""
    return paths if sum(map(len, paths)) < _MAX_PATH_BYTES else ()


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


def _read(repo: Repo, *command: str) -> Change:
    files = _files_with_hunks(repo, *command)
    if (size := sum(file.size for file in files)) > MAX_CHANGED_LINES:
        raise UntangleError(
            f"the change has {size:,} lines and the limit is {MAX_CHANGED_LINES:,}; {_WAY_OUT}"
        )
    oids = list({oid for file in files if file.hunks for oid in blob_pair(file) if oid})
    if len(oids) * MAX_FILE_BYTES > MAX_TEXT_BYTES:
        sizes = repo.run("cat-file", "--batch-check=%(objectsize)", stdin="\n".join(oids).encode())
        _require_within_limit(sum(int(size) for size in sizes.splitlines() if size.isdigit()))
    blobs = {"": b"", **dict(zip(oids, repo.objects(oids), strict=True))}
    return Change(tuple(_with_contents(file, blobs) for file in files))


def _files_with_hunks(repo: Repo, *command: str) -> list[FileChange]:
    with _explaining_absent_contents():
        output = repo.beginning(MAX_TEXT_BYTES, *_SETTINGS, *command)
    _require_within_limit(len(output))
    files, patch_start = _parse_records(output)
    hunks = _parse_hunks(output, patch_start)
    return [file._replace(hunks=hunks.get(blob_pair(file), ())) for file in files]


def _require_within_limit(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        limit = f"{MAX_TEXT_BYTES >> 20} MiB"
        raise UntangleError(f"the changed files hold over {limit} of text; {_WAY_OUT}")


def _parse_records(output: bytes, position: int = 0) -> tuple[list[FileChange], int]:
    files = []
    while record := _RECORD.match(output, position):
        old_mode, new_mode, old_oid, new_oid, source, status, path = (
            os.fsdecode(field) for field in record.groups(b"")
        )
        if status == "U":
            raise UntangleError(f"{path} is unmerged; resolve the conflict and `git add` it first")
        old = Entry(source or path, old_mode, old_oid) if int(old_mode) else None
        files.append(FileChange(old, Entry(path, new_mode, new_oid) if int(new_mode) else None))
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
    first = int(start) + (length == b"0")
    return range(first, first + int(length or 1))


def blob_pair(file: FileChange) -> tuple[str, str]:
    if any(entry and not entry.mode.startswith("100") for entry in (file.old, file.new)):
        return "", ""  # Symlinks and submodules have no lines.
    return file.old.oid if file.old else "", file.new.oid if file.new else ""


def _with_contents(file: FileChange, blobs: dict[str, bytes]) -> FileChange:
    if not file.hunks:
        return file
    old, new = (blobs[oid] for oid in blob_pair(file))
    if any(len(blob) > MAX_FILE_BYTES or blob.startswith(_LFS_POINTER) for blob in (old, new)):
        return file._replace(hunks=())
    return file._replace(versions=(split_lines(old), split_lines(new)))
