"""The hook's own process."""

import os
from collections.abc import Callable

from utango_hook.output import complain

_INTERRUPTED = 2
_PASSED, _BLOCKED = b"p", b"b"


def blocks_for_certain() -> bool:
    """A child does the work, so that a library that dies with status 1 gives no verdict."""
    try:
        return _in_child(_blocks) if hasattr(os, "fork") else _blocks()
    except KeyboardInterrupt:
        os._exit(_INTERRUPTED)


def _blocks() -> bool:
    try:
        from utango_hook.hook.warning import blocks

        return blocks()
    except Exception as error:
        complain(f"not checked: internal error ({error!r})")
        return False


def _in_child(judge: Callable[[], bool]) -> bool:
    """The verdict comes through a pipe, so that the commit need not wait for the child's exit."""
    try:
        reader, writer = os.pipe()
        child = os.fork()
    except OSError:
        return judge()
    if not child:
        verdict = _BLOCKED if judge() else _PASSED
        os.closerange(0, 3)
        os.write(writer, verdict)
        os._exit(0)
    os.close(writer)
    verdict = os.read(reader, 1)
    status = 0 if verdict else os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status not in (0, _INTERRUPTED):
        complain(f"not checked: it crashed (status {status})")
    return verdict == _BLOCKED
