"""What we remember between runs, in files that no push, clone or `git log` reaches.

A record is a line of JSON and then a pack of the objects that it needs, so `git gc` cannot harm it,
and deleting it lets them go.
"""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

from utango_hook.errors import UntangleError
from utango_hook.files import write_whole
from utango_hook.git.repo import GitError, Repo

VERSION = 2
STAGE = "stage"  # The name of the record of waiting groups.
_KEPT_SECONDS = 14 * 24 * 3600  # As long as git keeps an object that nothing refers to.
_NO_OBJECT = ("000000", "160000")  # The modes of an absent file and of a submodule.

Record = dict[str, Any]


class BusyError(UntangleError):
    pass


def records_folder(repo: Repo) -> Path:
    return Path(repo.git_dir, "untangle", "records")


@contextmanager
def exclusively(repo: Repo) -> Iterator[None]:
    """One run at a time may change a worktree. The lock ends with its process, however it dies."""
    from filelock import FileLock, Timeout  # Late: only a run that changes something waits for it.

    lock = FileLock(records_folder(repo).with_name("lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise BusyError("another git untangle is at work here; let it finish first") from None
    try:
        yield
    finally:
        lock.release()


def record_names(repo: Repo, kind: str) -> list[str]:
    """Oldest first, where a name ends in its time."""
    return sorted(file.name for file in records_folder(repo).glob(f"{kind}*"))


def write_record(repo: Repo, name: str, record: Record, objects: Iterable[str] = ()) -> None:
    listing = "".join(f"{oid}\n" for oid in objects).encode()
    pack = repo.run("pack-objects", "--stdout", "--quiet", "--window=0", stdin=listing)
    _write(repo, name, {"time": time.time_ns(), **record}, pack)


def update_record(repo: Repo, name: str, record: Record) -> None:
    _write(repo, name, {**record, "time": time.time_ns()}, _pack(repo, name))


def read_record(repo: Repo, name: str) -> Record | None:
    try:
        with (records_folder(repo) / name).open("rb") as file:
            record: Record = json.loads(file.readline())
        version = record["version"]
    except FileNotFoundError:
        return None
    except ValueError, KeyError, TypeError:
        raise _damaged(repo, name) from None
    if version != VERSION:
        raise UntangleError(f"{file.name} was written by a later release; upgrade git-untangle")
    return record


def restore_objects(repo: Repo, name: str) -> None:
    try:
        repo.run("unpack-objects", "-q", stdin=_pack(repo, name))
    except GitError as error:
        raise UntangleError(f"{_damaged(repo, name)} ({error})") from None


def delete_record(repo: Repo, name: str) -> None:
    (records_folder(repo) / name).unlink(missing_ok=True)


def is_old(record: Record) -> bool:
    return bool(time.time() - record["time"] / 1e9 > _KEPT_SECONDS)


def objects_between(repo: Repo, trees: list[str]) -> set[str]:
    """All that it takes to compare each tree with the next."""
    found = set(trees)
    pairs = "".join(f"{old} {new}\n" for old, new in pairwise(trees)).encode()
    for row in repo.run("diff-tree", "--stdin", "-r", "-t", "--no-renames", stdin=pairs).split(
        b"\n"
    ):
        if row.startswith(b":"):
            fields = row[1:].partition(b"\t")[0].decode().split()
            found.update(oid for mode, oid in zip(fields, fields[2:4]) if mode not in _NO_OBJECT)
    return found


def _write(repo: Repo, name: str, record: Record, pack: bytes) -> None:
    header = json.dumps({**record, "version": VERSION}).encode()
    write_whole(records_folder(repo) / name, header + b"\n" + pack)


def _pack(repo: Repo, name: str) -> bytes:
    return (records_folder(repo) / name).read_bytes().partition(b"\n")[2]


def _damaged(repo: Repo, name: str) -> UntangleError:
    return UntangleError(f"{records_folder(repo) / name} is damaged; delete that file")
