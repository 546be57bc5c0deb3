"""Records of what we did, kept as commits under refs so that `git gc` spares what they name."""

import json
import os
import time
from collections.abc import Sequence
from typing import Any

from utango_hook.errors import UntangleError
from utango_hook.git.commits import read_commits, write_scratch_commit
from utango_hook.git.repo import Repo

VERSION = 1

Record = dict[str, Any]


def ref_of(repo: Repo, name: str) -> str:
    """Not under refs/worktree, which a `git gc` run in another worktree does not see."""
    if os.path.samefile(repo.git_dir, repo.common_dir):
        return f"refs/untangle/main/{name}"
    from hashlib import sha256  # Late: it loads OpenSSL, which the hook would wait for.

    worktree = sha256(os.fsencode(os.path.basename(repo.git_dir))).hexdigest()[:12]
    return f"refs/untangle/{worktree}/{name}"


def write_record(repo: Repo, record: Record, tree: str, kept: Sequence[str | None]) -> str:
    """The commit that holds the record and keeps `tree` and the commits `kept` alive."""
    body = json.dumps({**record, "version": VERSION, "time": time.time_ns()})
    return write_scratch_commit(repo, tree, kept, f"Record for git untangle\n\n{body}\n")


def read_record(repo: Repo, name: str) -> Record | None:
    ref = ref_of(repo, name)
    if not repo.resolve(ref):
        return None
    [commit] = read_commits(repo, "-1", ref)
    try:
        record: Record = json.loads(commit.message.partition("\n\n")[2])
        version = record["version"]
    except (ValueError, KeyError, TypeError):
        raise UntangleError(f"{ref} is damaged; remove it with `git update-ref -d {ref}`") from None
    if version != VERSION:
        raise UntangleError(f"{ref} was written by a later release; upgrade git-untangle")
    return record


def update_refs(repo: Repo, reason: str, *commands: str) -> None:
    """All of the commands take effect, or none."""
    script = os.fsencode("".join(f"{command}\n" for command in ("start", *commands, "commit")))
    repo.run("update-ref", "-m", f"untangle: {reason}", "--stdin", stdin=script)
