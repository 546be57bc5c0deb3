"""A program on a pseudo-terminal, timed by what it prints."""

import os
import pty
import select
import subprocess
import termios
import time


class Terminal:
    def __init__(self, command: list[str], folder: str) -> None:
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (40, 120))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        self._start = time.perf_counter()
        self._process = subprocess.Popen(command, cwd=folder, **streams)
        os.close(theirs)

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._ours)

    def wait_for(self, text: bytes) -> float:
        """Seconds since the start."""
        seen = b""
        while text not in seen:
            seen += os.read(self._ours, 1 << 16)
        return time.perf_counter() - self._start

    def settle(self, quiet: float) -> float:
        """When the last byte came, before `quiet` seconds without one."""
        last = time.perf_counter()
        while select.select([self._ours], [], [], quiet)[0]:
            os.read(self._ours, 1 << 16)
            last = time.perf_counter()
        return last

    def press(self, key: bytes) -> float:
        """Seconds until the screen is wholly repainted."""
        start = time.perf_counter()
        os.write(self._ours, key)
        return self.settle(0.6) - start
