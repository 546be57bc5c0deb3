"""`git untangle check`."""

from argparse import Namespace

from utango_hook.check.ranges import detect_range
from utango_hook.check.reports import report
from utango_hook.check.verdicts import judge_range
from utango_hook.cli.main import DONE, TANGLED
from utango_hook.git.ranges import read_range
from utango_hook.git.repo import Repo
from utango_hook.settings import read_settings


def run(arguments: Namespace) -> int:
    repo = Repo.find()
    settings = read_settings(repo)
    found = read_range(repo, arguments.range) if arguments.range else detect_range(repo)
    verdicts = judge_range(repo, found, settings, arguments.squash, arguments.format == "json")
    print(report(arguments.format, verdicts, arguments.fail), end="", flush=True)
    if arguments.summary:
        with arguments.summary.open("a", encoding="utf-8") as file:
            file.write(report("markdown", verdicts, arguments.fail))
    return TANGLED if arguments.fail and any(verdict.concerns for verdict in verdicts) else DONE
