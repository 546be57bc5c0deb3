"""What the commands that split have in common."""

import sys
from argparse import Namespace

from utango_hook.git.repo import Repo
from utango_hook.output import complain, warn
from utango_hook.plan.json_format import MAX_PLAN_BYTES, loads
from utango_hook.rewrite.planning import Planning, Request
from utango_hook.rewrite.upkeep import tidy_records


def open_repo(start: str = ".") -> Repo:
    repo = Repo.find(start)
    report_records(repo)
    return repo


def report_records(repo: Repo) -> None:
    for line in tidy_records(repo):
        (warn if line.startswith(" ") else complain)(line)


def planning_for(repo: Repo, arguments: Namespace) -> Planning:
    document = loads(_read(arguments.plan)) if arguments.plan else None
    return Planning(repo, Request(arguments.commit, arguments.groups, document))


def _read(name: str) -> bytes:
    if name == "-":
        return sys.stdin.buffer.read(MAX_PLAN_BYTES + 1)
    with open(name, "rb") as file:
        return file.read(MAX_PLAN_BYTES + 1)
