"""Every form and state that a repository can be in."""

import os

import pytest
from sandbox import Sandbox

from utango_hook.change import reading
from utango_hook.errors import UntangleError
from utango_hook.git.repo import Repo

PARTS = ["a.txt"], ["b.txt"]
EDITS = {"a.txt": "a\nA\n", "b.txt": "b\nB\n"}


def test_outside_a_repository(tmp_path):
    result = Sandbox(tmp_path / "home").process("git", "untangle")
    assert result == (2, "", "git-untangle: not a git repository; run this inside one\n")


def test_nothing_staged_is_no_error(repo):
    repo.commit({"a": "a\n"})
    repo.write({"a": "unstaged\n"})
    assert repo.ok("--yes").startswith("Nothing is staged")
    assert repo.proposal()["groups"] == []


def test_a_half_staged_file_keeps_its_unstaged_half(pair):
    pair.write({"a.txt": "a\nA\nunstaged\n", "untracked": "u\n"})
    pair.split(*PARTS)
    assert pair.git("status", "--short") == " M a.txt\n?? untracked"


def test_intent_to_add_is_not_committed(pair):
    pair.write({"later": "content\n"})
    pair.git("add", "-N", "later")
    pair.split(*PARTS)
    assert pair.git("status", "--short") == " A later"


@pytest.mark.parametrize("option", ["--object-format=sha256", "--ref-format=reftable"])
def test_other_formats(tmp_path, option):
    if Sandbox(tmp_path).process("git", "init", option, "repo").status:
        pytest.skip("this git lacks the format")
    repo = Sandbox(tmp_path / "repo")
    start = repo.commit({"a.txt": "a\n", "b.txt": "b\n"})
    repo.stage(EDITS)
    repo.split(*PARTS, options=["--verify", "test -f a.txt"])
    repo.ok("undo")
    assert repo.head == start


@pytest.mark.parametrize("command", ["update-index --split-index", "checkout --detach"])
def test_a_split_index_and_a_detached_head(pair, command):
    pair.git(*command.split())
    pair.split(*PARTS)
    assert pair.log() == ["Start", "Part 1", "Part 2"]


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_sparse_checkout(repo, index):
    repo.commit({"in/a": "a\n", "in/b": "b\n", "out/c": "c\n"})
    repo.git("sparse-checkout", "set", "--cone", index, "in")
    repo.stage({"in/a": "A\n", "in/b": "B\n"})
    repo.split(["in/a"], ["in/b"])
    assert repo.blob("HEAD^", "out/c") == b"c\n"


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--filter=tree:0"])
def test_incomplete_clones_need_no_network(repo, option):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.commit({"a.txt": "older\n", "b.txt": "older too\n"})
    repo.commit({"a.txt": "a\n", "b.txt": "b\n"})
    clone = repo.clone("clone", option)
    clone.stage(EDITS)
    packs = set(clone.root.glob(".git/objects/pack/*"))
    clone.split(*PARTS)
    assert set(clone.root.glob(".git/objects/pack/*")) == packs


def test_an_unborn_branch_and_its_undo(repo):
    repo.stage(EDITS)
    before = repo.state()
    repo.split(*PARTS)
    assert set(repo.tree("HEAD^")) == {"a.txt"}
    repo.ok("undo")
    assert repo.state() == before


def test_from_a_subfolder(pair):
    pair.stage({"deep/c.txt": "c\n"})
    pair.git("config", "diff.relative", "true")
    inside = Sandbox(pair.root / "deep")
    assert inside.proposal() == pair.proposal()
    inside.ok("--plan", pair.plan(["deep/c.txt"], ["a.txt", "b.txt"]), "--yes")
    assert set(pair.tree("HEAD^")) == {"a.txt", "b.txt", "deep/c.txt"}


def test_diff_settings_do_not_change_the_plan(shop, monkeypatch):
    expected = shop.proposal()
    shop.write({".git/info/attributes": "*.py diff=shouted\n"})
    for setting in (
        *("diff.noprefix=true", "diff.external=false", "diff.shouted.textconv=tr a-z A-Z <"),
        *("color.ui=always", "diff.context=9", "diff.interHunkContext=9", "diff.renames=copies"),
        *("diff.algorithm=patience", "diff.mnemonicPrefix=true", "core.abbrev=5"),
    ):
        shop.git("config", *setting.split("="))
    monkeypatch.setenv("GIT_DIFF_OPTS", "-u7")
    assert shop.proposal() == expected


def conflict(repo, command):
    repo.commit({"f": "base\n"})
    repo.git("switch", "-c", "side")
    repo.commit({"f": "side\n"})
    repo.git("switch", "main")
    repo.commit({"f": "main\n"})
    assert repo.process("git", command, "side").status


@pytest.mark.parametrize("command", ["merge", "cherry-pick", "revert", "rebase"])
def test_an_operation_under_way_is_declined_and_the_hook_is_silent(repo, command):
    conflict(repo, command)
    repo.stage({"f": "resolved\n"})
    assert f"a {command} is under way" in repo.refused("--yes")
    assert repo.untangle("hook") == (0, "", "")


def test_unmerged_paths_are_declined(repo):
    conflict(repo, "merge")
    repo.git("merge", "--quit")
    assert "f is unmerged" in repo.refused("--yes")


def test_a_rebase_stopped_at_edit_can_be_split(pair):
    pair.commit({}, "Both")
    pair.commit({"c.txt": "c\n"}, "Later")
    pair.git("rebase", "-i", "HEAD~2", GIT_SEQUENCE_EDITOR="sed -i.old 1s/pick/edit/")
    pair.ok("--plan", pair.plan(*PARTS, commit="HEAD"), "--yes")
    pair.git("rebase", "--continue")
    assert pair.log() == ["Start", "Part 1", "Part 2", "Later"]


def test_a_change_past_the_limit_is_refused(repo):
    repo.stage({f"part{number}": f"{number}\n" * 200_000 for number in range(3)})
    assert "the limit is 500,000" in repo.refused("--json")


@pytest.mark.parametrize("edit", ["a long line " * 20_000, "x"], ids=["in the patch", "around it"])
def test_too_much_text_is_refused_before_it_is_read(repo, monkeypatch, edit):
    monkeypatch.setattr(reading, "MAX_TEXT_BYTES", 1 << 20)
    repo.commit({f"part{number}": f"{number}\n" * 40_000 for number in range(9)})
    repo.stage({f"part{number}": f"{number}\n" * 40_000 + edit for number in range(9)})
    monkeypatch.setattr(Repo, "objects", None)
    with pytest.raises(UntangleError, match="hold over 1 MiB of text; commit vendored"):
        reading.read_staged(Repo.find(str(repo.root)), "HEAD")


def test_an_old_git_is_refused(pair):
    script = '[ "$1" = version ] && echo git version 2.38.5 && exit; PATH=${PATH#*:} exec git "$@"'
    pair.hook("git", script, folder="../bin")
    path = f"{pair.root.parent / 'bin'}{os.pathsep}{os.environ['PATH']}"
    result = pair.process("git-untangle", "--yes", PATH=path)
    assert result == (2, "", "git-untangle: git 2.38 is too old; install git 2.39 or later\n")


def test_nothing_is_fetched_by_a_git_that_ignores_no_lazy_fetch(repo):
    repo.git("config", "uploadpack.allowFilter", "true")
    for text in ("older\n", "old\n", "new\n"):
        repo.commit({"a.txt": text, "b.txt": text})
    clone = repo.clone("clone", "--filter=blob:none")
    clone.hook("git", 'unset GIT_NO_LAZY_FETCH; PATH=${PATH#*:} exec git "$@"', folder="../bin")
    packs = set(clone.root.glob(".git/objects/pack/*"))
    path = f"{clone.root.parent / 'bin'}{os.pathsep}{os.environ['PATH']}"
    result = clone.process("git-untangle", "check", "HEAD^", PATH=path)
    assert "lacks the files' contents" in result.err
    assert set(clone.root.glob(".git/objects/pack/*")) == packs
