"""Making a plan's commits. Nothing that the user can see changes until the one ref move."""

from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.git.commits import Commit, read_commits, with_trailers, write_commit
from utango_hook.git.heritage import credits
from utango_hook.git.hooks import Hooks
from utango_hook.git.records import ref_of, update_refs, write_record
from utango_hook.git.repo import GitError, Repo
from utango_hook.git.state import current_branch, read_state, require_unlocked, require_unpublished
from utango_hook.git.target import Target
from utango_hook.git.trees import build_trees, staged_tree
from utango_hook.plan.groups import Plan


class Options(NamedTuple):
    """`sign` is an option of `git commit-tree`, or None to follow commit.gpgsign."""

    sign: str | None = None
    signoff: bool = False
    no_verify: bool = False
    force: bool = False


def split(repo: Repo, target: Target, plan: Plan, options: Options) -> list[str]:
    """The new commits, without the replayed descendants."""
    groups = [group for group in plan.groups if group.commit]
    if target.commits and len(groups) < len(plan.groups):
        raise UntangleError(
            "every group of an existing commit must be committed; drop `commit: false`"
        )
    descendants = require_rewritable(repo, target, options.force)
    trees = checked_trees(repo, target, plan)
    people = credits(repo, target, [group.lines for group in groups])
    signoff = [_signoff(repo)] if options.signoff else []
    hooks = Hooks(repo)
    with hooks.guarded("pre-commit", "prepare-commit-msg", "commit-msg"):
        if not target.commits and not options.no_verify and hooks.has("pre-commit"):
            hooks.require("pre-commit")
            require_unchanged(repo, target, trees[-1], "your pre-commit hook changed")
        messages = [
            hooks.message(
                with_trailers(repo, _tidy(group.message), [*credit.trailers, *signoff]),
                verify=not options.no_verify,
            )
            for group, credit in zip(groups, people, strict=True)
        ]
    signing = options.sign or _default_signing(repo)
    wanted = [*zip(trees, messages, (credit.author for credit in people))]
    wanted += [(commit.tree, commit.message, commit.author) for commit in descendants]
    made: list[str] = []
    try:
        for tree, message, author in wanted:
            parent = made[-1] if made else target.base
            made.append(write_commit(repo, tree, [parent], message, author, signing))
    except GitError as error:
        raise UntangleError(f"{error}; nothing was committed") from None
    require_unchanged(repo, target, trees[-1])
    _move_branch(repo, target, made[0], made[-1], trees[-1])
    with hooks.guarded("post-commit", "post-rewrite"):
        for _ in made:
            hooks.run("post-commit")
        if target.commits:
            successors = [made[len(groups) - 1]] * len(target.commits) + made[len(groups) :]
            replaced = [commit.oid for commit in (*target.commits, *descendants)]
            hooks.after_rewrite(list(zip(replaced, successors, strict=True)))
    return made[: len(groups)]


def checked_trees(repo: Repo, target: Target, plan: Plan) -> list[str]:
    trees = build_trees(repo, target.base, target.change, [g.lines for g in plan.in_effect_order()])
    require_unchanged(repo, target, trees[-1])
    return trees


def require_unchanged(
    repo: Repo, target: Target, last_tree: str, culprit: str = "something changed"
) -> None:
    require_unlocked(repo)
    state = read_state(repo)
    state.require_idle()
    if (state.head, current_branch(repo)) != (target.head, target.branch):
        raise UntangleError("HEAD moved after the plan was made, so nothing was done; run it again")
    if target.commits and last_tree != target.commits[-1].tree:
        raise UntangleError(
            f"the tree of {target.name} cannot be rebuilt exactly; split it by hand"
        )
    if not target.commits and last_tree != staged_tree(repo):
        raise UntangleError(
            f"{culprit} what is staged after the plan was made, so nothing was done; run it again"
        )


def require_rewritable(repo: Repo, target: Target, force: bool) -> list[Commit]:
    """The commits after the target, which have to be replayed."""
    if not target.commits:
        return []
    tip = target.commits[-1].oid
    if repo.ask("merge-base", "--is-ancestor", tip, target.head or "HEAD") is None:
        raise UntangleError(f"{tip[:10]} is not on the current branch; switch to one that has it")
    descendants = read_commits(repo, target.head or "HEAD", "^" + tip)
    for commit in descendants:
        if len(commit.parents) > 1:
            raise UntangleError(
                f"the merge {commit.oid[:10]} comes after {tip[:10]} and cannot be replayed; "
                "split the commit on its own branch and merge again"
            )
    require_unpublished(repo, target.commits[0].oid, force)
    return descendants


def _move_branch(repo: Repo, target: Target, first: str, tip: str, tree: str) -> None:
    record = {"branch": target.branch, "before": target.head, "first": first, "after": tip}
    oid = write_record(repo, record, tree, [target.head])
    move = f"update HEAD {tip} {target.head or '0' * len(tip)}"
    try:
        update_refs(repo, "split", move, f"update {ref_of(repo, 'split')} {oid}")
    except GitError as error:
        raise UntangleError(f"{error}; nothing was committed") from None


def _tidy(message: str) -> str:
    return message.replace("\r\n", "\n").strip() + "\n"


def _signoff(repo: Repo) -> str:
    return "Signed-off-by: " + repo.text("var", "GIT_COMMITTER_IDENT").rsplit(" ", 2)[0]


def _default_signing(repo: Repo) -> str:
    """`commit-tree` ignores the setting."""
    wanted = repo.text("config", "--type=bool", "--default=false", "commit.gpgsign")
    return "--gpg-sign" if wanted == "true" else "--no-gpg-sign"
