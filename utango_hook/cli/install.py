"""`git untangle install`."""

from argparse import Namespace

from utango_hook.cli.launcher import absolute_command
from utango_hook.cli.output import say
from utango_hook.git.installation import install
from utango_hook.git.repo import Repo


def run(arguments: Namespace) -> None:
    hook = install(Repo.find(), absolute_command(), arguments.force)
    say(f"Installed in {hook}. `git commit` now warns when a change is tangled.")
