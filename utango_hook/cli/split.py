"""`git untangle`: propose a split, and print it, open the screen on it or commit it."""

import sys
from argparse import Namespace
from pathlib import Path

from utango_hook.cli.show import plan_lines
from utango_hook.cli.stage import report_staged
from utango_hook.cli.start import open_repo, planning_for, report_records
from utango_hook.errors import UntangleError
from utango_hook.git.repo import Repo
from utango_hook.graph.dot import to_dot
from utango_hook.launcher import command
from utango_hook.output import say
from utango_hook.plan.groups import Plan
from utango_hook.plan.json_format import dumps, to_document
from utango_hook.rewrite.committing import Options
from utango_hook.rewrite.planning import Planning
from utango_hook.rewrite.saved_plan import forget_plan
from utango_hook.rewrite.stage.staging import start_staging
from utango_hook.rewrite.verify.passing_plan import verify
from utango_hook.text import counted


def run(arguments: Namespace) -> None:
    untangle(open_repo(), arguments)


def untangle(repo: Repo, arguments: Namespace) -> None:
    planning = planning_for(repo, arguments)
    source = planning.source
    if arguments.graph:
        _write_graph(planning, arguments.graph)
    if arguments.json:
        document = to_document(planning.plan(), source.change, source.fingerprint, source.name)
        print(dumps(document), end="", flush=True)
    elif planning.has_nothing:
        say(source.nothing)
    elif arguments.yes:
        _commit(planning, planning.plan(), arguments)
    elif arguments.dry_run or arguments.graph or not has_terminal():
        plan = planning.plan()
        say(*plan_lines(plan, source.change, planning.forecasts()))
        if arguments.verify:
            verify(source, plan, arguments.verify)
        if not arguments.dry_run:
            say("", "Nothing was committed. Add --yes to commit this plan.")
    else:
        _review(planning, arguments)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _write_graph(planning: Planning, file: Path) -> None:
    if file.is_file() and file.stat().st_size:
        with file.open("rb") as existing:
            if existing.read(7) != b"digraph":
                raise UntangleError(f"{file} exists and is not a graph; name another file")
    file.write_text(to_dot(planning.proposer.analysis.delta), encoding="utf-8")


def _review(planning: Planning, arguments: Namespace) -> None:
    from utango_hook.cli.screen import review  # Late: Textual takes longer to import than all else.
    from utango_hook.tui.review import Outcome

    source = planning.source
    source.replaced(arguments.force)  # Its refusal comes before any correction is made.
    plan, outcome, kept = review(planning, resumes=not (arguments.plan or arguments.groups))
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
    try:
        made, notes = planning.commit(plan, _options(arguments), arguments.verify)
    finally:
        report_records(planning.repo)
    say(*(f"{commit.oid[:10]} {commit.subject}" for commit in made), *notes)
    if made:
        rest = f" The rest stays {planning.source.stays}." * (len(made) < len(plan.groups))
        say(f"Made {counted(len(made), 'commit')}.{rest} To take this back: {command()} undo")


def _options(arguments: Namespace) -> Options:
    key = arguments.gpg_sign
    sign = "--no-gpg-sign" if arguments.no_gpg_sign else None if key is None else f"-S{key}"
    return Options(sign, arguments.signoff, arguments.no_verify, arguments.force)
