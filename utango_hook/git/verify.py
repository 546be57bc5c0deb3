"""Running the user's command on trees, in a scratch checkout."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from utango_hook.git.commits import write_scratch_commit
from utango_hook.git.repo import Repo

_SHOWN_BYTES = 8000


class Checkout:
    """Its own repository, with borrowed objects, so that a killed run leaves no worktree entry."""

    def __init__(self, repo: Repo, folder: Path, base: str | None, command: str) -> None:
        self._repo, self._base, self._command = repo, base, command
        self._failures: dict[str, str | None] = {}
        local = repo.text("rev-parse", "--local-env-vars").split()
        environment = {name: value for name, value in repo.environment.items() if name not in local}
        git_dir = folder / ".git"
        self._scratch = Repo(str(folder), str(git_dir), str(git_dir), environment)
        hashing = repo.text("rev-parse", "--show-object-format")
        self._scratch.run("init", "--quiet", "--template=", f"--object-format={hashing}")
        objects = os.path.join(repo.root, repo.text("rev-parse", "--git-path", "objects"))
        (git_dir / "objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
        if os.path.exists(shallow := os.path.join(repo.common_dir, "shallow")):
            shutil.copy(shallow, git_dir)
        self._scratch.run("config", "lfs.storage", os.path.join(repo.common_dir, "lfs"))
        self._scratch.run("config", "core.hooksPath", os.devnull)

    def failure(self, tree: str) -> str | None:
        """The end of the command's output, if it fails on that tree."""
        if tree not in self._failures:
            self._failures[tree] = self._run(tree)
        return self._failures[tree]

    def _run(self, tree: str) -> str | None:
        scratch = self._scratch
        commit = write_scratch_commit(self._repo, tree, [self._base])
        scratch.run("checkout", "--quiet", "--force", "--detach", commit)
        # What an earlier build left could make a broken commit pass.
        scratch.run("clean", "-ffdxq")
        with TemporaryFile() as output:
            status = subprocess.call(
                self._command,
                shell=True,
                cwd=scratch.root,
                env={**scratch.environment, "PWD": scratch.root},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            output.seek(max(output.seek(0, os.SEEK_END) - _SHOWN_BYTES, 0))
            return (
                f"{output.read().decode(errors='replace')}(exit status {status})"
                if status
                else None
            )


@contextmanager
def scratch_checkout(repo: Repo, base: str | None, command: str) -> Iterator[Checkout]:
    with TemporaryDirectory(prefix="git-untangle-", ignore_cleanup_errors=True) as folder:
        yield Checkout(repo, Path(folder), base, command)
