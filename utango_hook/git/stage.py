"""Staging one group at a time, for the user's own `git commit`."""

from pathlib import Path
from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.git.commits import write_scratch_commit
from utango_hook.git.records import Record, read_record, ref_of, write_record
from utango_hook.git.repo import Repo
from utango_hook.git.split import checked_trees
from utango_hook.git.state import current_branch, read_state, require_unlocked
from utango_hook.git.target import Target
from utango_hook.git.trees import restage, staged_tree, transplanted
from utango_hook.plan.groups import Plan


class Staged(NamedTuple):
    number: int
    total: int
    subject: str


def start_staging(repo: Repo, target: Target, plan: Plan) -> Staged:
    """The record's `trees` are the base's and then each group's."""
    if target.commits:
        raise UntangleError("only the staged change can be staged in parts; drop --commit")
    trees = [repo.tree_of(target.base), *checked_trees(repo, target, plan)]
    if _waiting(repo, trees[-1]):
        raise _blocked(repo, "this would replace them")
    keeper = target.base
    for tree in trees[1:]:
        keeper = write_scratch_commit(repo, tree, [keeper])
    messages = [group.message for group in plan.in_effect_order()]
    record = {"trees": trees, "messages": messages, "keeper": keeper, "branch": target.branch}
    return _stage(repo, record, 1, target.head, trees[-1], trees[1])


def continue_staging(repo: Repo) -> Staged | None:
    """Stage the next remembered group; None if there is none."""
    state = read_state(repo)
    state.require_idle()
    if not repo.resolve(ref_of(repo, "stage")):
        return None
    index = staged_tree(repo)
    if not (record := _waiting(repo, index)):
        return None
    require_unlocked(repo)
    if current_branch(repo) != record["branch"]:
        raise _blocked(repo, f"they belong to {record['branch']}; switch back first")
    if index != repo.tree_of(state.head):
        raise _blocked(repo, "commit what is staged first")
    done = _done(repo, record, index)
    before, after = record["trees"][done : done + 2]
    wanted = transplanted(repo, before, after, onto=index)
    if wanted is None:
        raise _conflict(repo)
    return _stage(repo, record, done + 1, state.head, index, wanted)


def undo_staging(repo: Repo, record: Record) -> None:
    """Stage everything that is still waiting, on top of what is staged now."""
    require_unlocked(repo)
    if current_branch(repo) != record["branch"]:
        raise UntangleError(f"the last stage was on {record['branch']}; switch back to undo it")
    index, trees = staged_tree(repo), record["trees"]
    wanted = transplanted(repo, trees[_done(repo, record, index)], trees[-1], onto=index)
    if wanted is None:
        raise _conflict(repo)
    restage(repo, index, wanted)
    file = _message_file(repo)
    if file.exists() and file.read_bytes() == _encoded(record["messages"][record["step"] - 1]):
        file.unlink()
    repo.run("update-ref", "-d", ref_of(repo, "stage"))


def _stage(repo: Repo, record: Record, step: int, head: str | None, old: str, new: str) -> Staged:
    # The record comes first: once the index has changed, it holds the only copy of the rest.
    record = {**record, "step": step, "head": head, "staged": new}
    oid = write_record(repo, record, record["trees"][-1], [record["keeper"]])
    repo.run("update-ref", "--create-reflog", ref_of(repo, "stage"), oid)
    restage(repo, old, new)
    message = record["messages"][step - 1]
    _message_file(repo).write_bytes(_encoded(message))
    return Staged(step, len(record["messages"]), message.strip().partition("\n")[0])


def _waiting(repo: Repo, index: str) -> Record | None:
    """The record, if it has changes that the index lacks."""
    record = read_record(repo, "stage")
    if record is None:
        return None
    trees = record["trees"]
    complete = transplanted(repo, trees[_done(repo, record, index)], trees[-1], onto=index)
    return None if complete == index else record


def _done(repo: Repo, record: Record, index: str) -> int:
    """How many groups are staged or committed. The last one staged may have been unstaged."""
    head = repo.resolve("HEAD")
    was_unstaged = head == record["head"] and index == repo.tree_of(head)
    return int(record["step"]) - was_unstaged


def _blocked(repo: Repo, reason: str) -> UntangleError:
    return UntangleError(
        f"groups of an earlier `git untangle stage` are waiting, and {reason}; `git untangle undo` "
        f"stages them all, and `git update-ref -d {ref_of(repo, 'stage')}` forgets them"
    )


def _conflict(repo: Repo) -> UntangleError:
    ref = ref_of(repo, "stage")
    return UntangleError(
        f"the waiting groups conflict with later work, so nothing was staged; "
        f"`git diff HEAD {ref}` shows them, and `git update-ref -d {ref}` forgets them"
    )


def _message_file(repo: Repo) -> Path:
    """`git commit` starts its message from this file, and then removes it."""
    return Path(repo.git_dir, "SQUASH_MSG")


def _encoded(message: str) -> bytes:
    return (message.strip() + "\n").encode(errors="surrogateescape")
