"""Taking back the last split or stage of this worktree."""

import time

from utango_hook.errors import UntangleError
from utango_hook.git.messages import read_prepared, set_prepared
from utango_hook.git.records import (
    STAGE,
    Record,
    delete_record,
    exclusively,
    is_old,
    read_record,
    record_names,
    restore_objects,
    write_record,
)
from utango_hook.git.refs import Move, move_refs, require_unpublished, short_name
from utango_hook.git.repo import Repo
from utango_hook.git.stage import undo_staging
from utango_hook.git.state import current_branch, read_state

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
    for name, record in _splits(repo):
        is_left = is_old(record) and record["after"] not in map(
            repo.resolve, (record["branch"], "HEAD")
        )
        if is_left or not repo.resolve(record["after"] + "^{commit}"):
            delete_record(repo, name)


def undo(repo: Repo, force: bool) -> list[str]:
    """What was done, for the user."""
    state = read_state(repo)
    state.require_idle()
    # A split that begins where HEAD is was killed before its move, or has been taken back.
    splits = [split for split in _splits(repo) if split[1]["before"] != state.head]
    stage = read_record(repo, STAGE)
    if stage and (not splits or stage["time"] > splits[-1][1]["time"]):
        return undo_staging(repo)
    if not splits:
        return ["Nothing to undo in this worktree."]
    with exclusively(repo):
        return _undo_split(repo, *splits[-1], state.head, force)


def _splits(repo: Repo) -> list[tuple[str, Record]]:
    found = ((name, read_record(repo, name)) for name in record_names(repo, _SPLIT))
    return [(name, record) for name, record in found if record]


def _undo_split(repo: Repo, name: str, record: Record, head: str | None, force: bool) -> list[str]:
    branch, before, after = current_branch(repo), record["before"], record["after"]
    if branch != record["branch"] and repo.resolve(record["branch"]):  # Else it was renamed.
        was = record["branch"]
        where = f"detached at {after[:10]}" if was == "HEAD" else f"on {short_name(was)}"
        raise UntangleError(f"the last split was {where}; switch back to undo it")
    if head != after:
        raise UntangleError(
            f"HEAD has moved since the split, and undoing it would drop that later work; "
            f"the split ended at {after[:10]}" + (f" and began at {before[:10]}" if before else "")
        )
    if not force:
        has_upstream = repo.ask("config", f"branch.{short_name(branch)}.merge")
        require_unpublished(repo, record["first"], branch if has_upstream else None)
    restore_objects(repo, name)
    others = [Move(ref, new, old) for ref, old, new in record["others"]]
    back = [move for move in others if repo.resolve(move.ref) == move.old]
    move_refs(repo, "undo", [Move("HEAD" if before else branch, after, before), *back])
    set_prepared(repo, read_prepared(repo) or record["prepared"])
    delete_record(repo, name)
    where = f"at {before[:10]}" if before else "before the first commit"
    return [
        f"Undid the split: HEAD is back {where}. The index and your files are untouched.",
        *(f"{short_name(move.ref)} went back too." for move in back),
        *(f"{short_name(m.ref)} has moved since, and stays." for m in others if m not in back),
    ]
