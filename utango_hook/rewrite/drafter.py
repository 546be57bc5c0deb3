"""`untangle.drafter`: the user's own command drafts each message from its commit's diff."""

import os
import signal
import subprocess
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import pairwise
from tempfile import TemporaryFile
from threading import Event
from time import monotonic
from typing import IO

from utango_hook import MUTE_VARIABLE
from utango_hook.change.diff import Line
from utango_hook.plan.groups import Plan
from utango_hook.rewrite.sources.source import Source
from utango_hook.text import printable

_PATIENCE_SECONDS = 20
_AT_ONCE = 4
_MAX_MESSAGE_BYTES = 1 << 16
_PATCH = ("-r", "--patch", "-M", "--no-color", "--no-ext-diff", "--no-textconv")

Lines = frozenset[Line]


class Drafter:
    """After its first `failure`, it asks no more."""

    def __init__(self, source: Source, command: str) -> None:
        self._source, self._command, self._stopped = source, command, Event()
        self.failure = ""

    def drafts(self, plan: Plan, wanted: Collection[Lines]) -> dict[Lines, str]:
        if self._stopped.is_set() or not wanted:
            return {}
        source = self._source
        trees = pairwise([source.repo.tree_of(source.base), *source.trees(plan)])
        jobs = {g.lines: own for g, own in zip(plan.committed, trees) if g.lines in wanted}
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            try:
                messages = list(pool.map(self._draft, jobs.values()))
            except KeyboardInterrupt:
                self.stop()
                raise
        return {lines: message for lines, message in zip(jobs, messages) if message}

    def stop(self, why: str = "") -> None:
        if why and not self._stopped.is_set():
            self.failure = f"untangle.drafter {why}, so the built-in drafts are used"
        self._stopped.set()

    def _draft(self, trees: tuple[str, str]) -> str:
        if self._stopped.is_set():
            return ""
        with TemporaryFile() as diff, TemporaryFile() as output:
            diff.write(self._source.store.run("diff-tree", *_PATCH, *trees))
            diff.seek(0)
            status = self._run(diff, output)
            output.seek(0)
            content = output.read(_MAX_MESSAGE_BYTES + 1)
        lines = content.decode("utf-8-sig", "replace").strip().expandtabs().splitlines()
        if status or not lines or len(content) > _MAX_MESSAGE_BYTES:
            self.stop(f"failed (status {status})" if status else "printed no message")
            return ""
        return "\n".join(map(printable, lines))

    def _run(self, diff: IO[bytes], output: IO[bytes]) -> int:
        """In a session of its own: it cannot take the screen's keys, and ends with its children."""
        repo, deadline = self._source.repo, monotonic() + _PATIENCE_SECONDS
        with subprocess.Popen(
            [repo.shell, "-c", self._command],
            cwd=repo.root,
            env={**repo.environment, MUTE_VARIABLE: "skip"},
            stdin=diff,
            stdout=output,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as process:
            while process.poll() is None and not self._stopped.wait(0.01):
                if monotonic() > deadline:
                    self.stop(f"took over {_PATIENCE_SECONDS} s")
                elif os.fstat(output.fileno()).st_size > _MAX_MESSAGE_BYTES:
                    self.stop("printed too much")
            if process.poll() is None and hasattr(os, "killpg"):
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.kill()
        return process.returncode
