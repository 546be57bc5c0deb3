"""The record by which a split is taken back."""

import time
from contextlib import suppress
from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.git.index import flags_before, restage
from utango_hook.git.refs import Move, move_refs
from utango_hook.git.repo import Repo
from utango_hook.git.trees import staged_tree
from utango_hook.rewrite.records import (
    Record,
    delete_record,
    is_old,
    objects_between,
    read_record,
    record_names,
    update_record,
    write_record,
)

_SPLIT = "split"


class IndexMove(NamedTuple):
    """The index's tree."""

    before: str
    after: str


def move_undoably(
    repo: Repo,
    moves: list[Move],
    first: str | None,
    prepared: dict[str, str],
    index: IndexMove | None,
) -> None:
    """The first move is the current branch's, and `first` the oldest of the new commits."""
    (branch, before, after), *others = moves
    record: Record = {"branch": branch, "before": before, "first": first, "after": after}
    record |= {"others": others, "prepared": prepared}
    if index:
        record |= {"index": index, "flags": flags_before(repo, *index), "is_index_due": True}
    earlier = record_names(repo, _SPLIT)
    # The earlier record stays until the move is made, since a run can be killed in between.
    name = record_split(repo, record)
    moves = [Move("HEAD", before, after), *others] if first else []
    try:
        move_refs(repo, "split", moves)
        try:
            _move_index(repo, name, record)
        except UntangleError:
            back = [Move(branch, after, before), *(Move(r, new, old) for r, old, new in others)]
            move_refs(repo, "undo", back[: len(moves)])
            raise
    except UntangleError:
        delete_record(repo, name)
        raise
    for name in earlier:
        delete_record(repo, name)


def _move_index(repo: Repo, name: str, record: Record) -> None:
    if record.get("is_index_due"):
        before, after = record["index"]
        restage(repo, before, after, {})
        update_record(repo, name, {**record, "is_index_due": False})


def record_split(repo: Repo, record: Record) -> str:
    """With the commits that the split replaced, and what the index held."""
    before, after = record["before"], record["after"]
    objects = objects_between(repo, list(record["index"])) if "index" in record else set()
    if before and not repo.is_ancestor(before, after):
        selection = ("--objects", "--no-object-names", "--missing=allow-any", "^" + after)
        objects.update(repo.text("rev-list", *selection, before).split())
    name = f"{_SPLIT}-{time.time_ns()}"
    write_record(repo, name, record, objects)
    return name


def tidy_splits(repo: Repo) -> None:
    """Finish one that was killed between its two moves, and forget those that are spent.

    That is when git has thrown their result away, or the branch left it behind long ago.
    """
    for name, record in recorded_splits(repo):
        after, head = record["after"], repo.resolve("HEAD")
        if record.get("is_index_due") and after == head:
            with suppress(UntangleError):
                if staged_tree(repo) == record["index"][0]:
                    _move_index(repo, name, record)
        is_left = is_old(record) and after not in (repo.resolve(record["branch"]), head)
        if is_left or (after and not repo.resolve(after + "^{commit}")):
            delete_record(repo, name)


def recorded_splits(repo: Repo) -> list[tuple[str, Record]]:
    found = ((name, read_record(repo, name)) for name in record_names(repo, _SPLIT))
    return [(name, record) for name, record in found if record]
