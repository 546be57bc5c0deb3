"""`git untangle hook`, where its options need the parser."""

from argparse import Namespace

from utango_hook.cli.main import DONE
from utango_hook.hook.warning import blocks


def run(arguments: Namespace) -> int:
    return arguments.status if blocks() else DONE
