"""Whether the running `git commit` amends. Git does not tell its hooks."""

import os
from itertools import pairwise

from utango_hook.git.repo import Repo

_ANCESTORS = 12
_TAKE_A_VALUE = (b"-m", b"-am", b"--message", b"-F", b"--file", b"--trailer")


def is_amending(repo: Repo, head: str) -> bool:
    if os.path.exists("/proc/self/stat"):
        words = _commit_command()
        options = [word for before, word in pairwise(words) if before not in _TAKE_A_VALUE]
        return any(len(word) > 3 and b"--amend".startswith(word) for word in options)
    # Hooks are given the author date, and only an amended commit takes over HEAD's.
    date = repo.text("rev-list", "-1", "--no-commit-header", "--date=raw", "--format=@%ad", head)
    return repo.environment.get("GIT_AUTHOR_DATE") == date


def _commit_command() -> list[bytes]:
    process = os.getppid()
    for _ in range(_ANCESTORS):
        try:
            with open(f"/proc/{process}/cmdline", "rb") as file:
                words = file.read().split(b"\0")
            if os.path.basename(words[0]) == b"git" and b"commit" in words:
                return words
            with open(f"/proc/{process}/stat", "rb") as file:
                process = int(file.read().rpartition(b")")[2].split()[1])
        except OSError:
            break
    return []
