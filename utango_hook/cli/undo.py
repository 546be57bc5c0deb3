"""`git untangle undo`."""

from argparse import Namespace

from utango_hook.cli.start import open_repo
from utango_hook.output import say
from utango_hook.rewrite.undo import undo


def run(arguments: Namespace) -> None:
    say(*undo(open_repo(), arguments.force))
