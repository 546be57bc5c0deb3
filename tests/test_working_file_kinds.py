"""Every kind of file and of repository, with the working files as the source."""

import os

import pytest
from sandbox import Sandbox

ODD = ["with space", 'quo"te', "tab\there", "new\nline", "-dash", "[glob]*", os.fsdecode(b"\xff")]
BEFORE = {
    "crlf.txt": b"a\r\nb\r\n",
    "open.txt": b"no end",
    "latin.txt": b"caf\xe9\n",
    "wide.txt": "a\n".encode("utf-16"),
    "binary": b"\0\1",
    "emptied.txt": b"text\n",
    "run.sh": b"true\n",
    "becomes-link": b"file\n",
    "becomes-folder": b"file\n",
    "Case.txt": b"only the name changes\n",
    "sub/kept.txt": b"kept\n",
} | dict.fromkeys(ODD, b"odd\n")
AFTER = {
    "crlf.txt": b"a\r\nb\nc\r\n",
    "open.txt": b"no end\nmore",
    "latin.txt": b"caf\xe9s\n",
    "wide.txt": "b\n".encode("utf-16"),
    "binary": b"\0\2",
    "emptied.txt": b"",
    "empty.txt": b"",
    "becomes-link": None,
    "becomes-folder": None,
    "becomes-folder/inner": b"inner\n",
    "Case.txt": None,
    "case.txt": BEFORE["Case.txt"],
} | dict.fromkeys(ODD, b"odder\n")

FORMS = {
    "plain": [],
    "split index": [("update-index", "--split-index")],
    "detached": [("checkout", "--quiet", "--detach")],
    "sparse index": [
        ("sparse-checkout", "set", "--sparse-index", "becomes-folder", "--skip-checks")
    ],
    "diff settings": [
        ("config", "diff.noprefix", "true"),
        ("config", "diff.external", "false"),
        ("config", "color.ui", "always"),
    ],
}


def make_mess(repo):
    repo.write(AFTER)
    (repo.root / "run.sh").chmod(0o755)
    (repo.root / "becomes-link").symlink_to("run.sh")


def split_like_git_add(repo):
    before = repo.state()
    repo.ok("-A", "--groups", 4, "--yes")
    made = repo.git("rev-parse", "HEAD^{tree}")
    assert (repo.git("status", "--short"), repo.work()[1]) == ("", before[1][1])
    repo.ok("undo")
    assert repo.state() == before
    repo.git("add", "--all")
    assert repo.git("write-tree") == made


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_the_commits_add_up_to_what_git_add_stages(tmp_path, form, hashes):
    repo = Sandbox.create(tmp_path / "repo", f"--object-format={hashes}")
    repo.commit(BEFORE)
    for command in FORMS[form]:
        repo.git(*command)
    make_mess(repo)
    split_like_git_add(repo)


def test_before_the_first_commit(repo):
    repo.write(BEFORE)
    split_like_git_add(repo)


def test_in_a_linked_worktree_of_a_shallow_clone(repo, tmp_path):
    repo.commit({"first": "1\n"})
    repo.commit(BEFORE)
    clone = repo.clone("shallow", "--depth=1")
    clone.git("worktree", "add", "--quiet", tmp_path / "linked")
    untouched, linked = clone.state(), Sandbox(tmp_path / "linked")
    make_mess(linked)
    split_like_git_add(linked)
    assert clone.state() == untouched


def test_a_submodule_moves_whole(repo):
    inner = Sandbox.create(repo.root / "inner")
    inner.commit({"a": "1\n"})
    repo.commit(BEFORE)
    inner.commit({"a": "2\n"})
    make_mess(repo)
    split_like_git_add(repo)


@pytest.mark.parametrize("obstacle", ["lock", "signer", "merge", "edit"])
def test_an_obstacle_changes_nothing(repo, obstacle):
    repo.commit(BEFORE)
    make_mess(repo)
    plan = repo.save(repo.proposal("-A"))
    if obstacle == "signer":
        repo.git("config", "commit.gpgsign", "true")
        repo.git("config", "gpg.program", "false")
    else:
        path = {"lock": ".git/index.lock", "merge": ".git/MERGE_HEAD", "edit": "open.txt"}[obstacle]
        repo.write({path: repo.head + "\n"})
    assert repo.refused("--plan", plan, "--yes")
    assert (repo.root / ".git/index.lock").exists() == (obstacle == "lock")
