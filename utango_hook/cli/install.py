"""`git untangle install`."""

from argparse import Namespace

from utango_hook.git.repo import Repo
from utango_hook.hook.installation import install
from utango_hook.launcher import absolute_command
from utango_hook.output import say


def run(arguments: Namespace) -> None:
    hook = install(Repo.find(), absolute_command(), arguments.force)
    say(f"Installed in {hook}. `git commit` now warns when a change is tangled.")
