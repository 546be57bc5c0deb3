"""`git untangle stage`."""

from argparse import Namespace

from utango_hook.cli.launcher import command
from utango_hook.cli.output import say
from utango_hook.cli.planning import Planning, open_repo
from utango_hook.git.stage import Staged, continue_staging, start_staging


def run(arguments: Namespace) -> None:
    repo = open_repo()
    if not (arguments.plan or arguments.groups) and (staged := continue_staging(repo)):
        report_staged(staged)
    elif (planning := Planning(repo, arguments)).has_nothing:
        say("Nothing is staged, and no group is waiting.")
    else:
        report_staged(start_staging(repo, planning.target, planning.plan()))


def report_staged(staged: Staged) -> None:
    say(f"Staged {staged.number} of {staged.total}: {staged.subject}")
    if staged.number == staged.total:
        say("Run `git commit`; the message is ready. This is the last group.")
    else:
        say(
            f"Run `git commit`; the message is ready. For the next group: {command()} stage",
            f"To stage everything again: {command()} undo",
        )
