"""`git untangle uninstall`."""

from utango_hook.cli.output import say
from utango_hook.git.installation import uninstall
from utango_hook.git.repo import Repo


def run(_: object) -> None:
    say("Removed the hook." if uninstall(Repo.find()) else "The hook is not installed.")
