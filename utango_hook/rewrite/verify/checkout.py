"""Running the user's command on trees, in a scratch checkout."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from utango_hook.git.commits import write_scratch_commit
from utango_hook.git.repo import Repo
from utango_hook.git.scratch import empty_index, scratch_folder, scratch_repo
from utango_hook.rewrite.verify.dependencies import copy_dependencies, redirected_environment

_SHOWN_BYTES = 8000


class Checkout:
    def __init__(self, repo: Repo, folder: Path, base: str | None, command: str) -> None:
        self._repo, self._base, self._command = repo, base, command
        self._failures: dict[str, str | None] = {}
        self._folder, self._root = folder, folder / "checkout" / Path(repo.root).name
        self._root.mkdir(parents=True)
        self._scratch = scratch_repo(repo, self._root)
        self._dependencies = copy_dependencies(repo, self._root)

    def failure(self, tree: str) -> str | None:
        """The end of the command's output, if it fails on that tree."""
        if tree not in self._failures:
            self._check_out(tree)
            self._failures[tree] = self._run()
        return self._failures[tree]

    def _check_out(self, tree: str) -> None:
        # What an earlier build left could make a broken commit pass.
        _empty(self._root, {self._root / ".git", *self._dependencies})
        commit = write_scratch_commit(self._repo, tree, [self._base])
        self._scratch.run("update-ref", "--no-deref", "HEAD", commit)
        self._scratch.run("read-tree", tree)
        # The user's own repository writes the files, since its filters may need its keys and
        # scripts. An LFS file that it lacks stays a pointer: the "server" is an empty folder.
        offline = {"lfs.url": self._root.as_uri(), "lfs.skipDownloadErrors": "true"}
        with empty_index(self._repo.configured(offline)) as writer:
            writer.run("read-tree", tree)
            writer.run("--work-tree=.", "checkout-index", "-af", f"--prefix={self._root}/")

    def _run(self) -> str | None:
        with TemporaryFile() as output:
            status = subprocess.call(
                self._command,
                shell=True,
                cwd=self._root,
                env=redirected_environment(self._repo, self._root, self._folder / "python"),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            output.seek(max(output.seek(0, os.SEEK_END) - _SHOWN_BYTES, 0))
            shown = output.read().decode(errors="replace")
            return f"{shown}(exit status {status})" if status else None


@contextmanager
def scratch_checkout(repo: Repo, base: str | None, command: str) -> Iterator[Checkout]:
    with scratch_folder() as folder:
        yield Checkout(repo, folder, base, command)


def _empty(folder: Path, spared: set[Path]) -> None:
    for child in set(folder.iterdir()) - spared:
        if child.is_symlink() or not child.is_dir():
            child.unlink()
        elif any(child in path.parents for path in spared):
            _empty(child, spared)
        else:
            shutil.rmtree(child)
