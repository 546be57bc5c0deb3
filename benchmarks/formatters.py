"""A real formatter's output over real commits: is the change of behaviour parted from it?"""

import ast
import subprocess
from argparse import ArgumentParser
from collections import Counter
from functools import partial
from pathlib import Path

from mechanical_cases import is_parted, kind_of, size
from steps import split

from utango_hook.change.diff import NEW, Change, FileChange
from utango_hook.change.paths import extension
from utango_hook.change.reading import read_between
from utango_hook.git.repo import Repo
from utango_hook.git.scratch import scratch_folder, throwaway_objects
from utango_hook.git.trees import differences, with_entries, write_blobs
from utango_hook.parallel import in_parallel
from utango_hook.propose.wishes import Wish
from utango_hook.training.examples import open_clone

# Each in a style that the repositories do not use, so that it has work to do.
_COMMANDS = {
    "py": "ruff format --isolated --line-length 72 --stdin-filename a.py",
    "js": "prettier --no-config --stdin-filepath a.js",
    "ts": "prettier --no-config --stdin-filepath a.ts",
    "c": "clang-format --style=Google --assume-filename a.c",
    "cc": "clang-format --style=WebKit --assume-filename a.cc",
    "rs": "rustfmt --edition 2021 --config max_width=80",
}


def formatted(repo: Repo, tree: str, change: Change) -> str | None:
    entries = []
    for file in change.files:
        if file.new and file.hunks and (command := _COMMANDS.get(extension(file.path))):
            with scratch_folder() as folder:
                text = b"".join(file.versions[NEW])
                done = subprocess.run(command.split(), input=text, capture_output=True, cwd=folder)
            if done.returncode:
                return None
            entries.append(file.new._replace(oid=write_blobs(repo, [done.stdout])[0]))
    return with_entries(repo, tree, entries)


def tally(clones: Path, count: int, name: str) -> Counter[str]:
    found = Counter[str]()
    with throwaway_objects(open_clone(clones, name)) as repo:
        for oid in repo.text("rev-list", "--no-merges", "-1000", "HEAD").split():
            if found["cases"] == count or len(differences(repo, oid + "^", oid)) > 4:
                continue
            logic, base, plain = (
                read_between(repo, oid + "^", oid),
                repo.tree_of(oid + "^"),
                repo.tree_of(oid),
            )
            if (
                found["cases"] == count
                or not 2 <= size(logic) <= 100
                or kind_of(logic)
                or len(logic.files) > 4
            ):
                continue
            tip = formatted(repo, plain, logic)
            if not tip or size(read_between(repo, base, tip)) < 2 * size(logic) + 10:
                continue
            plan, trees = split(repo, oid + "^", base, tip, Wish())
            # The rest is measured in the formatter's style, in which it may take more lines.
            restyled = formatted(
                repo,
                base,
                Change(
                    tuple(FileChange(f.new, f.old, f.hunks, f.versions[::-1]) for f in logic.files)
                ),
            )
            logic = (
                max(logic, read_between(repo, restyled or base, tip), key=size)
                if restyled
                else logic
            )
            if not (is_good := is_parted(repo, trees, logic)):
                print(
                    "Not parted:",
                    name,
                    oid[:10],
                    size(logic),
                    [(g.kind, len(g.lines)) for g in plan.groups],
                )
            found.update({"cases": 1, "parted": is_good, "warned": plan.tangled})
            for group, *pair in zip(plan.groups, trees, trees[1:]):
                for file in read_between(repo, *pair).files if group.kind == "format" else ():
                    if extension(file.path) == "py":
                        old, new = (ast.dump(ast.parse(b"".join(own))) for own in file.versions)
                        found.update(
                            {"Python files in steps": 1, "with the same ast.dump": old == new}
                        )
    return found


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", metavar="REPO")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--each", type=int, default=20, help="commits of each repository")
    options = parser.parse_args()
    found = in_parallel(partial(tally, options.clones, options.each), options.repos, "Formatting")
    for name, own in zip(options.repos, found):
        print(name, dict(own))
