"""`git untangle mine`."""

from argparse import Namespace

from utango_hook.output import say
from utango_hook.training.mine import Rules
from utango_hook.training.store import mine_all


def run(arguments: Namespace) -> None:
    seed = Rules.seed if arguments.seed is None else arguments.seed
    kinds = arguments.paper_filters, arguments.forecast, arguments.splits
    rules = Rules(arguments.limit or Rules.cases, seed, *kinds)
    say(*mine_all(arguments.clones, arguments.repos, arguments.out, rules))
