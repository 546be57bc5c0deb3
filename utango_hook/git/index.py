"""Writing the user's index, in one step and with its entries' flags kept."""

import os
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from utango_hook.errors import UntangleError
from utango_hook.git.head import require_unlocked
from utango_hook.git.repo import Repo
from utango_hook.git.scratch import index_copy
from utango_hook.git.trees import REMOVED, differences

_PLAIN = "H"
INTENDED = "N"  # Our own tag, for an entry of `git add --intent-to-add`.


def flags_of(repo: Repo, paths: Collection[str]) -> dict[str, str]:
    """As `ls-files -v` tags them: S for skip-worktree, and lower case for assume-unchanged."""
    wanted, rows = set(paths), repo.text("ls-files", "-v", "-z").split("\0")
    return {row[2:]: row[0] for row in rows if row[2:] in wanted}


def flags_before(repo: Repo, old: str, new: str) -> dict[str, str]:
    """What `restage` has to remember to come back to `old`, which the index now holds."""
    back = differences(repo, new, old)
    flags = flags_of(repo, [entry.path for entry in back])
    return flags | {e.path: INTENDED for e in back if e.mode == REMOVED and e.path in flags}


def restage(repo: Repo, old: str, new: str, remembered: Mapping[str, str]) -> None:
    """Turn the index from one tree to another. Entries that return get their `remembered` flags."""
    if not (entries := differences(repo, old, new)):
        return
    index, paths = Path(repo.index_file), [entry.path for entry in entries]
    before = _content(index)
    with index_copy(repo) as scratch:
        flags = {**remembered, **flags_of(scratch, paths)}
        # Unlike `update-index`, `reset` knows which entries a sparse checkout leaves out.
        reset = ("reset", "--quiet", new, "--pathspec-from-file=-", "--pathspec-file-nul")
        if intended := [path for path in paths if remembered.get(path) == INTENDED]:
            scratch.run(*reset, "--intent-to-add", stdin=_listed(intended))
        if others := sorted(set(paths).difference(intended)):
            scratch.run(*reset, "--refresh", stdin=_listed(others))
        marked = [path for path in flags_of(scratch, paths) if flags.get(path, _PLAIN) != _PLAIN]
        for option, tags in (("--skip-worktree", "Ss"), ("--assume-unchanged", "hs")):
            if own := [path for path in marked if flags[path] in tags]:
                scratch.run("update-index", option, "-z", "--stdin", stdin=_listed(own))
        if scratch.text("write-tree", "--missing-ok") != new:
            raise _raced()
        _swap(repo, Path(scratch.index_file), before)


def _swap(repo: Repo, replacement: Path, expected: bytes) -> None:
    """Git's lock is held only for the copy, so that a killed run hardly ever leaves it behind."""
    require_unlocked(repo)
    index, lock = Path(repo.index_file), Path(repo.index_file + ".lock")
    lock.touch(exist_ok=False)
    try:
        if _content(index) != expected:
            raise _raced()
        # With its time, by which git tells the files that may have changed unnoticed.
        shutil.copy2(replacement, lock)
    except BaseException:
        lock.unlink()
        raise
    lock.replace(index)


def _content(index: Path) -> bytes:
    return index.read_bytes() if index.exists() else b""


def _raced() -> UntangleError:
    return UntangleError("the index changed meanwhile, so it was left alone; run it again")


def _listed(paths: list[str]) -> bytes:
    return os.fsencode("".join(f"{path}\0" for path in paths))
