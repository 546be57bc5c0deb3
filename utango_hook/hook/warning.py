"""Judging the pending commit. The hook never prompts, and no fault of its own stops a commit."""

import os
import threading
import time

from utango_hook import MUTE_VARIABLE
from utango_hook.change.reading import read_between, read_staged
from utango_hook.errors import UntangleError
from utango_hook.git.head import read_state
from utango_hook.git.repo import Repo
from utango_hook.hook.amending import is_amending
from utango_hook.output import complain, warn
from utango_hook.propose.repository import verdict_on
from utango_hook.settings import Settings, read_settings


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

    repo = Repo.find()
    settings = read_settings(repo)
    if settings.mode == "off":
        return False
    watchdog = threading.Timer(start + settings.timeout - time.monotonic(), give_up)
    watchdog.start()
    try:
        lines = _warning(repo, settings)
    finally:
        watchdog.cancel()
    if lines:
        warn(*lines)
    return bool(lines) and settings.mode == "block"


def _warning(repo: Repo, settings: Settings) -> list[str]:
    head, operation = read_state(repo)
    if head is None or operation:
        return []
    if not os.path.exists(repo.index_file):
        raise UntangleError(f"the index {repo.index_file} is missing; run this from `git commit`")
    base: str | None = head
    if amending := is_amending(repo, head):
        base = repo.resolve(head + "^")
        if base is None or repo.resolve(head + "^2"):
            return []
    change = read_staged(repo, base)
    if not (plan := verdict_on(repo, base, change, settings)).tangled:
        return []
    # An amended commit is judged whole, but a tangle that was let through once is not raised again.
    if amending and verdict_on(repo, base, read_between(repo, base, head), settings).tangled:
        return []
    from utango_hook.hook.advice import advice  # Late: few commits need it.

    return advice(repo, plan, change, settings.mode == "block", amending)
