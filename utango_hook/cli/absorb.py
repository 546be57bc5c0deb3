"""`git untangle absorb`."""

from argparse import Namespace

from utango_hook.cli.split import untangle
from utango_hook.cli.start import open_repo
from utango_hook.errors import UntangleError


def run(arguments: Namespace) -> None:
    if arguments.commit or arguments.message or arguments.groups or arguments.split:
        raise UntangleError("absorb makes no new commits; drop --commit, --split, --groups and -m")
    untangle(open_repo(), arguments)
