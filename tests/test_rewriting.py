"""--commit: splitting and regrouping commits that exist."""

import shutil

import pytest

PARTS = ["a.txt"], ["b.txt"]
OTHER = "--author=Other <other@example.invalid>"


def test_descendants_are_replayed_with_their_authors_and_dates(pair):
    old = pair.commit({}, "Both\n\nReviewed-by: Other", OTHER, "--date=2020-02-02T02:02:02+05:30")
    pair.commit({"c.txt": "c\n"}, "Later\n\nIts body.", "--date=2021-01-01T00:00:00-08:00")
    pair.stage({"c.txt": "staged\n"})
    pair.write({"c.txt": "unstaged\n"})
    pair.hook("post-rewrite", '(echo "$1"; cat) > .git/rewritten')
    before, (_, both, later) = pair.state(), pair.log("%an %aI %T")
    pair.ok("--plan", pair.plan(*PARTS, commit="HEAD^"), "--yes")
    assert pair.work() == before[1]
    assert pair.log("%an %aI %T")[2:] == [both, later]
    assert pair.log("%an %aI %b")[1] == "Other 2020-02-02T02:02:02+05:30 Reviewed-by: Other\n"
    assert pair.log("%B")[-1] == "Later\n\nIts body.\n"
    rewritten = (pair.root / ".git/rewritten").read_text().split()
    assert rewritten == ["rebase", old, pair.git("rev-parse", "HEAD^"), before[0], pair.head]
    pair.ok("undo")
    assert pair.state() == before


def test_the_message_stays_whole_on_the_group_it_describes(shop):
    message = "Allow a discount\n\n#12 asked for this.\n"
    shop.commit({}, message)
    shop.ok("--commit", "HEAD", "--groups", 3, "--yes")
    [commit] = [oid for oid, text in zip(shop.log("%H"), shop.log("%B")) if text == message]
    assert "shop/cart.py" in shop.git("show", "--name-only", commit)


def test_regrouping_loses_no_message_and_credits_everyone(repo):
    start = repo.commit({"a.txt": "a\n"})
    repo.commit({"a.txt": "a\none\ntwo\n"}, "Count to two\n\nWith a body.", OTHER)
    repo.commit({"b.txt": "b\n"}, "Add b")
    repo.commit({}, "An empty commit")
    tip = repo.commit({"a.txt": "a\none\ntwo\nthree\n"}, "fixup! Count to two")
    repo.ok("--commit", f"{start}..HEAD", "--groups", 1, "--yes")
    _, message = repo.log("%an: %B")
    assert message.startswith("Other: Count to two\n\nWith a body.")
    for text in ("Add b", "An empty commit", "Co-authored-by: Tester <tester@"):
        assert text in message
    assert repo.git("diff", tip, "HEAD") == ""


def test_the_first_commit_can_be_split(repo):
    repo.commit({"a.txt": "a\n", "b.txt": "b\n"})
    repo.ok("--plan", repo.plan(*PARTS, commit="HEAD"), "--yes")
    assert repo.log() == ["Part 1", "Part 2"]


def test_a_focused_commit_is_left_alone(repo):
    repo.commit({"a.txt": "a\n"})
    tip = repo.commit({"a.txt": "A\n"}, "Shout")
    assert "left as it is" in repo.ok("--commit", "HEAD", "--yes")
    assert repo.head == tip


def test_pushed_commits_need_force(pair):
    pair.commit({}, "Both")
    clone = pair.clone("clone")
    plan = clone.plan(*PARTS, commit="HEAD")
    assert "already pushed" in clone.refused("--plan", plan, "--yes")
    clone.ok("--plan", plan, "--yes", "--force")
    assert len(clone.log()) == 3


@pytest.mark.parametrize(
    ("revision", "complaint"),
    [
        ("HEAD", "is a merge"),
        ("HEAD~2..HEAD", "is a merge"),
        ("HEAD^", "cannot be replayed"),
        ("apart", "not on the current branch"),
        ("HEAD..HEAD^", "holds no commits"),
        ("nonsense", "not a commit"),
    ],
)
def test_what_cannot_be_rewritten_is_declined(pair, revision, complaint):
    pair.commit({}, "Both")
    for branch in ("side", "apart"):
        pair.git("switch", "-c", branch, "main^")
        pair.commit({f"{branch}1": "1\n", f"{branch}2": "2\n"})
    pair.git("switch", "main")
    pair.git("merge", "side")
    assert complaint in pair.refused("--commit", revision, "--groups", 2, "--yes")


def test_the_edge_of_a_shallow_clone_is_declined(pair):
    pair.commit({}, "Both")
    assert "--unshallow" in pair.clone("clone", "--depth=1").refused("--commit", "HEAD")


@pytest.mark.parametrize("option", ["--single-branch", "--depth=1"])
def test_a_push_that_the_clone_does_not_track_needs_force(pair, option):
    clone = pair.clone("clone", option)
    clone.git("switch", "-c", "topic")
    clone.commit({"a.txt": "A\n", "b.txt": "B\n"})
    clone.git("push", "origin", "topic")
    plan = clone.plan(*PARTS, commit="HEAD")
    assert "does not track topic on origin" in clone.refused("--plan", plan, "--yes")
    clone.git("switch", "-C", "main")
    clone.ok("--plan", plan, "--yes")


@pytest.mark.parametrize("updates", ["true", "false"])
def test_stacked_branches_move_or_are_named_and_undo_takes_them_back(pair, updates):
    pair.git("config", "rebase.updateRefs", updates)
    pair.commit({}, "Both")
    for command in ("branch lower", "tag v1", "worktree add -b busy ../busy"):
        pair.git(*command.split())
    pair.commit({"c.txt": "c\n"}, "Later")
    refs = pair.git("for-each-ref")
    said = pair.ok("--plan", pair.plan(*PARTS, commit="HEAD^"), "--yes")
    lower, piece = pair.git("rev-parse", "lower", "HEAD^").split()
    stranded = "busy, the tag v1" if updates == "true" else "busy, lower, the tag v1"
    assert (lower == piece, f"old commits: {stranded}." in said) == (updates == "true", True)
    pair.ok("undo")
    assert pair.git("for-each-ref") == refs


def test_notes_and_the_change_id_follow_the_kept_message(shop):
    shop.commit({}, "Allow a discount\n\nChange-Id: I1")
    shop.git("notes", "add", "-m", "Reviewed")
    cart = (shop.root / "shop/cart.py").read_text()
    shop.commit(
        {"shop/cart.py": cart.replace("discount=0", "discount=0.0")}, "fixup! Allow a discount"
    )
    shop.ok("--commit", "HEAD~2..", "--groups", 3, "--yes")
    rows = shop.log("%s|%(trailers:key=Change-Id)%N")
    assert [row for row in rows if row[-1] != "|"] == ["Allow a discount|Change-Id: I1\nReviewed\n"]


def test_the_change_id_stays_when_every_message_is_new(pair):
    pair.commit({}, "Both\n\nChange-Id: I1")
    pair.ok("--plan", pair.plan(*PARTS, commit="HEAD"), "--yes")
    assert pair.log("%(trailers)") == ["", "Change-Id: I1\n", ""]


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
@pytest.mark.parametrize("options", [[], ["-S"]])
def test_other_headers_are_kept_and_a_dropped_signature_is_said(pair, tmp_path, options):
    pair.process("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    pair.git("config", "gpg.format", "ssh")
    pair.git("config", "user.signingKey", tmp_path / "key")
    pair.commit({}, "Both", "-S")
    pair.commit({"c.txt": "c\n"}, "Later")
    content = pair.git("cat-file", "commit", "HEAD").replace("\n\n", "\nchange-id kkkk\n\n")
    marked = pair.git("hash-object", "-wt", "commit", "--stdin", stdin=f"{content}\n".encode())
    pair.git("reset", marked)
    said = pair.ok("--plan", pair.plan(*PARTS, commit="HEAD^"), "--yes", *options)
    replayed = pair.git("cat-file", "commit", "HEAD")
    assert ("\nchange-id kkkk\n" in replayed, pair.log()[-1]) == (True, "Later")
    assert ("\ngpgsig" in replayed, "Dropped 1 signature" in said) == (bool(options), not options)
    assert pair.git("diff", marked, "HEAD") == ""
