"""Where absorb, git-absorb and git-autofixup send real fix-ups."""

import json
import subprocess
from argparse import ArgumentParser
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from scratch import borrowing, stage

from utango_hook.git.commits import read_commits
from utango_hook.parallel import in_parallel
from utango_hook.propose.earlier.history import families
from utango_hook.training.examples import open_clone

_TOOLS = {
    "git-untangle": lambda base: ["git", "untangle", "absorb", "--yes", "--base", base],
    "git-absorb": lambda base: ["git", "absorb", "--force", "--base", base],
    "git-autofixup": lambda base: ["git", "autofixup", base],
}


def outcomes(clones: Path, tools: list[str], case: dict[str, str]) -> dict[str, str]:
    found = {}
    for tool in tools:
        with TemporaryDirectory() as folder:
            repo, fixup = borrowing(open_clone(clones, case["repo"]), folder), case["fixup"]
            stage(repo, fixup + "^", fixup)
            size = len(read_commits(repo, f"{case['base']}..HEAD"))
            subprocess.run(_TOOLS[tool](case["base"]), cwd=repo.root, capture_output=True)
            commits = read_commits(repo, f"{case['base']}..HEAD")
            heads = families(commits)
            wanted = heads[[own.oid for own in commits].index(case["target"])]
            is_all = repo.tree_of("HEAD") == repo.tree_of(fixup)
            found[tool] = "wrong" if set(heads[size:]) - {wanted} else "right" if is_all else "left"
    return found


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a list such as corpus/fixups.jsonl")
    parser.add_argument("--clones", type=Path, required=True)
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.file.read_text().splitlines()]
    known = subprocess.check_output(["git", "--list-cmds=main,others"], text=True).split()
    tools = [tool for tool in _TOOLS if tool.removeprefix("git-") in known]
    tally = defaultdict(Counter)
    score = partial(outcomes, options.clones, tools)
    for found in in_parallel(score, cases, "Absorbing"):
        for tool, outcome in found.items():
            tally[tool][outcome] += 1
    for tool, counts in tally.items():
        print(
            tool, *(f"{key} {counts[key] / len(cases):.3f}" for key in ("right", "wrong", "left"))
        )
