"""What `git rebase --autosquash` would make of a branch and its new fix-ups."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.git.commits import Commit, Person, write_scratch_commit
from utango_hook.git.replay import ConflictError, picked
from utango_hook.git.repo import Repo
from utango_hook.git.trees import differences
from utango_hook.plan.groups import Group, Plan
from utango_hook.propose.earlier.history import families
from utango_hook.text import shortlist


class Folded(NamedTuple):
    """A commit, those that are folded into it, and the tree that they leave."""

    commit: Commit
    absorbed: list[Commit]
    tree: str


def scratch_commits(repo: Repo, parent: str | None, trees: Sequence[str]) -> list[Commit]:
    commits = []
    for tree in trees:
        oid = write_scratch_commit(repo, tree, [parent])
        commits.append(Commit(oid, tree, [parent] if parent else [], Person("", "", ""), ""))
        parent = oid
    return commits


def is_scratch(commit: Commit) -> bool:
    return not commit.author.date


def fold(repo: Repo, commits: Sequence[Commit], heads: Sequence[int]) -> list[Folded]:
    """Each commit of the chain goes into the one at its position in `heads`."""
    base = repo.tree_of(commits[0].parent)
    before = dict(zip((own.oid for own in commits), [base, *(own.tree for own in commits)]))
    tree, result = base, []
    for head in sorted(set(heads)):
        family = [own for own, at in zip(commits, heads, strict=True) if at == head]
        for commit in family:
            tree = commit.tree if tree == before[commit.oid] else picked(repo, commit, tree)
        result.append(Folded(family[0], family[1:], tree))
    if tree != commits[-1].tree:  # Edits that merge cleanly can still cancel or double.
        raise ConflictError(
            commits[-1].oid, [e.path for e in differences(repo, tree, commits[-1].tree)]
        )
    return result


def with_fixups(
    repo: Repo, branch: Sequence[Commit], groups: Sequence[Group], trees: Sequence[str]
) -> list[Folded]:
    """The branch's own `fixup!` commits are folded too, unless that is what conflicts."""
    positions = {own.oid: at for at, own in enumerate(branch)}
    if unknown := [g.target for g in groups if g.target and g.target not in positions]:
        raise UntangleError(f"{unknown[0]} is not one of this branch's commits; correct `fixup`")
    chain = [*branch, *scratch_commits(repo, branch[-1].oid, trees[: len(groups)])]
    heads = families(branch, "fixup! ")

    def folded(own: list[int], place: Callable[[int], int]) -> list[Folded]:
        new = (
            place(positions[g.target]) if g.target else n for n, g in enumerate(groups, len(own))
        )
        return fold(repo, chain, [*own, *new])

    try:
        return folded(heads, heads.__getitem__)
    except ConflictError:
        if not _conflicts(repo, branch, heads):
            raise
    last = {head: at for at, head in enumerate(heads)}
    return folded(list(range(len(branch))), lambda at: last.get(at, at))


def _conflicts(repo: Repo, branch: Sequence[Commit], heads: list[int]) -> bool:
    try:
        fold(repo, branch, heads)
    except ConflictError:
        return True
    return False


def folded_or_refused(
    repo: Repo, branch: Sequence[Commit], plan: Plan, trees: list[str]
) -> list[Folded]:
    try:
        return with_fixups(repo, branch, plan.committed, trees)
    except ConflictError as conflict:
        raise UntangleError(
            f"a fix-up would conflict in {shortlist(conflict.paths, 3)} when it is folded in, so "
            "nothing was done; send those lines to a later commit"
        ) from None
