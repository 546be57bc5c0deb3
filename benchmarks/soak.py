"""Propose and apply splits of real changes; count crashes, wrong trees and syntax errors."""

import io
import json
from argparse import ArgumentParser
from collections import Counter
from contextlib import chdir, redirect_stdout
from functools import partial, reduce
from itertools import groupby
from operator import or_
from pathlib import Path
from tempfile import TemporaryDirectory

from scratch import borrowing, stage

from utango_hook.change.reading import read_between
from utango_hook.cli.main import dispatch
from utango_hook.forecast.history import mainline
from utango_hook.git.commits import read_commits
from utango_hook.git.repo import Repo
from utango_hook.graph.syntax_errors import syntax_errors
from utango_hook.parallel import in_parallel
from utango_hook.training.cases import Case, read_cases, read_sources
from utango_hook.training.examples import open_clone


def parses(repo: Repo, base: str, commit: str, tip: str) -> bool:
    """Whether no file has more syntax errors than it has at either end."""
    for file in read_between(repo, base, commit).files:
        if file.new and file.hunks:
            names = (f"{base}:{file.old_path}", f"{tip}:{file.path}")
            ends = [
                syntax_errors(file.path, c) for c in repo.objects(list(filter(repo.resolve, names)))
            ]
            found = syntax_errors(file.path, b"".join(file.versions[1]))
            if found - reduce(or_, ends, Counter()):
                return False
    return True


def untangle(repo: Repo, *words: str) -> tuple[int, str]:
    with chdir(repo.root), redirect_stdout(io.StringIO()) as output:
        return dispatch(list(words)), output.getvalue()


def soak(clones: Path, cases: list[Case]) -> Counter[str]:
    tally = Counter[str]()
    with TemporaryDirectory() as folder:
        repo, plan = borrowing(open_clone(clones, cases[0].repo), folder), Path(folder, "plan")
        for case in cases:
            tip = case.commits[-1]
            stage(repo, case.base, tip)
            tally["changes"] += 1
            status, document = untangle(repo, "--json", "--split")
            plan.write_text(document)
            if status or untangle(repo, "--plan", str(plan), "--yes")[0]:
                print("Failed:", case.repo, tip)
                continue
            made = read_commits(repo, f"{case.base}..HEAD")
            is_exact = repo.tree_of("HEAD") == repo.tree_of(tip)
            tally["exact trees"] += is_exact and len(made) == len(json.loads(document)["groups"])
            tally["commits"] += len(made)
            tally["commits between"] += len(made[:-1])
            tally["that parse"] += sum(parses(repo, case.base, c.oid, tip) for c in made[:-1])
    return tally


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a list of cases, or repos.tsv")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--newest", type=int, default=45, help="commits of each repository")
    options = parser.parse_args()
    if options.file.suffix == ".tsv":
        cases = [
            Case(source.repo, step.parent, [step.commit])
            for source in read_sources(options.file)
            for step in mainline(
                open_clone(options.clones, source.repo), f"-{options.newest}", source.head
            )
        ]
    else:
        cases = sorted(read_cases(options.file), key=lambda case: case.repo)
    jobs = [list(own) for _, own in groupby(cases, lambda case: case.repo)]
    print(dict(sum(in_parallel(partial(soak, options.clones), jobs, "Splitting"), Counter())))
