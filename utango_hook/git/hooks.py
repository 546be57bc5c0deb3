"""Running the user's own hooks, where and as `git commit` would."""

import os
from pathlib import Path

from utango_hook import MUTE_VARIABLE
from utango_hook.errors import UntangleError
from utango_hook.git.repo import Repo
from utango_hook.git.scratch import scratch_folder

_RUN = ("hook", "run", "--ignore-missing")
_FEEDS_INPUT_SINCE = (2, 40)


def hooks_folder(repo: Repo) -> Path:
    return Path(repo.root, repo.text("rev-parse", "--git-path", "hooks"))


class Hooks:
    """Each method takes the repository anew, as its environment names the commit's author."""

    def __init__(self, repo: Repo) -> None:
        self._folder = hooks_folder(repo)
        self._configured = {event for _, event in repo.config(r"^hook\..*\.event$")}

    def has(self, name: str) -> bool:
        return name in self._configured or os.access(self._folder / name, os.X_OK)

    def run(self, repo: Repo, name: str, *arguments: str) -> bool:
        return (
            not self.has(name)
            or _for_hooks(repo).call(repo.git, *_RUN, name, "--", *arguments) == 0
        )

    def require(self, repo: Repo, name: str, *arguments: str) -> None:
        if not self.run(repo, name, *arguments):
            raise UntangleError(
                f"your {name} hook refused, so nothing was committed; see above why"
            )

    def message(self, repo: Repo, message: bytes, taken_from: str | None, verify: bool) -> bytes:
        """The message as prepare-commit-msg and commit-msg leave it."""
        if not (self.has("prepare-commit-msg") or (verify and self.has("commit-msg"))):
            return message
        # Some hooks know the file by this name alone. Our lock keeps a second split out of it.
        file = Path(repo.git_dir, "COMMIT_EDITMSG")
        file.write_bytes(message)
        source = ("commit", taken_from) if taken_from else ("message",)
        self.require(repo, "prepare-commit-msg", str(file), *source)
        file.write_bytes(_decorated_once(message, file.read_bytes()))
        if verify:
            before = file.read_bytes()
            self.require(repo, "commit-msg", str(file))
            return _decorated_once(before, file.read_bytes())
        return file.read_bytes()

    def after_rewrite(self, repo: Repo, listing: bytes) -> None:
        if repo.version >= _FEEDS_INPUT_SINCE:
            with scratch_folder() as folder:
                (file := folder / "rewritten").write_bytes(listing)
                _for_hooks(repo).call(
                    repo.git, *_RUN, f"--to-stdin={file}", "post-rewrite", "--", "rebase"
                )
        elif os.access(hook := self._folder / "post-rewrite", os.X_OK):
            _for_hooks(repo).call(repo.shell, "-c", '"$0" rebase >&2', str(hook), stdin=listing)


def _for_hooks(repo: Repo) -> Repo:
    # Never one commit's index: hook frameworks hide whatever is missing from the one they see.
    return repo.using(**{MUTE_VARIABLE: "skip"}, GIT_EDITOR=":", GIT_INDEX_FILE=repo.index_file)


def _decorated_once(before: bytes, after: bytes) -> bytes:
    """A kept message already has the ticket that a hook puts on every subject."""
    old, (new, newline, body) = before.partition(b"\n")[0], after.partition(b"\n")
    prefix, found, suffix = new.partition(old) if old else (b"", b"", b"")
    is_doubled = found and old.startswith(prefix) and old.endswith(suffix)
    return old + newline + body if is_doubled else after
