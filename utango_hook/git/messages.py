"""Commit messages as the user's git settings shape them: comments, clean-up and the template."""

import os
import re
import shutil
from pathlib import Path

from utango_hook.errors import UntangleError
from utango_hook.files import write_whole
from utango_hook.git.commits import Encoding
from utango_hook.git.repo import Repo

# `git commit` starts its message from these, and then removes them.
PREPARED = SQUASH_MSG, MERGE_MSG = "SQUASH_MSG", "MERGE_MSG"

_MODES = ("default", "strip", "whitespace", "verbatim", "scissors")


class MessageRules:
    def __init__(self, repo: Repo) -> None:
        self.repo, self.encoding = repo, Encoding.of(repo)
        self.cleanup = repo.ask("config", "commit.cleanup") or "default"
        if self.cleanup not in _MODES:
            raise UntangleError(
                f"commit.cleanup is `{self.cleanup}`; set it to one of {', '.join(_MODES)}"
            )

    @property
    def comment_mark(self) -> str:
        return self.repo.text("stripspace", "--comment-lines", stdin=b"\n")

    @property
    def editor_drops_comments(self) -> bool:
        return self.cleanup in ("default", "strip")

    def tidied(self, message: str) -> bytes:
        """As `git commit -m` hands it to the hooks."""
        content = self.encoding.encode(message.removesuffix("\n") + "\n")
        return content if self.cleanup == "verbatim" else self.repo.run("stripspace", stdin=content)

    def cleaned(self, content: bytes) -> bytes:
        """As `git commit -m` stores what the hooks left."""
        if self.cleanup == "verbatim":
            return content
        options = ["--strip-comments"] if self.cleanup == "strip" else []
        return self.repo.run("stripspace", *options, stdin=content)

    def template(self) -> str:
        if not (path := self.repo.ask("config", "--type=path", "commit.template")):
            return ""
        try:
            return self.encoding.decode(Path(self.repo.root, path).read_bytes())
        except OSError:
            raise UntangleError(
                f"commit.template is {path}, which is missing; correct it"
            ) from None

    def prepared(self, message: str) -> bytes:
        """For SQUASH_MSG, which hides the template. Without an editor, git would keep comments."""
        comment = rf"(?m)^{re.escape(self.comment_mark)}.*\n?"
        form = self.template() if "\n" not in message.strip() else ""
        form = form if self.cleanup == "strip" else re.sub(comment, "", form)
        return self.tidied(f"{message.strip()}\n\n{form.strip()}".strip())

    def edited(self, text: str) -> str:
        """By the user's editor, in a file whose name makes it treat the text as a message."""
        content = in_editor(self.repo, "COMMIT_EDITMSG", self.encoding.encode(text))
        return self.encoding.decode(content).removeprefix("\ufeff")


def in_editor(repo: Repo, name: str, content: bytes) -> bytes:
    editor = repo.text("var", "GIT_EDITOR")
    file = Path(repo.git_dir, "untangle", f"edit-{os.getpid()}", name)
    write_whole(file, content)
    if repo.call(repo.shell, "-c", f'{editor} "$@"', editor, str(file)):
        raise UntangleError(f"the editor ({editor}) failed; what it saved is in {file}")
    content = file.read_bytes()
    shutil.rmtree(file.parent)
    return content


def read_prepared(repo: Repo) -> dict[str, str]:
    files = (Path(repo.git_dir, name) for name in PREPARED)
    return {file.name: os.fsdecode(file.read_bytes()) for file in files if file.exists()}


def set_prepared(repo: Repo, messages: dict[str, str]) -> None:
    for name in PREPARED:
        file = Path(repo.git_dir, name)
        if name in messages:
            file.write_bytes(os.fsencode(messages[name]))
        else:
            file.unlink(missing_ok=True)
