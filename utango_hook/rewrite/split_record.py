"""The record by which a split is taken back."""

import time

from utango_hook.errors import UntangleError
from utango_hook.git.refs import Move, move_refs
from utango_hook.git.repo import Repo
from utango_hook.rewrite.records import (
    Record,
    delete_record,
    is_old,
    read_record,
    record_names,
    write_record,
)

_SPLIT = "split"


def move_undoably(repo: Repo, moves: list[Move], first: str, prepared: dict[str, str]) -> None:
    """The first move is the current branch's, and `first` the oldest of the new commits."""
    (branch, before, after), *others = moves
    record = {"branch": branch, "before": before, "first": first, "after": after}
    earlier = record_names(repo, _SPLIT)
    # The earlier record stays until the move is made, since a run can be killed in between.
    name = record_split(repo, {**record, "others": others, "prepared": prepared})
    try:
        move_refs(repo, "split", [Move("HEAD", before, after), *others])
    except UntangleError:
        delete_record(repo, name)
        raise
    for name in earlier:
        delete_record(repo, name)


def record_split(repo: Repo, record: Record) -> str:
    """With the commits that the split replaced."""
    selection = ("--objects", "--no-object-names", "--missing=allow-any", "^" + record["after"])
    is_rewrite = record["before"] and not repo.is_ancestor(record["before"], record["after"])
    replaced = repo.text("rev-list", *selection, record["before"]).split() if is_rewrite else []
    name = f"{_SPLIT}-{time.time_ns()}"
    write_record(repo, name, record, replaced)
    return name


def forget_spent_splits(repo: Repo) -> None:
    """Those whose result git has thrown away, or that the branch left behind long ago."""
    for name, record in recorded_splits(repo):
        is_left = is_old(record) and record["after"] not in map(
            repo.resolve, (record["branch"], "HEAD")
        )
        if is_left or not repo.resolve(record["after"] + "^{commit}"):
            delete_record(repo, name)


def recorded_splits(repo: Repo) -> list[tuple[str, Record]]:
    found = ((name, read_record(repo, name)) for name in record_names(repo, _SPLIT))
    return [(name, record) for name, record in found if record]
