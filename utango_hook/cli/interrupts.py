"""Ctrl+C and `kill` stop a command once, however often they arrive."""

import os
import signal
from collections.abc import Callable
from time import monotonic

from utango_hook.output import complain

_PATIENCE_SECONDS = 2


def interruptible(command: Callable[[], int], failure: int) -> int:
    """A repeated signal would cut the clean-up short, so it counts only if that takes long."""
    ending_since: float | None = None

    def interrupt(*_: object) -> None:
        nonlocal ending_since
        if ending_since is None:
            ending_since = monotonic()
            raise KeyboardInterrupt
        if monotonic() - ending_since > _PATIENCE_SECONDS:
            os._exit(failure)

    try:
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) is not signal.SIG_IGN:
                signal.signal(number, interrupt)
        status = command()
        ending_since = monotonic()
    except KeyboardInterrupt:
        complain("interrupted")
        return failure
    return status
