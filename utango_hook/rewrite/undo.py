"""Taking back the last split or stage of this worktree."""

from utango_hook.errors import UntangleError
from utango_hook.git.head import current_branch, read_state
from utango_hook.git.index import restage
from utango_hook.git.messages import read_prepared, set_prepared
from utango_hook.git.refs import Move, local_refs, move_refs, require_unpublished, short_name
from utango_hook.git.repo import Repo
from utango_hook.git.trees import differences, staged_tree, with_entries
from utango_hook.rewrite.records import (
    STAGE,
    Record,
    delete_record,
    exclusively,
    read_record,
    restore_objects,
)
from utango_hook.rewrite.split_record import recorded_splits
from utango_hook.rewrite.stage.staging import undo_staging
from utango_hook.text import shortlist


def undo(repo: Repo, force: bool) -> list[str]:
    """What was done, for the user."""
    state = read_state(repo)
    state.require_idle()
    # A split that begins where HEAD is was killed before its move, or has been taken back.
    splits = [
        split
        for split in recorded_splits(repo)
        if split[1]["before"] != state.head or not split[1]["first"]
    ]
    stage = read_record(repo, STAGE)
    if stage and (not splits or stage["time"] > splits[-1][1]["time"]):
        return undo_staging(repo)
    if not splits:
        return ["Nothing to undo in this worktree."]
    with exclusively(repo):
        return _undo_split(repo, *splits[-1], state.head, force)


def _undo_split(repo: Repo, name: str, record: Record, head: str | None, force: bool) -> list[str]:
    branch, before, after = current_branch(repo), record["before"], record["after"]
    if branch != record["branch"] and repo.resolve(record["branch"]):  # Else it was renamed.
        was = record["branch"]
        where = f"detached at {after[:10]}" if was == "HEAD" else f"on {short_name(was)}"
        raise UntangleError(f"the last split was {where}; switch back to undo it")
    if head != after:
        raise UntangleError(
            f"HEAD has moved since the split, and undoing it would drop that later work; "
            f"the split ended at {str(after)[:10]}"
            + (f" and began at {before[:10]}" if before else "")
        )
    if record["first"] and not force:
        has_upstream = repo.ask("config", f"branch.{short_name(branch)}.merge")
        require_unpublished(repo, record["first"], branch if has_upstream else None)
    restore_objects(repo, name)
    kept = _restore_index(repo, record) if "index" in record else []
    others = [Move(ref, new, old) for ref, old, new in record["others"]]
    free = {ref.name: ref.commit for ref in local_refs(repo) if ref.is_movable}
    back = [move for move in others if free.get(move.ref) == move.old]
    if record["first"]:
        move_refs(repo, "undo", [Move("HEAD" if before else branch, after, before), *back])
    set_prepared(repo, read_prepared(repo) or record["prepared"])
    delete_record(repo, name)
    where = f"at {before[:10]}" if before else "before the first commit"
    rest = (
        "So is the index. Your files are" if "index" in record else "The index and your files are"
    )
    return [
        f"Undid the split: HEAD is back {where}. {rest} untouched.",
        *[f"What you have staged since stays: {shortlist(kept, 5)}."] * bool(kept),
        *(f"{short_name(m.ref)} {'went back too' if m.new else 'is deleted'}." for m in back),
        *(
            f"{short_name(m.ref)} has moved or is checked out, and stays."
            for m in others
            if m not in back
        ),
    ]


def _restore_index(repo: Repo, record: Record) -> list[str]:
    """Gives the paths that were staged anew since the split, and so are left alone."""
    (before, after), now = record["index"], staged_tree(repo)
    newer = {entry.path for entry in differences(repo, after, now)}
    newer &= {entry.path for entry in differences(repo, before, now)}
    back = differences(repo, after, before)
    wanted = with_entries(repo, now, [entry for entry in back if entry.path not in newer])
    restage(repo, now, wanted, record["flags"])
    return [entry.path for entry in back if entry.path in newer]
