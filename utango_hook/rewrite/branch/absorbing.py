"""Fix-ups that fold without a conflict."""

from collections.abc import Callable

from utango_hook.change.diff import Change
from utango_hook.git.replay import ConflictError
from utango_hook.git.repo import Repo
from utango_hook.plan.groups import Plan
from utango_hook.propose.earlier.history import History
from utango_hook.propose.earlier.placing import Placing
from utango_hook.rewrite.branch.folding import with_fixups

Trees = Callable[[Plan], list[str]]


def settle(repo: Repo, placing: Placing, history: History, change: Change, trees_of: Trees) -> None:
    """Line history predicts most conflicts. Git's own merge has the last word."""
    positions = {own.oid: at for at, own in enumerate(history.commits)}
    while could_conflict(history, plan := Plan(change, tuple(placing.groups()))):
        try:
            with_fixups(repo, history.commits, plan.committed, trees_of(plan))
            return
        except ConflictError as conflict:
            until = positions.get(conflict.commit, len(positions))
            is_moved = placing.delay(conflict.paths, until) or placing.delay((), len(positions))
            assert is_moved


def could_conflict(history: History, plan: Plan) -> bool:
    """Only where a later commit, or another new one, touches the same file or moves any."""
    positions = {own.oid: at for at, own in enumerate(history.commits)}
    seen: set[str] = set()
    for group in plan.committed:
        files = [plan.change.files[index] for index in {line.file for line in group.lines}]
        paths = {path for file in files for path in (file.old_path, file.path) if path}
        later = history.changes[positions.get(group.target or "", -1) + 1 :] if group.target else ()
        for file in (file for change in later for file in change.files):
            if file.path in paths or (file.old and file.old_path != file.path) or not file.new:
                return True
        if group.target and (group.target not in positions or paths & seen):
            return True
        seen |= paths
    return False
