"""Reading a change from the index and the object store, never from working files."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from utango_hook.change.diff import Change, FileChange, split_lines
from utango_hook.errors import UntangleError
from utango_hook.git.diffs import MAX_FILE_BYTES, parse_diff, staged_diff, tree_diff
from utango_hook.git.objects import Pair
from utango_hook.git.repo import Repo

if TYPE_CHECKING:
    from utango_hook.git.commits import Commit

MAX_CHANGED_LINES = 500_000
MAX_TEXT_BYTES = 512 * 1024 * 1024  # Both versions of all files that have changed lines.

_AT_ONCE = 3
_WAY_OUT = "commit vendored or generated files on their own first"
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def read_staged(repo: Repo, base: str | None) -> Change:
    """What `git commit` would add to `base`; None before the first commit."""
    return _read(repo, staged_diff(repo, base, MAX_TEXT_BYTES))


def read_between(repo: Repo, base: str | None, tip: str, paths: Collection[str] = ()) -> Change:
    return _read(repo, tree_diff(repo, base, tip, paths, MAX_TEXT_BYTES))


def read_each(repo: Repo, commits: Sequence[Commit]) -> list[Change]:
    """Git works on several at once, since it takes longer to start than to answer."""
    from concurrent.futures import ThreadPoolExecutor  # Late: the hook has no use for it.

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(lambda own: read_between(repo, own.parent, own.oid), commits))


def _read(repo: Repo, diff: bytes) -> Change:
    _require_within_limit(len(diff))
    files = [FileChange(*pair, hunks) for pair, hunks in parse_diff(diff)]
    del diff  # It can be as large as the contents that are read next.
    if (size := sum(file.size for file in files)) > MAX_CHANGED_LINES:
        raise UntangleError(
            f"the change has {size:,} lines and the limit is {MAX_CHANGED_LINES:,}; {_WAY_OUT}"
        )
    oids = list(
        {oid for file in files if file.hunks for oid in Pair(file.old, file.new).blobs if oid}
    )
    if len(oids) * MAX_FILE_BYTES > MAX_TEXT_BYTES:
        sizes = repo.run("cat-file", "--batch-check=%(objectsize)", stdin="\n".join(oids).encode())
        _require_within_limit(sum(int(size) for size in sizes.splitlines() if size.isdigit()))
    blobs = {"": b"", **dict(zip(oids, repo.objects(oids), strict=True))}
    return Change(tuple(_with_contents(file, blobs) for file in files))


def _require_within_limit(size: int) -> None:
    if size > MAX_TEXT_BYTES:
        limit = f"{MAX_TEXT_BYTES >> 20} MiB"
        raise UntangleError(f"the changed files hold over {limit} of text; {_WAY_OUT}")


def _with_contents(file: FileChange, blobs: dict[str, bytes]) -> FileChange:
    if not file.hunks:
        return file
    old, new = (blobs[oid] for oid in Pair(file.old, file.new).blobs)
    if any(len(blob) > MAX_FILE_BYTES or blob.startswith(_LFS_POINTER) for blob in (old, new)):
        return file._replace(hunks=())
    return file._replace(versions=(split_lines(old), split_lines(new)))
