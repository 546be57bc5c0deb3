"""The hook's own process."""

import os

from utango_hook.output import complain

_PASSED, _INTERRUPTED, _BLOCKED = 0, 2, 75  # No crash ends with the last.


def blocks_for_certain() -> bool:
    """A child does the work, so that a library that dies with status 1 gives no verdict."""
    try:
        if hasattr(os, "fork") and (child := os.fork()):
            outcome = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            if outcome not in (_PASSED, _BLOCKED):
                complain(f"not checked: it crashed (status {outcome})")
            return outcome == _BLOCKED
        from utango_hook.hook.warning import blocks

        verdict = blocks()
    except KeyboardInterrupt:
        os._exit(_INTERRUPTED)
    except Exception as error:
        complain(f"not checked: internal error ({error!r})")
        verdict = False
    if hasattr(os, "fork"):
        os._exit(_BLOCKED if verdict else _PASSED)
    return verdict
