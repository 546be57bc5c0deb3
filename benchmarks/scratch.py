"""Scratch repositories for the benchmarks. The clones themselves are never written."""

import os
import subprocess
from pathlib import Path
from tempfile import mkdtemp

from utango_hook.git.repo import Repo

os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
for role in ("AUTHOR", "COMMITTER"):
    os.environ.update({f"GIT_{role}_NAME": "Bench", f"GIT_{role}_EMAIL": "bench@example.invalid"})


def empty(folder: str) -> Repo:
    root = mkdtemp(dir=folder)
    subprocess.run(["git", "init", "--quiet", root], check=True)
    repo = Repo.find(root)
    repo.run("config", "gc.auto", "0")
    repo.run("config", "untangle.timeout", "600")
    return repo


def borrowing(source: Repo, folder: str) -> Repo:
    repo = empty(folder)
    Path(repo.git_dir, "objects/info/alternates").write_text(f"{source.common_dir}/objects\n")
    return repo


def stage(repo: Repo, base: str, tip: str) -> None:
    """HEAD at `base` and the index at `tip`. No command that is measured reads working files."""
    repo.run("update-ref", "HEAD", base)
    repo.run("read-tree", tip)
