"""What the commands that split have in common."""

import os
import sys
from argparse import Namespace

from utango_hook.errors import UntangleError
from utango_hook.git.repo import Repo
from utango_hook.git.working_files import Pathspec
from utango_hook.output import complain, warn
from utango_hook.plan.groups import Plan
from utango_hook.plan.json_format import MAX_PLAN_BYTES, loads
from utango_hook.propose.wishes import Wish
from utango_hook.rewrite.planning import Request
from utango_hook.rewrite.sources.source import Source
from utango_hook.rewrite.sources.uncommitted import Files
from utango_hook.rewrite.upkeep import tidy_records
from utango_hook.text import shortlist


def open_repo(start: str = ".") -> Repo:
    repo = Repo.find(start)
    report_records(repo)
    return repo


def report_records(repo: Repo) -> None:
    for line in tidy_records(repo):
        (warn if line.startswith(" ") else complain)(line)


def request_of(repo: Repo, arguments: Namespace, is_on_screen: bool = False) -> Request:
    if arguments.plan and arguments.message:
        raise UntangleError("a plan has its own messages; drop -m, or --plan")
    folder = os.path.relpath(os.path.realpath("."), repo.root)
    return Request(
        arguments.commit,
        arguments.files and Files(arguments.files),
        Pathspec(arguments.pathspec, "" if folder == "." or folder.startswith("..") else folder),
        Wish(bool(arguments.split), arguments.groups, arguments.message or ()),
        loads(_read(arguments.plan)) if arguments.plan else None,
        is_on_screen,
        arguments.module == "absorb",
        arguments.base,
        bool(arguments.force),
    )


def warn_of_untracked(source: Source, plan: Plan) -> None:
    for number, paths in enumerate(source.untracked_uses(plan), 1):
        if paths:
            complain(
                f"commit {number} uses {shortlist(paths, 3)}, which stays untracked; -A takes it"
            )


def _read(name: str) -> bytes:
    if name == "-":
        return sys.stdin.buffer.read(MAX_PLAN_BYTES + 1)
    with open(name, "rb") as file:
        return file.read(MAX_PLAN_BYTES + 1)
