"""Random walks that mix `stage` and `undo` with ordinary git commands."""

import os
import random

import pytest
from sandbox import change

SEEDS = range(int(os.environ.get("FUZZ_SEEDS", 12)))
PATHS = ("a", "b")


class Walk:
    """Each file is a row of slots. A planned slot has old and new text, and a group."""

    def __init__(self, repo, draw):
        self.repo, self.draw = repo, draw
        self.slots = {path: [self.slot(f"{path}{n}") for n in range(8)] for path in PATHS}
        self.slots["a"][0] = ("", "first\n", 0)
        self.reverted, self.hotfixes = set(), 0
        repo.commit({path: self.text(path, lambda slot: False) for path in PATHS})
        repo.git("branch", "upstream")
        repo.stage({path: self.text(path, lambda slot: True) for path in PATHS})
        repo.ok("stage", "--plan", repo.plan(*filter(None, map(self.changes, range(4)))))

    def slot(self, name):
        old, new = f"old {name}\n", f"new {name}\n"
        same = self.draw.choice([old, "\n", "}\n"])
        sides = self.draw.choice([(old, new), (old, ""), ("", new), (same, same)])
        return *sides, self.draw.randrange(4)

    def text(self, path, is_new):
        body = "".join(slot[is_new(slot)] for slot in self.slots[path])
        return f"head\nof {path}\n\n{body}foot of {path}\n"

    def changes(self, group):
        """Equal lines between the edits are left to git's diff, and go with the first group."""
        found = []
        for item in self.repo.proposal("--groups", 1)["groups"][0]["changes"]:
            path, sides = item["path"], []
            for side, key in enumerate(("removed", "added")):
                lines = self.text(path, lambda slot, side=side: side).splitlines(keepends=True)
                groups = {slot[side]: slot[2] for slot in self.slots[path] if slot[0] != slot[1]}
                sides.append([n for n in item[key] if groups.get(lines[n - 1], 0) == group])
            found += [change(path, *sides)] if any(sides) else []
        return found

    def stage(self):
        result = self.repo.untangle("stage") if not self.has_staged() else None
        assert not result or result.status == 0, result.err

    def has_staged(self):
        return self.repo.process("git", "diff", "--cached", "--quiet").status

    def commit(self):
        self.repo.git("commit", "--allow-empty", "-m", "Work")

    def commit_one_file(self):
        self.repo.git("reset", "--", self.draw.choice(PATHS))
        self.commit()

    def commit_a_working_file(self):
        self.repo.git("commit", "--allow-empty", "-m", "All of it", self.draw.choice(PATHS))

    def unstage(self):
        self.repo.git("reset")

    def add_another_file(self):
        self.repo.write({"other": f"{self.draw.random()}\n"})
        self.repo.git("add", "other")

    def hotfix(self):
        self.hotfixes += 1
        self.repo.write({"scratch": "so that there is a stash\n"})
        self.repo.git("stash", "--include-untracked")
        self.repo.commit({"a": f"fix {self.hotfixes}\n" + (self.repo.root / "a").read_text()})
        self.repo.git("stash", "pop")

    def pull(self):
        self.repo.git("commit", "--allow-empty", "--only", "-m", "Local")
        tip = self.repo.git("commit-tree", "-p", "upstream", "-m", "Theirs", "upstream^{tree}")
        self.repo.git("branch", "--force", "upstream", tip)
        self.repo.git("pull", "--rebase", "--autostash", ".", "upstream")

    def revert_a_line(self):
        committed = self.repo.blob("HEAD", "b").decode()
        lines = [line for line in committed.splitlines(keepends=True) if line.startswith("new")]
        if lines and not self.has_staged():
            self.reverted.add(line := self.draw.choice(lines))
            working = (self.repo.root / "b").read_text()
            self.repo.write({"b": committed.replace(line, "")})
            self.repo.git("commit", "-m", "Revert", "b")
            self.repo.write({"b": working.replace(line, "")})

    def rename_the_branch(self):
        self.repo.git("branch", "-m", f"name{self.draw.random()}")

    def collect_garbage(self):
        self.repo.git("reflog", "expire", "--expire=now", "--all")
        self.repo.git("gc", "--quiet", "--prune=now")

    def expected(self, path):
        fixes = [f"fix {n}\n" for n in range(self.hotfixes, 0, -1) if path == "a"]
        lines = self.text(path, lambda slot: True).splitlines(keepends=True)
        return "".join(line for line in fixes + lines if line not in self.reverted).encode()


STEPS = (
    *[Walk.stage, Walk.commit] * 3,
    *(Walk.commit_one_file, Walk.commit_a_working_file, Walk.unstage, Walk.add_another_file),
    *(Walk.hotfix, Walk.pull, Walk.revert_a_line, Walk.rename_the_branch, Walk.collect_garbage),
)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_line_is_lost_doubled_or_brought_back(repo, seed):
    draw = random.Random(seed)
    walk = Walk(repo, draw)
    for step in draw.choices(STEPS, k=10):
        step(walk)
    if draw.random() < 0.5:
        repo.ok("undo")
    else:
        for _ in range(5):
            walk.commit()
            walk.stage()
        assert "no group is waiting" in repo.ok("stage")
    assert {path: repo.blob("", path) for path in PATHS} == {p: walk.expected(p) for p in PATHS}
    assert not list(repo.root.glob(".git/untangle/records/*"))
