"""The user's git editor."""

from pathlib import Path

from utango_hook.errors import UntangleError
from utango_hook.git.repo import Repo


def edit_text(repo: Repo, text: str) -> str:
    """The file's name makes editors treat it as a commit message."""
    file = Path(repo.git_dir, "untangle", "COMMIT_EDITMSG")
    file.parent.mkdir(exist_ok=True)
    file.write_text(text, "utf-8", "surrogateescape")
    editor = repo.text("var", "GIT_EDITOR")
    if repo.call("sh", "-c", f'{editor} "$@"', editor, str(file)):
        raise UntangleError(f"the editor ({editor}) failed, so the messages are as they were")
    return file.read_text("utf-8-sig", "surrogateescape")
