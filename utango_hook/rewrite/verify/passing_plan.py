"""`--verify`: every commit must pass the user's command, or a plan that does is offered."""

import shlex
from collections.abc import Callable, Iterator, Sequence

from utango_hook.errors import UntangleError
from utango_hook.launcher import command
from utango_hook.output import warn
from utango_hook.plan.groups import Destination, Group, Plan, merged
from utango_hook.rewrite.branch.folding import Folded, is_scratch
from utango_hook.rewrite.saved_plan import keep_plan
from utango_hook.rewrite.sources.source import Source
from utango_hook.rewrite.verify.checkout import Checkout, scratch_checkout


def verify(source: Source, plan: Plan, test: str) -> None:
    groups = plan.committed
    trees = source.checked_trees(plan)
    with scratch_checkout(source.repo, source.base, test) as checkout:
        for number, (group, tree) in enumerate(zip(groups, trees), 1):
            if _fails(checkout, tree, f"{number} of {len(groups)}: {group.subject}"):
                offer = _offer(source, plan, checkout, test)
                raise UntangleError(
                    f"commit {number} ({group.subject}) fails `{test}`, so nothing was "
                    f"committed; {offer}"
                )


def verify_folded(source: Source, folded: Sequence[Folded], test: str) -> None:
    changed = [own for own in folded if own.tree != own.commit.tree or is_scratch(own.commit)]
    with scratch_checkout(source.repo, folded[0].commit.parent, test) as checkout:
        for number, (commit, _, tree) in enumerate(changed, 1):
            subject = commit.subject or "a new commit"
            if _fails(checkout, tree, f"{number} of {len(changed)}: {subject}"):
                raise UntangleError(
                    f"`{subject}` fails `{test}` once the fix-ups are folded in, so nothing was "
                    "changed; send their lines to a later commit"
                )


def _fails(checkout: Checkout, tree: str, name: str) -> bool:
    warn(f"Verifying {name}")
    if output := checkout.failure(tree):
        warn(*(f"  | {line.expandtabs()}" for line in output.splitlines()))
    return bool(output)


def _offer(source: Source, plan: Plan, checkout: Checkout, test: str) -> str:
    def passes(groups: list[Group]) -> bool:
        taken = frozenset().union(*(group.lines for group in groups))
        rest = Group(frozenset(plan.change.lines()) - taken, destination=Destination.NONE)
        last = rest if source.stays else rest._replace(destination=Destination.NEW_COMMIT)
        try:
            trees = source.checked_trees(plan._replace(groups=(Group(taken), last)))
        except UntangleError:
            return False  # Paths that collide in this order.
        return checkout.failure(trees[0]) is None

    warn("Looking for the nearest plan that passes")
    found = nearest_passing(plan.committed, passes)
    if found is None:
        return "it fails with all the commits applied too, so no order can help"
    warn(*(f"  {number}. {group.subject}" for number, group in enumerate(found, 1)))
    staying = [group for group in plan.groups if not group.is_committed]
    file = keep_plan(source, plan._replace(groups=(*found, *staying)), "passing")
    options = shlex.join(["--plan", str(file), "--yes", "--verify", test])
    return f"the plan above passes: {command()} {options}"


def nearest_passing(
    groups: Sequence[Group], passes: Callable[[list[Group]], bool]
) -> list[Group] | None:
    """`passes` judges the state after the given groups. Reordering is tried before merging."""
    if not passes(list(groups)):
        return None
    done: list[Group] = []
    left = list(groups)
    while left:
        chosen = next(choice for choice in _choices(left) if passes(done + choice))
        done.append(chosen[0] if len(chosen) == 1 else merged(chosen))
        left = [group for group in left if group not in chosen]
    return done


def _choices(left: list[Group]) -> Iterator[list[Group]]:
    """The last choice is all that is left, which is known to pass."""
    yield from ([group] for group in left)
    yield from ([left[0], other] for other in left[1:])
    yield from (left[:count] for count in range(3, len(left) + 1))
