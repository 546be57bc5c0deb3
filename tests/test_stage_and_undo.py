"""`git untangle stage` and `git untangle undo`."""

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
    assert "conflict with later work" in pair.refused("stage")
    assert pair.blob("refs/untangle/main/stage", "b.txt") == b"b\nB\n"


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
