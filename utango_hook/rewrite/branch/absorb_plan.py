"""The plan of `git untangle absorb`."""

from collections.abc import Sequence
from functools import partial

from utango_hook.background import in_background
from utango_hook.change.reading import read_each
from utango_hook.errors import UntangleError
from utango_hook.git.commits import Commit
from utango_hook.git.refs import require_unpublished
from utango_hook.plan.groups import Group, Plan
from utango_hook.propose.adviser import SORTS, Adviser
from utango_hook.propose.context import Context
from utango_hook.propose.earlier.history import History
from utango_hook.propose.earlier.placing import Placing
from utango_hook.propose.layering import layering_of
from utango_hook.rewrite.branch.absorbing import settle
from utango_hook.rewrite.branch.own_commits import unpublished
from utango_hook.rewrite.sources.source import Source


def absorb_plan(
    source: Source, context: Context, branch: list[Commit], force: bool
) -> tuple[Adviser, Plan]:
    repo = source.repo
    if not branch:
        raise UntangleError(
            "this branch has no commits of its own; name an earlier start with --base"
        )
    changes = in_background(partial(read_each, repo, branch))
    adviser = Adviser(context, source.change, layering_of(source.change, context, without=SORTS))
    if not adviser.layering.rest.files:
        return adviser, adviser.plan(adviser.best_parts)
    history = History(branch, changes())
    placing = Placing(adviser.proposer, history)
    safe = unpublished(repo, branch)
    pushed = [] if force else [at for at, own in enumerate(branch) if own.oid not in safe]
    withheld = set(pushed).intersection(placing.targets)
    placing.withhold(pushed)
    if withheld and not any(target is not None for target in placing.targets):
        require_unpublished(repo, branch[max(withheld)].oid, None)

    def completed(groups: Sequence[Group]) -> Plan:
        return Plan(adviser.change, (*groups, *map(adviser.group, adviser.left_out)))

    settle(
        source.store,
        placing,
        history,
        adviser.change,
        lambda plan: source.trees(completed(plan.groups)),
    )
    why = "it fits none of the branch's commits" + (
        " that are not pushed; see --force" if withheld else " clearly"
    )
    return adviser, completed(placing.groups(why))
