"""Starting a stage, handing out its next group, and taking it back."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.git.commits import read_commits
from utango_hook.git.head import current_branch, read_state, require_unlocked
from utango_hook.git.index import flags_before, flags_of, restage
from utango_hook.git.messages import SQUASH_MSG, MessageRules, read_prepared, set_prepared
from utango_hook.git.refs import short_name
from utango_hook.git.repo import Repo
from utango_hook.git.trees import differences, staged_tree
from utango_hook.plan.groups import Destination, Plan, subject_of
from utango_hook.rewrite.records import (
    STAGE,
    Record,
    delete_record,
    exclusively,
    is_old,
    objects_between,
    read_record,
    restore_objects,
    update_record,
    write_record,
)
from utango_hook.rewrite.sources.source import Source
from utango_hook.rewrite.sources.uncommitted import Index, WorkingFiles
from utango_hook.rewrite.stage.waiting import ClashError, Left, Waiting, identity


class Staged(NamedTuple):
    """`is_again` if the group was staged before, and did not reach a commit whole."""

    number: int
    total: int
    subject: str
    is_last: bool
    is_again: bool
    looks_like_comment: bool


def start_staging(source: Source, plan: Plan) -> Staged:
    if not isinstance(source, Index):
        raise UntangleError("an existing commit cannot be staged in parts; drop --commit")
    with exclusively(repo := source.repo):
        plan = _what_waits(source, plan)
        trees = [repo.tree_of(source.base), *source.checked_trees(plan)][: len(plan.committed) + 1]
        if (earlier := read_record(repo, STAGE)) and _waiting(repo, earlier).left_after(
            trees[-1]
        ).parts:
            raise _blocked("this would replace them")
        messages = [group.message for group in plan.committed]
        for message in messages:
            MessageRules(repo).tidied(message)  # It refuses what cannot be committed.
        record = new_record(repo, trees, messages, source.base, source.branch)
        record["flags"] = flags_of(repo, [e.path for e in differences(repo, trees[0], trees[-1])])
        record["prepared"] = read_prepared(repo)
        if source.index != trees[-1]:
            record["index"] = source.index
            record["flags"] |= flags_before(repo, source.index, trees[-1])
        record["index_only"] = Waiting(repo, record).missing_from_working_files()
        # The record comes first: once the index has changed, it holds the only copy of the rest.
        write_record(repo, STAGE, record, objects_between(repo, [*trees, source.index]))
        return _hand_out(repo, record, 1, source.index, trees[1], len(messages) == 1)


def _what_waits(source: Index, plan: Plan) -> Plan:
    """The plan in which the groups to hand out count as committed. What stays staged is last."""
    base = source.repo.tree_of(source.base)
    if source.pathspec.share_of(source.repo, base, source.index) != source.index:
        raise UntangleError(
            "changes outside those paths are staged, and your `git commit` would take them too; "
            "commit or unstage them first"
        )
    source.index_move(plan, source.checked_trees(plan))  # It refuses to drop an only copy.
    last = Destination.NEW_COMMIT if isinstance(source, WorkingFiles) else Destination.NONE
    groups = [
        group._replace(destination=Destination.NEW_COMMIT) if group.destination <= last else group
        for group in plan.in_effect_order()
    ]
    if not groups[0].is_committed:
        raise UntangleError("every group is left out, so there is nothing to stage; keep one")
    return plan._replace(groups=tuple(groups))


def new_record(
    repo: Repo, trees: list[str], messages: list[str], base: str | None, branch: str
) -> Record:
    """`step` is the furthest group that has been staged, and `staged` the index as we left it."""
    origin = identity(read_commits(repo, "-1", base)[0]) if base else None
    plan = {"trees": trees, "messages": messages, "base": base, "origin": origin, "branch": branch}
    progress: Record = {"step": 0, "staged": None, "offered": None, "skipped": []}
    return {**plan, **progress, "flags": {}, "prepared": {}, "index_only": []}


def continue_staging(repo: Repo) -> tuple[Staged | None, list[str]]:
    """Stage the first group that no commit holds, if one is waiting; and notes for the user."""
    with _resumed(repo) as (record, waiting, index):
        head = repo.tree_of(repo.resolve("HEAD"))
        left, unstaged = waiting.left_after(head), waiting.left_after(index)
        notes = _notes(record, left)
        if not left.parts:
            _end(repo, record, {})
        if not unstaged.parts:
            return None, notes
        _require_same_line_of_work(repo, record)
        group = min(part.edit.group for part in left.parts)
        wanted = waiting.tree_with(left.of(group), head)
        # After `stash pop`, a group's new files are staged already and its edits are not.
        if index != head and (
            index == wanted or waiting.tree_with(unstaged.of(group), index) != wanted
        ):
            raise _blocked("you have to commit what is staged first")
        is_last = len(left.of(group)) == len(left.parts)
        return _hand_out(repo, record, group, index, wanted, is_last), notes


def skip_group(repo: Repo) -> list[str]:
    """Stop waiting for the first group that no commit holds."""
    with _resumed(repo) as (record, waiting, index):
        head = repo.tree_of(repo.resolve("HEAD"))
        if not (left := waiting.left_after(head)).parts:
            return ["No group is waiting."]
        group = min(part.edit.group for part in left.parts)
        if index == record["staged"] and group == record["step"]:
            restage(repo, index, head, record["flags"])
        _withdraw_message(repo, record, {})
        update_record(repo, STAGE, {**record, "skipped": [*record["skipped"], group]})
        if is_last := len(left.of(group)) == len(left.parts):
            delete_record(repo, STAGE)
        return [
            f"Left out {_named(record, group)}. Your files are untouched.",
            f"For now, `{_diff_command(record, group)}` still shows it.",
            "No other group is waiting." if is_last else "For the next group: git untangle stage",
        ]


def undo_staging(repo: Repo) -> list[str]:
    """Stage everything that is still waiting, on top of what is staged now."""
    with _resumed(repo) as (record, waiting, index):
        if "index" in record and (repo.resolve("HEAD"), index) == (
            record["base"],
            record["staged"],
        ):
            restage(repo, index, record["index"], record["flags"])
            _end(repo, record, record["prepared"])
            return ["The index is back as it was. Your files are untouched."]
        left = waiting.left_after(index)
        if left.parts:
            _require_same_line_of_work(repo, record)
            restage(repo, index, waiting.tree_with(left.parts, index), record["flags"])
        _end(repo, record, record["prepared"] if repo.resolve("HEAD") == record["base"] else {})
        return [*_notes(record, left), "Staged the waiting groups again."]


def forget_spent_stage(repo: Repo) -> None:
    """Once commits hold all of it, or long after its last group was handed to the user."""
    if not (record := read_record(repo, STAGE)):
        return
    head = repo.resolve("HEAD")
    if record["step"] == len(record["messages"]) and is_old(record):
        delete_record(repo, STAGE)
    elif head != record["base"] and not any(_waiting(repo, record).left_after(repo.tree_of(head))):
        _end(repo, record, {})


@contextmanager
def _resumed(repo: Repo) -> Iterator[tuple[Record, Waiting, str]]:
    """The record, what is waiting, and the index's tree."""
    with exclusively(repo):
        read_state(repo).require_idle()
        require_unlocked(repo)
        if not (record := read_record(repo, STAGE)):
            raise UntangleError("no group is waiting; start with `git untangle stage`")
        try:
            yield record, _waiting(repo, record), staged_tree(repo)
        except ClashError as clash:
            raise UntangleError(
                f"the waiting groups conflict with later work in {clash.path}, so nothing was "
                f"staged; `{_diff_command(record, clash.group)}` shows group {clash.group}, and "
                "`git untangle stage --skip` leaves out the next group"
            ) from None


def _waiting(repo: Repo, record: Record) -> Waiting:
    restore_objects(repo, STAGE)
    return Waiting(repo, record)


def _hand_out(repo: Repo, record: Record, group: int, old: str, new: str, is_last: bool) -> Staged:
    rules, message = MessageRules(repo), record["messages"][group - 1]
    offered = os.fsdecode(rules.prepared(message))
    progress = {"step": max(group, record["step"]), "staged": new, "offered": offered}
    update_record(repo, STAGE, {**record, **progress, "branch": current_branch(repo)})
    restage(repo, old, new, record["flags"])
    set_prepared(repo, {SQUASH_MSG: offered})
    is_comment = rules.cleanup == "default" and f"\n{rules.comment_mark}" in f"\n{message}"
    total, is_again = len(record["messages"]), group <= record["step"]
    return Staged(group, total, subject_of(message), is_last, is_again, is_comment)


def _end(repo: Repo, record: Record, prepared: dict[str, str]) -> None:
    _withdraw_message(repo, record, prepared)
    delete_record(repo, STAGE)


def _withdraw_message(repo: Repo, record: Record, instead: dict[str, str]) -> None:
    if read_prepared(repo) in ({}, {SQUASH_MSG: record["offered"]}):
        set_prepared(repo, instead)


def _require_same_line_of_work(repo: Repo, record: Record) -> None:
    """A renamed branch, or a new one made from it, is the same work."""
    tip, head = repo.resolve(record["branch"]), repo.resolve("HEAD")
    if tip and not (head and repo.is_ancestor(tip, head)):
        branch = short_name(record["branch"])
        raise UntangleError(
            f"groups of an earlier `git untangle stage` are waiting on {branch}; switch back first"
        )


def _notes(record: Record, left: Left) -> list[str]:
    return [
        f"You changed {_named(record, group)} before committing it, so it counts as done; "
        f"`{_diff_command(record, group)}` shows how it was."
        for group in left.altered
        if group == record["step"]
    ]


def _named(record: Record, group: int) -> str:
    return f"group {group} ({subject_of(record['messages'][group - 1])})"


def _diff_command(record: Record, group: int) -> str:
    return "git diff " + " ".join(tree[:12] for tree in record["trees"][group - 1 : group + 1])


def _blocked(reason: str) -> UntangleError:
    return UntangleError(
        f"groups of an earlier `git untangle stage` are waiting, and {reason}; `git untangle undo` "
        "stages them all, and `git untangle stage --skip` leaves out the next one"
    )
