"""Writing to the terminal. Everything passes through here, so users' text stays text."""

import sys
from contextlib import suppress

from utango_hook.text import inert


def say(*lines: str) -> None:
    print(*map(inert, lines), sep="\n", flush=True)


def warn(*lines: str) -> None:
    with suppress(OSError):  # As under `2>&1 | head`. An unread warning must not stop the work.
        print(*map(inert, lines), sep="\n", file=sys.stderr, flush=True)


def complain(problem: object) -> None:
    warn(f"git-untangle: {problem}")
