"""`git untangle uninstall`."""

from utango_hook.git.repo import Repo
from utango_hook.hook.installation import uninstall
from utango_hook.output import say


def run(_: object) -> None:
    say("Removed the hook." if uninstall(Repo.find()) else "The hook is not installed.")
