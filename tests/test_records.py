"""What is kept between runs: private, safe while needed, and let go afterwards."""

import json
import re

import pytest
from sandbox import Sandbox

PARTS = ["a.txt"], ["b.txt"]
HIDES = "git checkout -q -- ."


def purge(repo):
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--quiet", "--prune=now")


def holds(repo, text):
    return text in repo.git("cat-file", "--batch-all-objects", "--batch")


def records(repo):
    return list(repo.root.glob(".git/untangle/records/*"))


def restore_command(repo):
    found = re.search("to restore them: (.*)", repo.untangle("--dry-run").err)
    return found and found[1]


def test_no_ref_and_no_object_keeps_text_that_was_never_committed(pair):
    pair.stage({"b.txt": "waiting secret\n"})
    pair.ok("stage", "--plan", pair.plan(*PARTS))
    pair.write({"a.txt": "unstaged secret\n"})
    pair.hook("pre-commit", f"{HIDES}; exit 1")
    pair.untangle("--yes")
    assert not holds(pair, "unstaged secret")
    assert pair.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    purge(pair)
    assert (holds(pair, "secret"), len(records(pair))) == (False, 2)


def test_a_dropped_split_is_let_go_with_its_commits(pair):
    start = pair.head
    pair.commit({"b.txt": "a secret\n"})
    pair.ok("--plan", pair.plan(*PARTS, commit="HEAD"), "--yes")
    pair.git("reset", "--hard", start)
    (pair.root / ".git/ORIG_HEAD").unlink(missing_ok=True)
    purge(pair)
    assert "Nothing to undo" in pair.ok("undo")
    assert (holds(pair, "secret"), records(pair)) == (False, [])


@pytest.mark.parametrize("script", ["exit 2", "sed -i.old 's/draft/ draft;/' a.txt; exit 2"])
def test_a_hook_that_hides_nothing_leaves_no_copy(pair, script):
    pair.hook("pre-commit", script)
    pair.write({"a.txt": "a\nA\ndraft\n"})
    assert pair.untangle("--yes").status == 2
    assert records(pair) == []


@pytest.mark.parametrize("status", [0, 1, 2])
def test_hidden_edits_are_offered_whatever_the_status_and_join_newer_ones(pair, status):
    middle = "".join(f"{number}\n" for number in range(9))
    pair.stage({"a.txt": middle})
    pair.hook("pre-commit", f"{HIDES}; exit {status}")
    pair.write({"a.txt": middle + "hidden\n", "b.txt": b"\0binary"})
    assert "to restore them" in pair.untangle("--yes").err
    pair.write({"a.txt": "newer\n" + middle})
    assert pair.process("sh", "-c", restore_command(pair)).status == 0
    assert (pair.root / "a.txt").read_text() == f"newer\n{middle}hidden\n"
    assert (pair.root / "b.txt").read_bytes() == b"\0binary"
    assert pair.untangle("--dry-run").err == ""


def test_no_command_overwrites_work_in_the_place_of_hidden_edits(pair):
    pair.hook("pre-commit", f"{HIDES}; exit 1")
    pair.write({"a.txt": "a\nhidden\n"})
    pair.untangle("--yes")
    earlier = restore_command(pair)
    pair.write({"a.txt": "a\nnewer\n"})
    assert pair.process("sh", "-c", earlier).status != 0
    assert ((pair.root / "a.txt").read_text(), restore_command(pair)) == ("a\nnewer\n", None)
    saved = re.search("copy by hand from (.*)", pair.untangle("--dry-run").err)[1]
    assert "+hidden" in (pair.root / saved).read_text()


def test_a_second_run_is_refused_while_the_first_is_in_its_hooks(pair):
    plan = pair.plan(*PARTS)
    pair.hook("commit-msg", f"git untangle --plan {plan} --yes 2> .git/second; true")
    pair.split(*PARTS)
    assert pair.log() == ["Start", "Part 1", "Part 2"]
    assert "another git untangle is at work" in (pair.root / ".git/second").read_text()


def store_as_format_1(repo, name, tree, parent, record):
    body = json.dumps({**record, "branch": "refs/heads/main", "version": 1, "time": 18 * 10**17})
    commit = repo.git("commit-tree", "-p", parent, "-m", "Record", "-m", body, tree)
    repo.git("update-ref", "--create-reflog", f"refs/untangle/main/{name}", commit)


def test_a_stage_of_format_1_goes_on(pair):
    base, last = pair.head, pair.git("write-tree")
    pair.git("reset", "b.txt")
    first = pair.git("write-tree")
    keeper = base
    for tree in (first, last):
        keeper = pair.git("commit-tree", "-p", keeper, "-m", "Scratch", tree)
    trees = [pair.git("rev-parse", "HEAD^{tree}"), first, last]
    record = {"trees": trees, "messages": ["One", "Two"], "keeper": keeper, "step": 1}
    store_as_format_1(pair, "stage", last, keeper, {**record, "head": base, "staged": first})
    pair.git("commit", "-m", "One")
    pair.git("worktree", "add", "--detach", "../other")
    Sandbox(pair.root.parent / "other").ok("--dry-run")
    assert pair.git("for-each-ref", "refs/untangle") == ""
    purge(pair)
    assert "Staged 2 of 2: Two" in pair.ok("stage")
    assert pair.git("write-tree") == last


def test_a_split_and_saved_edits_of_format_1_can_be_taken_back(pair):
    before = pair.commit({}, "Both")
    after = pair.commit({}, "Rewritten", "--amend")
    store_as_format_1(
        pair, "split", "HEAD^{tree}", before, {"before": before, "first": after, "after": after}
    )
    pair.stage({"a.txt": "hidden\n"})
    store_as_format_1(pair, "saved/0123456789", pair.git("write-tree"), after, {})
    pair.git("reset", "--hard")
    restore = restore_command(pair)
    purge(pair)
    pair.ok("undo")
    pair.process("sh", "-c", restore)
    assert (pair.head, (pair.root / "a.txt").read_text()) == (before, "hidden\n")
