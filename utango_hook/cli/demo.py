"""`git untangle demo`: the real model, on a scratch repository."""

import os
from pathlib import Path
from tempfile import mkdtemp

from utango_hook.cli.arguments import parse
from utango_hook.cli.demo_change import BEFORE, edited
from utango_hook.cli.output import say
from utango_hook.cli.split import has_terminal, untangle
from utango_hook.git.repo import Repo


def run(_: object) -> None:
    repo = make_repo(Path(mkdtemp(prefix="untangle-demo-")))
    say(f"A feature, a rename and a typo are staged together in {repo.root}", "")
    if not has_terminal():
        untangle(repo, parse(["--dry-run"]))
        say("")
    untangle(repo, parse([] if has_terminal() else ["--yes"]))
    say("", f"The repository is yours to try things in, or to delete: {repo.root}")


def make_repo(folder: Path) -> Repo:
    """Sealed off from the user's settings, hooks and current repository."""
    outside = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    git_dir = str(folder / ".git")
    repo = Repo(str(folder), git_dir, git_dir, outside)
    repo = repo.using(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    repo.run("init", "--quiet", "--initial-branch=main")
    repo.run("config", "user.name", "Demo")
    repo.run("config", "user.email", "demo@example.invalid")
    _stage(repo, BEFORE)
    repo.run("commit", "--quiet", "--message=Open the shop")
    _stage(repo, {path: edited(text) for path, text in BEFORE.items()})
    return repo


def _stage(repo: Repo, files: dict[str, str]) -> None:
    for path, text in files.items():
        file = Path(repo.root, path)
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(text.encode())
    repo.run("add", "--all")
