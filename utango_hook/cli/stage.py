"""`git untangle stage`."""

from argparse import Namespace

from utango_hook.cli.start import open_repo, request_of, warn_of_untracked
from utango_hook.launcher import command
from utango_hook.output import say
from utango_hook.rewrite.planning import Planning
from utango_hook.rewrite.records import STAGE, read_record
from utango_hook.rewrite.stage.staging import Staged, continue_staging, skip_group, start_staging


def run(arguments: Namespace) -> None:
    repo = open_repo()
    if arguments.skip:
        say(*skip_group(repo))
        return
    staged = None
    request = request_of(repo, arguments)
    if request.is_plain and read_record(repo, STAGE):
        staged, notes = continue_staging(repo)
        for note in notes:
            say(note)
    if staged:
        report_staged(staged)
    elif (planning := Planning(repo, request)).has_nothing:
        say(
            "Nothing is staged, and no group is waiting."
            if not request.files
            else planning.source.nothing
        )
    else:
        plan = planning.plan()
        warn_of_untracked(planning.source, plan)
        report_staged(start_staging(planning.source, plan))


def report_staged(staged: Staged) -> None:
    say(f"Staged {staged.number} of {staged.total}: {staged.subject}")
    if staged.is_again:
        say(f"No commit holds these lines yet. To leave them out: {command()} stage --skip")
    commit = "git commit" + " --no-edit" * staged.looks_like_comment
    if staged.is_last:
        say(f"Run `{commit}`; the message is ready. This is the last group.")
    else:
        say(
            f"Run `{commit}`; the message is ready. For the next group: {command()} stage",
            f"To stage everything again: {command()} undo",
        )
