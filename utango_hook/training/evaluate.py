"""Scoring proposals on cases, through the code that users run."""

from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from utango_hook.change.diff import Line
from utango_hook.errors import UntangleError
from utango_hook.git.commits import read_commits
from utango_hook.graph.delta import Delta, build_delta
from utango_hook.graph.nodes import BOTH, Kind
from utango_hook.model.arrays import Array
from utango_hook.parallel import in_parallel
from utango_hook.plan.groups import positions
from utango_hook.plan.order import Parts
from utango_hook.propose.context import context_for
from utango_hook.propose.wishes import Wish, proposal_for
from utango_hook.settings import Settings
from utango_hook.training.baselines import BASELINES
from utango_hook.training.cases import Case
from utango_hook.training.examples import open_clone, read_case, true_concerns
from utango_hook.training.measures import Outcome, caught_at, intervals, means

CASES_PER_WORKER = 6
_ENOUGH_TO_MEASURE = 1000


def outcome_for(clones: Path, settings: Settings, method: str, case: Case) -> Outcome | str:
    """The reason, if the case fails."""
    repo = open_clone(clones, case.repo)
    try:
        change = read_case(repo, case)
        concerns = true_concerns(repo, case, change)
    except UntangleError as error:
        return f"{case.repo} {case.commits[-1][:10]}: {error}"
    context = context_for(repo, case.base, settings)
    if method != "model":
        analysis = context.analyse(change)
        return scored(case, analysis.delta, concerns, BASELINES[method](analysis))
    delta = build_delta(change)

    def outcome_of(wish: Wish) -> Outcome:
        plan = proposal_for(context, change, wish)[1].on(change)
        outcome = scored(case, delta, concerns, [group.lines for group in plan.groups])
        if wish.messages:
            groups = {group.message: row for group, row in zip(plan.groups, outcome.table)}
            outcome = outcome._replace(table=np.array([groups[own] for own in wish.messages]))
        return outcome._replace(flagged=plan.tangled, probability=plan.probability)

    usual = outcome_of(Wish())
    if not usual.is_tangled:
        return usual
    asked = outcome_of(Wish(is_split=True))
    usual = usual._replace(asked=asked.table)
    subjects = [read_commits(repo, "-1", oid)[0].subject for oid in case.landed or case.commits]
    if len(subjects) < 2:
        return usual
    try:
        table = outcome_of(Wish(messages=subjects)).table
    except UntangleError:
        return usual._replace(is_worded_right=False)
    return usual._replace(is_worded_right=bool(table.trace() == table.sum()))


def measured(cases: list[Case], clones: Path, model: Path) -> dict[str, float]:
    """What users would get from that model, on a sample of the cases."""
    sample = cases[:: 1 + len(cases) // _ENOUGH_TO_MEASURE]
    score = partial(outcome_for, clones, Settings(model=str(model)), "model")
    found = in_parallel(score, sample, "Scoring", CASES_PER_WORKER)
    return means([outcome for outcome in found if isinstance(outcome, Outcome)])


def scored(case: Case, delta: Delta, concerns: dict[Line, int], parts: Parts) -> Outcome:
    """For a method with no verdict of its own, any split is an alarm."""
    group_of = positions(parts)
    statements = {delta.owners[line]: line for line in reversed(concerns)}
    in_file = defaultdict(set)
    for line, concern in concerns.items():
        in_file[line.file].add(concern)

    def table(lines: list[Line]) -> Array:
        counts = np.zeros((len(parts), max(concerns.values(), default=0) + 1))
        for line in lines:
            counts[group_of[line], concerns[line]] += 1
        return counts

    return Outcome(
        table(list(concerns)),
        is_tangled=len(set(concerns.values())) > 1 if case.labels else len(case.commits) > 1,
        shares_file=any(len(found) > 1 for found in in_file.values()),
        flagged=len(parts) > 1,
        probability=len(parts) > 1,
        statements=table(list(statements.values())),
        unchanged=sum(n.label == BOTH and n.kind is not Kind.FILE for n in delta.nodes),
    )


def report_on(by_repo: dict[str, list[Outcome]], cases: int) -> dict[str, Any]:
    outcomes = [outcome for found in by_repo.values() for outcome in found]
    has_both = len({outcome.is_tangled for outcome in outcomes}) == 2
    return {
        "cases": cases,
        "failed": cases - len(outcomes),
        "measures": means(outcomes),
        "intervals": intervals(outcomes),
        "caught_at": {rate: caught_at(outcomes, rate) for rate in (0.01, 0.02, 0.05) if has_both},
        "repositories": {repo: means(found) for repo, found in by_repo.items()},
        "probabilities": {
            name: [round(o.probability, 4) for o in outcomes if o.is_tangled is wanted]
            for name, wanted in (("single", False), ("tangled", True))
        },
    }
