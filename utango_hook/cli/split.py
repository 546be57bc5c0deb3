"""`git untangle`: propose a split, and print it, open the screen on it or commit it."""

import gc
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from utango_hook.cli.launcher import command
from utango_hook.cli.main import FAILED
from utango_hook.cli.output import say
from utango_hook.cli.planning import Planning, open_repo, report_records
from utango_hook.cli.show import plan_lines
from utango_hook.cli.stage import report_staged
from utango_hook.cli.verify import verify
from utango_hook.errors import UntangleError
from utango_hook.git.kept import forget_plan, keep_plan, kept_plan
from utango_hook.git.messages import MessageRules
from utango_hook.git.repo import Repo
from utango_hook.git.split import Options, require_rewritable, split
from utango_hook.git.stage import start_staging
from utango_hook.plan.document import dumps, to_document
from utango_hook.plan.groups import Plan
from utango_hook.plan.message_sheet import Editor
from utango_hook.text import counted


def run(arguments: Namespace) -> None:
    untangle(open_repo(), arguments)


def untangle(repo: Repo, arguments: Namespace) -> None:
    planning = Planning(repo, arguments)
    target = planning.target
    if arguments.graph:
        _write_graph(planning, arguments.graph)
    if arguments.json:
        document = to_document(planning.plan(), target.change, target.fingerprint, target.name)
        print(dumps(document), end="", flush=True)
    elif planning.has_nothing:
        nothing = "Nothing is staged. Stage a change with `git add`, or use --commit HEAD."
        say(f"{arguments.commit} changes nothing." if target.commits else nothing)
    elif arguments.yes:
        _commit(planning, planning.plan(), arguments)
    elif arguments.dry_run or arguments.graph or not has_terminal():
        plan = planning.plan()
        say(*plan_lines(plan, target.change, planning.forecasts()))
        if arguments.verify:
            verify(repo, target, plan, arguments.verify)
        if not arguments.dry_run:
            say("", "Nothing was committed. Add --yes to commit this plan.")
    else:
        _review(planning, arguments)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _write_graph(planning: Planning, file: Path) -> None:
    from utango_hook.graph.dot import to_dot

    if file.is_file() and file.stat().st_size:
        with file.open("rb") as existing:
            if existing.read(7) != b"digraph":
                raise UntangleError(f"{file} exists and is not a graph; name another file")
    file.write_text(to_dot(planning.proposer.analysis.delta), encoding="utf-8")


def _review(planning: Planning, arguments: Namespace) -> None:
    from utango_hook.plan.editing import Editing
    from utango_hook.tui.app import Untangle
    from utango_hook.tui.review import Outcome, Review

    repo, target = planning.repo, planning.target
    require_rewritable(repo, target, arguments.force)
    proposal = planning.plan()
    resumes = not (arguments.plan or arguments.groups)
    editing = Editing(planning.proposer, proposal, kept_plan(repo, target) if resumes else None)
    gc.freeze()  # A collection that walked the whole graph would stall a key.
    gc.set_threshold(20_000)

    def keep() -> Path | None:
        if editing.plan != proposal:
            return keep_plan(repo, target, editing.plan)
        if editing.is_resumed:
            forget_plan(repo, target)
        return None

    review = Review(editing, not target.commits, partial(_editor, repo), planning.forecasts)
    try:
        with _before_hangup(keep):
            outcome = Untangle(review).run()
    finally:
        plan, kept = editing.plan, keep()
    note = f" Your corrections are kept in {kept}, and will be offered again." if kept else ""
    try:
        if outcome is Outcome.COMMIT:
            _commit(planning, plan, arguments)
        elif outcome is Outcome.STAGE:
            report_staged(start_staging(repo, target, plan))
            forget_plan(repo, target)
        else:
            say("Nothing was changed." + note)
    except UntangleError as error:
        raise UntangleError(f"{error}.{note}") from None


@contextmanager
def _before_hangup(last_act: Callable[[], object]) -> Iterator[None]:
    """When the terminal closes, the screen cannot shut down in order, so nothing waits for it."""

    def hang_up(*_: object) -> None:
        signal.signal(hangup, signal.SIG_IGN)  # The shell sends it again.
        try:
            last_act()
        finally:
            os._exit(FAILED)

    hangup = signal.Signals["SIGBREAK" if sys.platform == "win32" else "SIGHUP"]
    before = signal.signal(hangup, hang_up)
    try:
        yield
    finally:
        signal.signal(hangup, before)


def _editor(repo: Repo) -> Editor:
    rules = MessageRules(repo)
    return Editor(rules.edited, rules.comment_mark, rules.editor_drops_comments, rules.template())


def _commit(planning: Planning, plan: Plan, arguments: Namespace) -> None:
    repo, target = planning.repo, planning.target
    groups = [group for group in plan.groups if group.commit]
    messages = [[item.message.strip() for item in items] for items in (plan.groups, target.commits)]
    options = _options(arguments)
    if not groups and not target.commits:
        say("Every group stays staged, so nothing was committed.")
        return
    if len(groups) == 1 and messages[0] == messages[1] and not (options.sign or options.signoff):
        say("This commit is one concern and was left as it is. --groups 2 splits it anyway.")
        return
    if arguments.verify:
        require_rewritable(repo, target, arguments.force)
        verify(repo, target, plan, arguments.verify)
    try:
        made, notes = split(repo, target, plan, options)
    finally:
        report_records(repo)
    forget_plan(repo, target)
    say(*(f"{commit.oid[:10]} {commit.subject}" for commit in made), *notes)
    rest = " The rest stays staged." if len(groups) < len(plan.groups) else ""
    say(f"Made {counted(len(made), 'commit')}.{rest} To take this back: {command()} undo")


def _options(arguments: Namespace) -> Options:
    key = arguments.gpg_sign
    sign = "--no-gpg-sign" if arguments.no_gpg_sign else None if key is None else f"-S{key}"
    return Options(sign, arguments.signoff, arguments.no_verify, arguments.force)
