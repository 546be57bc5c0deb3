"""`git untangle demo`: the real model, on a scratch repository."""

from pathlib import Path
from tempfile import mkdtemp

from utango_hook.cli.arguments import parse
from utango_hook.cli.split import has_terminal, untangle
from utango_hook.demo import make_repo
from utango_hook.output import say


def run(_: object) -> None:
    repo = make_repo(Path(mkdtemp(prefix="untangle-demo-")))
    say(f"A feature, a typo, and a rename with a fix on one line are staged in {repo.root}", "")
    if not has_terminal():
        untangle(repo, parse(["--dry-run"]))
        say("")
    untangle(repo, parse([] if has_terminal() else ["--yes"]))
    say("", f"The repository is yours to try things in, or to delete: {repo.root}")
