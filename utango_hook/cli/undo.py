"""`git untangle undo`."""

from argparse import Namespace

from utango_hook.cli.output import say
from utango_hook.cli.planning import open_repo
from utango_hook.git.undo import undo


def run(arguments: Namespace) -> None:
    say(*undo(open_repo(), arguments.force))
