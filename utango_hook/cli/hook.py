"""`git untangle hook`. It never prompts, and no fault of its own stops a commit.

Imports are late, so that they overlap with git's work or are not needed at all.
"""

import os
import threading
import time
from typing import TYPE_CHECKING

from utango_hook import MUTE_VARIABLE
from utango_hook.background import in_background
from utango_hook.cli.output import complain, warn
from utango_hook.errors import UntangleError
from utango_hook.git.repo import Repo
from utango_hook.git.state import State, read_state

if TYPE_CHECKING:
    from argparse import Namespace

    from utango_hook.git.settings import Settings
    from utango_hook.plan.propose import Proposer


def run(arguments: "Namespace") -> int:
    return arguments.status if blocks() else 0


def blocks() -> bool:
    if os.environ.get(MUTE_VARIABLE, "").lower() == "skip":
        return False
    try:
        return _run_within_budget(time.monotonic())
    except UntangleError as error:
        complain(f"not checked: {error}")
    except Exception as error:
        complain(f"not checked: internal error ({error!r})")
    return False


def _run_within_budget(start: float) -> bool:
    def give_up() -> None:
        complain(f"not checked: it took over {settings.timeout:g} s (untangle.timeout)")
        os._exit(0)

    found = in_background(Repo.find)
    from utango_hook.git.settings import read_settings

    repo = found()
    state = in_background(lambda: read_state(repo))
    settings = read_settings(repo)
    if settings.mode == "off":
        return False
    watchdog = threading.Timer(start + settings.timeout - time.monotonic(), give_up)
    watchdog.start()
    try:
        lines = _warning(repo, settings, state())
    finally:
        watchdog.cancel()
    if lines:
        warn(*lines)
    return bool(lines) and settings.mode == "block"


def _warning(repo: Repo, settings: "Settings", state: State) -> list[str]:
    from utango_hook.git.amend import is_amending
    from utango_hook.git.changes import read_between, read_staged

    head, operation = state
    if head is None or operation:
        return []
    if not os.path.exists(repo.index_file):
        raise UntangleError(f"the index {repo.index_file} is missing; run this from `git commit`")
    base: str | None = head
    if amending := is_amending(repo, head):
        base = repo.resolve(head + "^")
        if base is None or repo.resolve(head + "^2"):
            return []
    staged = in_background(lambda: read_staged(repo, base))
    from utango_hook.git.proposal import if_tangled

    proposer = if_tangled(repo, base, staged(), settings)
    # An amended commit is judged whole, but a tangle that was let through once is not raised again.
    if not proposer or (
        amending and if_tangled(repo, base, read_between(repo, base, head), settings)
    ):
        return []
    return [] if _is_staged_by_us(repo) else _advice(repo, proposer, settings, amending)


def _is_staged_by_us(repo: Repo) -> bool:
    from utango_hook.git.records import STAGE, read_record
    from utango_hook.git.trees import staged_tree

    if repo.text("for-each-ref", "refs/untangle/"):
        from utango_hook.git.upkeep import tidy_records

        tidy_records(repo)
    record = read_record(repo, STAGE)
    return record is not None and record["staged"] == staged_tree(repo)


def _advice(repo: Repo, proposer: "Proposer", settings: "Settings", amending: bool) -> list[str]:
    from utango_hook.cli.launcher import command
    from utango_hook.cli.show import concern_lines

    plan, untangle = proposer.plan(), command()
    lines = [f"git-untangle: this commit seems to mix {len(plan.groups)} concerns:"]
    lines += concern_lines(plan, proposer.change)
    if settings.mode == "warn":
        return [*lines, f"To split it once it is made: {untangle} --commit HEAD"]
    # Under `commit -a` and `commit PATH`, git hands hooks an index that it then throws away.
    first = "stage it, then run " if repo.index_file.endswith(".lock") else ""
    if amending:
        lines.append(f"To split it: commit as below, then run {untangle} --commit HEAD")
    else:
        lines.append(f"To split it: {first}{untangle}")
    return [
        *lines,
        f"To commit it as it is: {MUTE_VARIABLE}=skip git commit{' --amend' * amending}",
    ]
