"""How well mechanical steps are parted, and whether a change of behaviour ever gets into one."""

import json
from argparse import ArgumentParser
from collections import defaultdict
from functools import partial
from pathlib import Path

from mechanical_cases import Joined, is_parted, joined_cases, read_joined

from utango_hook.change.reading import read_between
from utango_hook.git.repo import Repo
from utango_hook.git.scratch import throwaway_objects
from utango_hook.parallel import in_parallel
from utango_hook.plan.groups import Plan
from utango_hook.propose.context import context_for
from utango_hook.propose.wishes import Wish, proposal_for
from utango_hook.rewrite.plan_trees import build_trees
from utango_hook.settings import Settings
from utango_hook.training.examples import open_clone


def split(repo: Repo, history: str, base: str, tip: str, wish: Wish) -> tuple[Plan, list[str]]:
    """The plan, and the trees from `base` to `tip`."""
    context = context_for(repo, history, Settings())
    plan = proposal_for(context, read_between(repo, base, tip), wish)[1]
    trees = build_trees(repo, base, plan.change, [group.lines for group in plan.groups])
    assert trees[-1] == tip
    return plan, [base, *trees]


def parted(clones: Path, case: Joined) -> list[bool]:
    """By default, and with --split."""
    with throwaway_objects(open_clone(clones, case.repo)) as repo:
        logic = read_between(repo, case.logic + "^", case.logic)
        history = case.logic + "^" if case.first == "logic" else case.mechanical + "^"
        found = (split(repo, history, *case.trees(repo), Wish(asked))[1] for asked in (False, True))
        return [is_parted(repo, trees, logic) for trees in found]


def mined(clones: Path, name: str) -> list[Joined]:
    return list(joined_cases(open_clone(clones, name), name, 4))


def report(clones: Path, cases: list[Joined]) -> None:
    by_kind = defaultdict(list)
    for case, own in zip(cases, in_parallel(partial(parted, clones), cases, "Splitting")):
        by_kind[case.kind].append(own)
        by_kind["all"].append(own)
    for kind, found in sorted(by_kind.items()):
        usual, asked = (sum(column) / len(found) for column in zip(*found))
        print(f"{kind:8} {len(found):4} cases: {usual:.2f} by default, {asked:.2f} with --split")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a list such as corpus/mechanical.jsonl")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument(
        "--mine", nargs="+", metavar="REPO", help="first write the list, from these"
    )
    options = parser.parse_args()
    if options.mine:
        found = in_parallel(partial(mined, options.clones), options.mine, "Mining")
        options.file.write_text(
            "".join(json.dumps(c._asdict()) + "\n" for own in found for c in own)
        )
    report(options.clones, read_joined(options.file))
