"""Taking back the last split or stage of this worktree."""

from utango_hook.errors import UntangleError
from utango_hook.git.records import Record, read_record, ref_of, update_refs
from utango_hook.git.repo import Repo
from utango_hook.git.stage import undo_staging
from utango_hook.git.state import current_branch, read_state, require_unpublished


def undo(repo: Repo, force: bool) -> str:
    """What was done, for the user."""
    state = read_state(repo)
    state.require_idle()
    split, stage = read_record(repo, "split"), read_record(repo, "stage")
    if stage and (not split or stage["time"] > split["time"]):
        if stage["step"] == len(stage["messages"]) and stage["head"] != state.head:
            raise UntangleError(
                "every group of the last stage is in commits of your own; "
                "`git reset --soft` takes those back"
            )
        undo_staging(repo, stage)
        return "Staged the waiting groups again."
    if split:
        return _undo_split(repo, split, state.head, force)
    return "Nothing to undo in this worktree."


def _undo_split(repo: Repo, record: Record, head: str | None, force: bool) -> str:
    branch, before, after = record["branch"], record["before"], record["after"]
    if current_branch(repo) != branch:
        where = f"detached at {after[:10]}" if branch == "HEAD" else f"on {branch}"
        raise UntangleError(f"the last split was {where}; switch back to undo it")
    if head != after:
        raise UntangleError(
            f"HEAD has moved since the split, and undoing it would drop that later work; "
            f"the split ended at {after[:10]}" + (f" and began at {before[:10]}" if before else "")
        )
    require_unpublished(repo, record["first"], force)
    move = f"update HEAD {before} {after}" if before else f"delete {branch} {after}"
    update_refs(repo, "undo", move, f"delete {ref_of(repo, 'split')}")
    where = f"at {before[:10]}" if before else "before the first commit"
    return f"Undid the split: HEAD is back {where}. The index and your files are untouched."
