"""`git untangle`: propose a split, and print it, open the screen on it or commit it."""

import sys
from argparse import Namespace
from pathlib import Path

from utango_hook.cli.show import plan_lines
from utango_hook.cli.stage import report_staged
from utango_hook.cli.start import open_repo, report_records, request_of, warn_of_untracked
from utango_hook.errors import UntangleError
from utango_hook.git.repo import Repo
from utango_hook.graph.dot import to_dot
from utango_hook.launcher import command
from utango_hook.output import say
from utango_hook.plan.contents import in_whole_lines
from utango_hook.plan.groups import Destination, Plan
from utango_hook.plan.json_format import dumps, to_document
from utango_hook.rewrite.committing import Options
from utango_hook.rewrite.planning import Planning
from utango_hook.rewrite.saved_plan import forget_plan
from utango_hook.rewrite.stage.staging import start_staging
from utango_hook.rewrite.verify.passing_plan import verify
from utango_hook.text import counted, shortlist


def run(arguments: Namespace) -> None:
    untangle(open_repo(), arguments)


def untangle(repo: Repo, arguments: Namespace) -> None:
    prints = arguments.json or arguments.dry_run or arguments.graph or not has_terminal()
    planning = Planning(repo, request_of(repo, arguments, not (prints or arguments.yes)))
    source = planning.source
    if arguments.graph:
        _write_graph(planning, arguments.graph)
    if planning.has_nothing and not arguments.json:
        say(source.nothing)
    elif planning.request.is_on_screen:
        _review(planning, arguments)
    else:
        plan = planning.plan()
        warn_of_untracked(source, plan)
        if arguments.json:
            depends_on = planning.dependencies(plan) if arguments.branches else []
            plan = in_whole_lines(plan, source.change) or plan
            print(
                dumps(to_document(plan, source.fingerprint, source.described, depends_on)),
                end="",
                flush=True,
            )
        elif arguments.yes:
            _commit(planning, plan, arguments)
        else:
            _print(planning, plan, arguments)


def _print(planning: Planning, plan: Plan, arguments: Namespace) -> None:
    source, request = planning.source, planning.request
    depends_on = planning.dependencies(plan) if arguments.branches else []
    heading = None
    if request.absorbs:
        heading = f"{counted(len(plan.committed), 'fix-up')} for this branch's commits"
    elif any(group.origins for group in plan.groups):
        outcome = "Nothing to improve" if source.is_unchanged_by(plan) else "Tidied"
        heading = f"{outcome}: {counted(len(plan.groups), 'commit')}"
    say(*plan_lines(plan, source.stays, planning.forecasts(waits=False), heading, depends_on))
    if arguments.verify:
        verify(planning.source, plan, arguments.verify)
    if len(plan.groups) == 1 and request.is_plain and not request.absorbs:
        say(
            "",
            "It cannot be divided into commits that stand alone."
            if arguments.split
            else "To split it all the same, add --split.",
        )
    if not arguments.dry_run:
        say("", "Nothing was committed. Add --yes to commit this plan.")


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _write_graph(planning: Planning, file: Path) -> None:
    if file.is_file() and file.stat().st_size:
        with file.open("rb") as existing:
            if existing.read(7) != b"digraph":
                raise UntangleError(f"{file} exists and is not a graph; name another file")
    file.write_text(
        to_dot(planning.context.analyse(planning.source.change).delta), encoding="utf-8"
    )


def _review(planning: Planning, arguments: Namespace) -> None:
    from utango_hook.cli.screen import review  # Late: Textual takes longer to import than all else.
    from utango_hook.tui.review import Outcome

    source = planning.source
    source.replaced(arguments.force)  # Its refusal comes before any correction is made.
    plan, outcome, kept = review(planning)
    note = f" Your corrections are kept in {kept}, and will be offered again." if kept else ""
    try:
        if outcome is Outcome.COMMIT:
            _commit(planning, plan, arguments)
        elif outcome is Outcome.STAGE:
            report_staged(start_staging(source, plan))
            forget_plan(source)
        else:
            say("Nothing was changed." + note)
    except UntangleError as error:
        raise UntangleError(f"{error}.{note}") from None


def _commit(planning: Planning, plan: Plan, arguments: Namespace) -> None:
    for group in plan.groups if planning.request.absorbs else ():
        if not group.is_committed:
            files = shortlist(group.paths(plan.change), 3)
            say(f"Left {files} ({group.size}): {'; '.join(group.reasons)}.")
    try:
        made, notes = planning.commit(plan, _options(arguments), arguments.verify, arguments.rebase)
    finally:
        report_records(planning.repo)
    say(*(f"{commit.oid[:10]} {commit.subject}" for commit in made), *notes)
    if made:
        rest = f" The rest stays {planning.source.stays}." * any(
            group.destination is Destination.NONE for group in plan.groups
        )
        say(f"Made {counted(len(made), 'commit')}.{rest} To take this back: {command()} undo")


def _options(arguments: Namespace) -> Options:
    key = arguments.gpg_sign
    sign = "--no-gpg-sign" if arguments.no_gpg_sign else None if key is None else f"-S{key}"
    return Options(
        sign, arguments.signoff, arguments.no_verify, arguments.force, arguments.branches
    )
