"""`git untangle stage` and `git untangle undo`."""

import re

import pytest
from sandbox import Sandbox, change

PARTS = ["a.txt"], ["b.txt"]


def staged(repo):
    return repo.git("diff", "--cached", "--name-only").split()


def test_groups_are_staged_in_turn_with_their_messages(pair):
    tree = pair.git("write-tree")
    pair.write({"b.txt": "changed since it was staged\n"})
    files = pair.work()[1]
    assert "Staged 1 of 2" in pair.ok("stage", "--plan", pair.plan(*PARTS))
    assert staged(pair) == ["a.txt"]
    assert "commit what is staged first" in pair.refused("stage")
    pair.git("commit")
    pair.git("gc", "--quiet", "--prune=now")
    assert "last group" in pair.ok("stage")
    pair.git("commit")
    assert pair.log() == ["Start", "Part 1", "Part 2"]
    assert (pair.git("rev-parse", "HEAD^{tree}"), pair.work()[1]) == (tree, files)
    assert "no group is waiting" in pair.ok("stage")


def test_the_rest_follows_a_commit_that_was_touched_up(repo):
    repo.commit({"f": "1\n2\n3\n4\n5\n"})
    repo.stage({"f": "one\n2\n3\n4\nfive\n"})
    repo.ok("stage", "--plan", repo.plan([change("f", [1], [1])], [change("f", [5], [5])]))
    repo.commit({"f": "ONE\n2\n3\n4\n5\n"})
    repo.ok("stage")
    assert repo.blob("", "f") == b"ONE\n2\n3\n4\nfive\n"


def test_a_conflict_with_later_work_keeps_the_waiting_groups(pair):
    pair.ok("stage", "--plan", pair.plan(*PARTS))
    pair.commit({"b.txt": "b\nsomething else\n"})
    pair.git("gc", "--quiet", "--prune=now")
    complaint = pair.refused("stage")
    assert "conflict with later work in b.txt" in complaint
    assert "\n+B" in pair.git(*re.search("`git (diff .*?)`", complaint)[1].split())
    assert "Left out group 2" in pair.ok("stage", "--skip")
    assert "no group is waiting" in pair.ok("stage")


def test_undoing_a_stage_restores_the_index(pair):
    before = pair.state()
    pair.ok("stage", "--plan", pair.plan(*PARTS))
    pair.ok("undo")
    assert pair.state() == before
    assert not (pair.root / ".git/SQUASH_MSG").exists()


def test_undoing_a_stage_keeps_the_users_commits(pair):
    pair.ok("stage", "--plan", pair.plan(*PARTS))
    pair.git("commit")
    pair.ok("undo")
    assert (pair.log(), staged(pair)) == (["Start", "Part 1"], ["b.txt"])


def test_a_split_says_how_to_undo_it_and_that_survives_gc(pair):
    pair.commit({}, "Both")
    before = pair.state()
    assert pair.ok("--plan", pair.plan(*PARTS, commit="HEAD"), "-y").endswith("git untangle undo\n")
    pair.git("reflog", "expire", "--expire=now", "--all")
    pair.git("gc", "--quiet", "--prune=now")
    pair.ok("undo")
    assert pair.state() == before
    assert "Nothing to undo" in pair.ok("undo")


def test_undo_refuses_to_drop_later_work(pair):
    pair.split(*PARTS)
    pair.commit({"c.txt": "c\n"})
    assert "would drop that later work" in pair.refused("undo")
    pair.git("switch", "-c", "other", "HEAD^")
    assert "switch back" in pair.refused("undo")


def test_each_worktree_has_its_own_undo(repo):
    start = repo.commit({"z": "z\n"})
    one, other = (Sandbox(repo.root.parent / name) for name in ("one", "other"))
    for worktree in (one, other):
        repo.git("worktree", "add", worktree.root)
        worktree.stage({"a.txt": f"{worktree.root.name}\n", "b.txt": "b\n"})
        worktree.split(*PARTS)
    untouched = other.state()
    assert "Nothing to undo" in repo.ok("undo")
    one.ok("undo")
    assert (one.head, other.state()) == (start, untouched)


@pytest.mark.parametrize("command", ["stage", "undo"])
@pytest.mark.parametrize("hotfix", [{"fix": "fix\n"}, {"a.txt": "fixed\nmore\n1\n"}])
def test_a_stashed_group_is_still_waiting_after_a_hotfix(repo, command, hotfix):
    repo.commit({"a.txt": "top\nmore\n1\n", "b.txt": "b\n"})
    repo.stage({"a.txt": "top\nmore\none\n", "b.txt": "B\n"})
    repo.ok("stage", "--plan", repo.plan(*PARTS))
    repo.git("stash")
    repo.commit(hotfix)
    repo.git("stash", "pop")
    repo.ok(command)
    assert staged(repo) == ["a.txt", "b.txt"][: 1 + (command == "undo")]
    assert repo.blob("", "a.txt") == (repo.root / "a.txt").read_bytes()


def test_a_hotfix_to_a_stashed_line_is_a_conflict_and_not_the_group(pair):
    pair.ok("stage", "--plan", pair.plan(*PARTS))
    pair.git("stash")
    pair.commit({"a.txt": "a\nA, fixed\n"})
    assert "conflict with later work in a.txt" in pair.refused("stage")


def test_a_group_that_only_the_index_held_comes_back_beside_another_file(pair):
    pair.write({"a.txt": "an experiment\n", "c.txt": "c\n"})
    pair.ok("stage", "--plan", pair.plan(*PARTS))
    pair.git("restore", "--staged", "a.txt")
    pair.git("add", "c.txt")
    pair.git("gc", "--quiet", "--prune=now")
    pair.ok("undo")
    assert (staged(pair), pair.blob("", "a.txt")) == (["a.txt", "b.txt", "c.txt"], b"a\nA\n")


def test_a_reverted_line_stays_out(pair):
    pair.ok("stage", "--plan", pair.plan(*PARTS))
    pair.git("commit", "-a")
    pair.git("revert", "--no-edit", "HEAD")
    assert "no group is waiting" in pair.ok("stage")


@pytest.mark.parametrize(("kept", "expected"), [("1\n2\n", "Staged 1 of"), ("1\n", "Staged 2 of")])
def test_the_rest_of_a_group_waits_unless_the_user_deleted_it(pair, kept, expected):
    pair.stage({"a.txt": "a\n1\n2\n"})
    pair.ok("stage", "--plan", pair.plan(*PARTS))
    pair.write({"a.txt": "a\n1\n"})
    pair.git("commit", "a.txt")
    pair.write({"a.txt": "a\n" + kept})
    assert expected in pair.ok("stage")


def test_a_merge_driver_swallows_nothing_and_a_renamed_file_is_followed(repo):
    text = "".join(f"line {number}\n" for number in range(9))
    repo.commit({"a.txt": "a\n", "b.txt": text, ".gitattributes": "* merge=ours\n"})
    repo.git("config", "merge.ours.driver", "true")
    repo.stage({"a.txt": "A\n", "b.txt": text + "waiting\n"})
    repo.ok("stage", "--plan", repo.plan(*PARTS))
    repo.commit({"b.txt": None, "c.txt": "first\n" + text})
    repo.ok("stage")
    assert repo.blob("", "c.txt") == f"first\n{text}waiting\n".encode()


def test_a_renamed_branch_keeps_its_stage_and_its_undo(pair):
    pair.ok("stage", "--plan", pair.plan(*PARTS))
    pair.git("branch", "-m", "renamed")
    pair.ok("undo")
    pair.split(*PARTS)
    pair.git("branch", "-m", "again")
    pair.ok("undo")
    assert (pair.log(), staged(pair)) == (["Start"], ["a.txt", "b.txt"])


def test_flags_of_entries_are_kept(pair):
    pair.stage({"new.txt": "new\n"})
    pair.git("update-index", "--skip-worktree", "b.txt", "new.txt")
    pair.git("update-index", "--assume-unchanged", "new.txt")
    flags = pair.git("ls-files", "-v")
    pair.ok("stage", "--plan", pair.plan(["a.txt"], ["b.txt", "new.txt"]))
    assert pair.git("ls-files", "-v") == "H a.txt\nS b.txt"
    pair.ok("undo")
    assert pair.git("ls-files", "-v") == flags


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_a_waiting_removal_outside_a_sparse_checkout_stays_outside(repo, index):
    repo.commit({"in/a": "a\n", "out/c": "c\n", "out/d": "d\n"})
    repo.git("sparse-checkout", "set", "--cone", index, "in")
    repo.stage({"in/a": "A\n"})
    repo.git("rm", "--sparse", "--cached", "out/c")
    repo.ok("stage", "--plan", repo.plan(["in/a"], ["out/c"]))
    assert repo.git("status", "--short") == "M  in/a"
    repo.git("commit")
    repo.ok("stage")
    assert repo.git("status", "--short") == "D  out/c"


def test_whole_files_are_staged_in_turn(repo):
    repo.commit({"old": "1\n2\n3\n4\n", "binary": b"\0", "gone": "x\n", "run": "run\n"})
    (repo.root / "run").chmod(0o755)
    (repo.root / "link").symlink_to("run")
    repo.stage({"old": None, "new": "1\n2\n3\n4\n5", "binary": b"\0\1", "gone": None, "empty": ""})
    tree, paths = repo.git("write-tree"), staged(repo)
    repo.ok("stage", "--plan", repo.plan(*([path] for path in paths)))
    for path in paths:
        assert staged(repo) == [path]
        repo.git("commit")
        repo.ok("stage")
    assert repo.git("rev-parse", "HEAD^{tree}") == tree
