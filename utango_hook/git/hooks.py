"""Running the user's own hooks, where `git commit` would."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from utango_hook import MUTE_VARIABLE
from utango_hook.errors import UntangleError
from utango_hook.git.repo import Repo
from utango_hook.git.rescue import working_files_saved

_RUNNING = -1


def hooks_folder(repo: Repo) -> Path:
    return Path(repo.root, repo.text("rev-parse", "--git-path", "hooks"))


class Hooks:
    def __init__(self, repo: Repo) -> None:
        # Always the real index: hook frameworks hide whatever is missing from the one they see.
        variables = {MUTE_VARIABLE: "skip", "GIT_EDITOR": ":", "GIT_INDEX_FILE": repo.index_file}
        self.repo = repo.using(**variables)
        self._folder = hooks_folder(repo)
        self._in_settings = repo.ask("config", "--get-regexp", r"^hook\.") is not None
        self._statuses: list[int] = []

    def has(self, name: str) -> bool:
        return self._in_settings or os.access(self._folder / name, os.X_OK)

    @contextmanager
    def guarded(self, *names: str) -> Iterator[None]:
        """Unstaged edits are saved while any of these hooks may run."""
        if not any(map(self.has, names)):
            yield
            return
        self._statuses[:] = [0]
        with working_files_saved(self.repo, self._statuses):
            yield

    def run(self, name: str, *arguments: str) -> bool:
        if not self.has(name):
            return True
        return self._call("git", "hook", "run", "--ignore-missing", name, "--", *arguments)

    def require(self, name: str, *arguments: str) -> None:
        if not self.run(name, *arguments):
            raise UntangleError(
                f"your {name} hook refused, so nothing was committed; see above why"
            )

    def message(self, message: str, verify: bool) -> str:
        """The message as prepare-commit-msg and commit-msg leave it."""
        if not (self.has("prepare-commit-msg") or (verify and self.has("commit-msg"))):
            return message
        file = Path(self.repo.git_dir, "COMMIT_EDITMSG")
        file.write_bytes(message.encode(errors="surrogateescape"))
        self.require("prepare-commit-msg", str(file), "message")
        if verify:
            self.require("commit-msg", str(file))
        edited = file.read_bytes().decode(errors="surrogateescape")
        if edited != message:
            edited = self.repo.run("stripspace", stdin=file.read_bytes()).decode(
                errors="surrogateescape"
            )
        if not edited:
            raise UntangleError("a hook emptied a commit message, so nothing was committed")
        return edited

    def after_rewrite(self, pairs: list[tuple[str, str]]) -> None:
        listing = "".join(f"{old} {new}\n" for old, new in pairs).encode()
        self.repo.call("git", "notes", "copy", "--for-rewrite=rebase", stdin=listing)
        if os.access(hook := self._folder / "post-rewrite", os.X_OK):
            # `git hook run` cannot feed standard input before git 2.40.
            self._call("sh", "-c", '"$0" rebase >&2', str(hook), stdin=listing)

    def _call(self, *command: str, stdin: bytes | None = None) -> bool:
        self._statuses.append(_RUNNING)
        self._statuses[-1] = self.repo.call(*command, stdin=stdin)
        return self._statuses[-1] == 0
