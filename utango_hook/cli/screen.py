"""Opening the screen on a plan, and keeping the corrections however it ends."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from utango_hook.cli.main import FAILED
from utango_hook.git.messages import MessageRules, in_editor
from utango_hook.git.repo import Repo
from utango_hook.plan.editing import Editing
from utango_hook.plan.groups import Plan
from utango_hook.plan.message_sheet import Editor
from utango_hook.propose.earlier.history import families, fixup_message
from utango_hook.rewrite.branch.own_commits import unpublished
from utango_hook.rewrite.planning import Planning
from utango_hook.rewrite.saved_plan import forget_plan, keep_plan, kept_plan
from utango_hook.tui.app import Untangle
from utango_hook.tui.outside import Earlier, Outside
from utango_hook.tui.review import Outcome, Review


def review(planning: Planning) -> tuple[Plan, Outcome | None, Path | None]:
    """The corrected plan, what the user confirmed, and where the corrections are kept."""
    source, proposal, drafter = planning.source, planning.plan(), planning.drafter
    resumes = planning.request.is_plain and not planning.request.absorbs
    earlier = kept_plan(source, proposal) if resumes else None
    editing = Editing(planning.proposal[0], proposal, earlier)
    gc.freeze()  # A collection that walked the whole graph would stall a key.
    gc.set_threshold(20_000)

    def keep() -> Path | None:
        if drafter:
            drafter.stop()
        if editing.is_corrected:
            return keep_plan(source, editing.plan)
        if editing.is_resumed:
            forget_plan(source)
        return None

    def earlier_commits() -> list[Earlier]:
        branch = planning.branch
        safe = unpublished(source.repo, branch) if branch else set()
        heads = [branch[at] for at in sorted(set(families(branch)), reverse=True)]
        usable = (own for own in heads if own.oid in safe or planning.request.force)
        return [Earlier(own.oid, own.subject, fixup_message(branch, own.oid)) for own in usable]

    def require_possible(plan: Plan) -> None:
        source.index_move(plan, source.trees(plan))

    outside = Outside(
        source.stays,
        partial(_editor, source.repo),
        partial(in_editor, source.repo),
        planning.forecasts,
        source.untracked_uses,
        require_possible,
        earlier_commits,
        drafter,
    )
    try:
        with _before_hangup(keep):
            outcome = Untangle(Review(editing, outside)).run()
    finally:
        kept = keep()
    return editing.plan, outcome, kept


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
