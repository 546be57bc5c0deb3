"""Score git-split-cli on a list of cases, by the measures of `git untangle evaluate`."""

import re
import subprocess
from argparse import ArgumentParser
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from scratch import borrowing

from utango_hook.change.diff import Change, Line, hunk_lines
from utango_hook.cli.evaluate import table_lines
from utango_hook.graph.delta import build_delta
from utango_hook.parallel import in_parallel
from utango_hook.training.cases import Case, read_cases
from utango_hook.training.evaluate import scored
from utango_hook.training.examples import open_clone, read_case, true_concerns
from utango_hook.training.measures import Outcome, means


def lines_named(change: Change, path: str, which: str) -> set[Line]:
    """The peer numbers the hunks of a diff with three lines of context."""
    found, number = set(), 0
    for index, file in enumerate(change.files):
        for position, hunk in enumerate(file.hunks if file.path == path else ()):
            number += not position or hunk.added.start - file.hunks[position - 1].added.stop > 6
            found.update(hunk_lines(index, hunk) if which in ("*", f"#{number}") else ())
    return found


def outcome(clones: Path, program: str, case: Case) -> Outcome | None:
    source = open_clone(clones, case.repo)
    change = read_case(source, case)
    with TemporaryDirectory() as folder:
        repo, plan = borrowing(source, folder), Path(folder, "plan")
        # Squashed, since the peer would read the chain's own commits.
        tip = repo.text("commit-tree", "-m", "Work", "-p", case.base, case.commits[-1] + "^{tree}")
        repo.run("update-ref", "HEAD", tip)
        command = [program, "--base", case.base, "--write-plan", str(plan)]
        if subprocess.run(command, cwd=repo.root, capture_output=True).returncode:
            return None
        sections = re.split(r"(?m)^commit \d+:", plan.read_text(errors="replace"))[1:]
    entries = (re.findall(r"(?m)^  (.+?) (\*|#\d+) +\|", section) for section in sections)
    parts = [frozenset().union(*(lines_named(change, *e) for e in found)) for found in entries]
    parts[0] |= set(change.lines()).difference(*parts)
    return scored(case, build_delta(change), true_concerns(source, case, change), parts)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--peer", default="git-split")
    options = parser.parse_args()
    score, cases = partial(outcome, options.clones, options.peer), read_cases(options.list)
    outcomes = list(filter(None, in_parallel(score, cases, "Running the peer")))
    print(*table_lines({f"{len(outcomes)} of {len(cases)} cases": means(outcomes)}), sep="\n")
