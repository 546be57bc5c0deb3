"""Judging the pending commit. The hook never prompts, and no fault of its own stops a commit.

Imports are late, so that they overlap with git's work or are not needed at all.
"""

import os
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from utango_hook import MUTE_VARIABLE
from utango_hook.background import in_background
from utango_hook.errors import UntangleError
from utango_hook.git.repo import Repo
from utango_hook.output import complain, warn

if TYPE_CHECKING:
    from utango_hook.hook.pending import Pending
    from utango_hook.settings import Settings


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
    from utango_hook.hook.pending import read_pending
    from utango_hook.settings import read_settings

    repo = found()
    pending = in_background(partial(read_pending, repo))
    settings = read_settings(repo)
    if settings.mode == "off":
        return False
    watchdog = threading.Timer(start + settings.timeout - time.monotonic(), give_up)
    watchdog.start()
    try:
        lines = _warning(repo, settings, pending)
    finally:
        watchdog.cancel()
    if lines:
        warn(*lines)
    return bool(lines) and settings.mode == "block"


def _warning(repo: Repo, settings: Settings, pending: Callable[[], Pending | None]) -> list[str]:
    from utango_hook.change.reading import read_between
    from utango_hook.propose.verdict import warning_on

    if not (found := pending()):
        return []
    base, change, amended = found
    if not (plan := warning_on(repo, base, change, settings, may_fork=True)):
        return []
    # An amended commit is judged whole, but a tangle that was let through once is not raised again.
    if amended and warning_on(repo, base, read_between(repo, base, amended), settings):
        return []
    from utango_hook.hook.advice import advice

    return advice(repo, plan, settings.mode == "block", bool(amended))
