"""Do the steps of real commits compile? Each commit's files are first run through a formatter."""

import subprocess
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from formatters import formatted
from scratch import borrowing
from steps import split

from utango_hook.change.reading import read_between
from utango_hook.git.repo import Repo
from utango_hook.graph.languages import is_source
from utango_hook.mechanical.worth import ANY
from utango_hook.propose.context import Context
from utango_hook.propose.layering import layering_of
from utango_hook.propose.wishes import Wish
from utango_hook.training.examples import open_clone


def compiles(repo: Repo, tree: str, command: str) -> bool:
    repo.run("read-tree", "--reset", "-u", tree)
    return not subprocess.run(command, shell=True, cwd=repo.root, capture_output=True).returncode


def tally(repo: Repo, commits: list[str], command: str, most: int) -> Counter[str]:
    found = Counter[str]()
    for oid in commits:
        change, base = read_between(repo, oid + "^", oid), repo.tree_of(oid + "^")
        if found.total() >= most or len(change.files) > 8:
            continue
        steps = layering_of(change, Context(), ANY)
        is_mixed = steps.rest.files and any(own.sort in ("rename", "move") for own in steps.before)
        if not is_mixed or not any(is_source(file.path) for file in change.files):
            continue
        tip = formatted(repo, repo.tree_of(oid), change) or repo.tree_of(oid)
        plan, trees = split(repo, oid + "^", base, tip, Wish(is_split=True))
        for group, tree in zip(plan.groups, trees[1:]):
            if group.kind and compiles(repo, tree, command):
                found[group.kind] += 1
            elif group.kind and compiles(repo, base, command) and compiles(repo, tip, command):
                found["failed"] += 1
                print("Does not compile:", oid[:10], group.subject)
    return found


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("repo")
    parser.add_argument("command", help="such as 'go vet ./...'")
    parser.add_argument("folder", help="the one that it compiles")
    parser.add_argument("--before", default="HEAD", metavar="REV")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=10)
    options = parser.parse_args()
    source = open_clone(options.clones, options.repo)
    newest = source.text(
        "rev-list", "--no-merges", "-300", options.before, "--", options.folder
    ).split()
    with TemporaryDirectory() as folder:
        print(dict(tally(borrowing(source, folder), newest, options.command, options.steps)))
