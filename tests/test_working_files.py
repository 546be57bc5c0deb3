"""Splitting working files and paths, and what the index holds afterwards."""

import os
import random
import signal

import pytest
from sandbox import change

LINES = "".join(f"line {n}\n" for n in range(12))


def edited(*numbers):
    return "".join(f"{'edit' if n in numbers else 'line'} {n}\n" for n in range(12))


@pytest.fixture
def dirty(repo):
    repo.commit({"a.txt": LINES, "sub/b.txt": LINES})
    repo.write({"a.txt": edited(1, 5, 9), "sub/b.txt": edited(2), "new.txt": "secret\n"})
    return repo


def planned(repo, *groups, options=("-a",)):
    document = repo.proposal(*options, "--groups", 1)
    document["groups"] = [{"message": "Part", **group} for group in groups]
    return repo.save(document)


def at(path, *numbers):
    return change(path, [n + 1 for n in numbers], [n + 1 for n in numbers])


@pytest.mark.parametrize(
    ("options", "left"),
    [
        (["-a"], ["?? new.txt"]),
        (["-A"], []),
        (["--", "sub"], [" M a.txt", "?? new.txt"]),
        (["-A", "--", "*.txt", ":!sub"], [" M sub/b.txt"]),
    ],
)
def test_what_is_named_is_committed_and_undone(dirty, options, left):
    before = dirty.state()
    dirty.ok("--yes", "--split", *options)
    assert dirty.git("status", "--short").splitlines() == left
    assert dirty.work()[1] == before[1][1]
    dirty.git("gc", "--quiet", "--prune=now")
    dirty.ok("undo")
    assert dirty.state() == before


def test_paths_start_in_the_current_folder_and_prefer_what_is_staged(dirty):
    dirty.git("add", "--all")
    dirty.write({"sub/b.txt": edited(2, 3)})
    type(dirty)(dirty.root / "sub").ok("--yes", "--", "b.txt")
    assert dirty.git("status", "--short").splitlines() == ["M  a.txt", "A  new.txt", " M sub/b.txt"]
    assert "did not match" in dirty.refused("--yes", "--", "missing")


def test_looking_stores_nothing(dirty):
    before = dirty.git("count-objects"), dirty.state()
    dirty.ok("-A", "--dry-run")
    assert (dirty.git("count-objects"), dirty.state()) == before


@pytest.mark.parametrize("seed", range(12))
def test_what_is_not_committed_stays_staged_or_not(repo, seed):
    draw = random.Random(seed)
    edits = draw.sample(range(12), 6)
    staged, taken = draw.sample(edits, 3), draw.sample(edits, 3)
    repo.commit({"a.txt": LINES})
    repo.stage({"a.txt": edited(*staged)})
    repo.write({"a.txt": edited(*edits)})
    before = repo.state()
    rest = {"commit": False, "changes": [at("a.txt", *set(edits) - set(taken))]}
    repo.ok("--yes", "--plan", planned(repo, {"changes": [at("a.txt", *taken)]}, rest))
    assert repo.blob("HEAD", "a.txt").decode() == edited(*taken)
    assert repo.blob("", "a.txt").decode() == edited(*taken, *staged)
    repo.ok("undo")
    assert repo.state() == before


def test_undo_brings_back_what_only_the_index_held(dirty):
    dirty.stage({"a.txt": "only here\n"})
    dirty.write({"a.txt": edited(1), "later.txt": "later\n"})
    dirty.git("add", "--intent-to-add", "later.txt")
    before = dirty.state(), dirty.git("status", "--short")
    dirty.ok("-a", "--yes")
    dirty.git("gc", "--quiet", "--prune=now")
    dirty.ok("undo")
    assert (dirty.state(), dirty.git("status", "--short")) == before


def test_filters_and_line_ends_apply_as_under_git_add(repo):
    repo.git("config", "filter.upper.clean", "tr a-z A-Z")
    repo.commit(
        {".gitattributes": "*.up filter=upper\n*.txt text\n", "a.up": "a\n", "b.txt": "b\n"}
    )
    repo.write({"a.up": "a\nb\n", "b.txt": "b\r\nc\r\n"})
    repo.ok("-a", "--yes", "--split")
    assert (repo.blob("HEAD", "a.up"), repo.blob("HEAD", "b.txt")) == (b"A\nB\n", b"b\nc\n")
    assert not repo.git("status", "--short")


def test_hooks_see_what_is_committed_and_a_refusal_changes_nothing(dirty):
    dirty.hook("pre-commit", "git diff --cached --name-only > .git/seen; exit 1")
    dirty.refused("--yes", "--", "sub")
    assert (dirty.root / ".git/seen").read_text() == "sub/b.txt\n"


def test_a_run_that_is_killed_between_its_two_moves_is_finished_by_the_next(dirty):
    kill = f'[ "$1" != committed ] || kill -{signal.SIGKILL} $(ps -o ppid= -p $PPID)'
    dirty.hook("reference-transaction", kill)
    assert dirty.process("git-untangle", "-a", "--yes").status == -signal.SIGKILL
    os.remove(dirty.root / ".git/hooks/reference-transaction")
    dirty.ok("--dry-run")
    assert dirty.git("status", "--short") == "?? new.txt"


def test_a_forgotten_file_is_named(repo):
    repo.commit({"app.py": "x = 1\n"})
    repo.write({"app.py": "import taxes\nx = 1\n", "taxes.py": "RATE = 2\n", "notes.py": ""})
    assert "uses taxes.py, which stays untracked" in repo.untangle("-a", "--dry-run").err
    assert not repo.untangle("-A", "--dry-run").err


def test_a_group_leaves_the_index_only_if_the_files_hold_it(dirty):
    dirty.git("add", "a.txt")
    groups = (
        {"changes": [at("a.txt", 1, 5)]},
        {"commit": False, "unstage": True, "changes": [at("a.txt", 9)]},
    )
    plan = planned(dirty, *groups, options=())
    dirty.write({"a.txt": edited(1, 5)})
    assert "only copy" in dirty.refused("--yes", "--plan", plan)
    dirty.write({"a.txt": edited(1, 5, 9)})
    dirty.ok("--yes", "--plan", plan)
    assert dirty.blob("", "a.txt").decode() == dirty.blob("HEAD", "a.txt").decode() == edited(1, 5)


def test_working_files_are_staged_a_group_at_a_time(dirty):
    before = dirty.state()
    dirty.ok("stage", "-a", "--split")
    dirty.ok("undo")
    assert dirty.state() == before
    while dirty.git("diff", "--name-only"):
        dirty.ok("stage", "-a", "--split")
        dirty.git("commit", "--quiet", "--no-edit")
    assert len(dirty.log()) > 2
    assert dirty.git("status", "--short") == "?? new.txt"
