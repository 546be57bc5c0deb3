"""`--verify`: every commit must pass the user's command, or a plan that does is offered."""

import shlex

from utango_hook.cli.launcher import command
from utango_hook.cli.output import warn
from utango_hook.errors import UntangleError
from utango_hook.git.kept import keep_plan
from utango_hook.git.repo import Repo
from utango_hook.git.target import Target, checked_trees
from utango_hook.git.trees import build_trees
from utango_hook.git.verify import Checkout, scratch_checkout
from utango_hook.plan.groups import Group, Plan
from utango_hook.plan.nearest import nearest_passing


def verify(repo: Repo, target: Target, plan: Plan, test: str) -> None:
    groups = [group for group in plan.groups if group.commit]
    trees = checked_trees(repo, target, plan)
    with scratch_checkout(repo, target.base, test) as checkout:
        for number, (group, tree) in enumerate(zip(groups, trees), 1):
            warn(f"Verifying {number} of {len(groups)}: {group.subject}")
            if output := checkout.failure(tree):
                warn(*(f"  | {line.expandtabs()}" for line in output.splitlines()))
                offer = _offer(repo, target, plan, checkout, test)
                raise UntangleError(
                    f"commit {number} ({group.subject}) fails `{test}`, so nothing was "
                    f"committed; {offer}"
                )


def _offer(repo: Repo, target: Target, plan: Plan, checkout: Checkout, test: str) -> str:
    def passes(groups: list[Group]) -> bool:
        taken = frozenset().union(*(group.lines for group in groups))
        try:
            trees = build_trees(
                repo, target.base, target.change, [taken, set(target.change.lines()) - taken]
            )
        except UntangleError:
            return False  # Paths that collide in this order.
        return checkout.failure(trees[0]) is None

    warn("Looking for the nearest plan that passes")
    found = nearest_passing([group for group in plan.groups if group.commit], passes)
    if found is None:
        return "it fails with all the commits applied too, so no order can help"
    warn(*(f"  {number}. {group.subject}" for number, group in enumerate(found, 1)))
    staying = [group for group in plan.groups if not group.commit]
    file = keep_plan(repo, target, plan._replace(groups=(*found, *staying)), "passing")
    options = shlex.join(["--plan", str(file), "--yes", "--verify", test])
    return f"the plan above passes: {command()} {options}"
