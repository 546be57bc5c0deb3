"""The user's hooks, signing and --verify hold as under `git commit`."""

import shlex
import shutil

import pytest
from sandbox import change

PARTS = ["a.txt"], ["b.txt"]


def recorded(repo):
    return (repo.root / ".git/calls").read_text().split("\n")[:-1]


def test_pre_commit_sees_the_whole_change_once_with_our_hook_muted(pair):
    pair.hook("pre-commit", "echo $UNTANGLE $(git diff --cached --name-only) >> .git/calls")
    pair.hook("post-commit", "echo post >> .git/calls")
    pair.split(*PARTS)
    assert recorded(pair) == ["skip a.txt b.txt", "post", "post"]


@pytest.mark.parametrize("name", ["pre-commit", "prepare-commit-msg", "commit-msg"])
def test_a_refusing_hook_stops_everything(pair, name):
    pair.hook(name, "exit 1" if name == "pre-commit" else '! grep -q "Part 2" "$1"')
    assert f"your {name} hook refused" in pair.refused("--plan", pair.plan(*PARTS), "--yes")


def test_no_verify_skips_the_same_hooks_as_git(pair):
    for name in ("pre-commit", "prepare-commit-msg", "commit-msg"):
        pair.hook(name, f"echo {name} >> .git/calls")
    pair.split(*PARTS, options=["--no-verify"])
    assert recorded(pair) == ["prepare-commit-msg"] * 2


def test_a_hook_that_changes_what_is_staged_stops_the_split(pair):
    pair.hook("pre-commit", "echo formatted >> a.txt; git add a.txt")
    result = pair.untangle("--plan", pair.plan(*PARTS), "--yes")
    assert "pre-commit hook changed what is staged" in result.err
    assert (result.status, pair.log()) == (2, ["Start"])


def test_each_commit_gets_its_own_trailer(pair):
    pair.hook("commit-msg", 'printf "\\nChange-Id: $$\\n" >> "$1"', folder="elsewhere")
    pair.git("config", "core.hooksPath", "elsewhere")
    pair.split(*PARTS, options=["--signoff"])
    first, second = pair.log("%B")[1:]
    assert first.startswith("Part 1\n\nSigned-off-by: Tester <tester@example.invalid>\n")
    assert first.split("Change-Id")[1] != second.split("Change-Id")[1]


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
@pytest.mark.parametrize(
    ("setting", "options", "signed"),
    [("true", [], True), ("false", ["-S"], True), ("true", ["--no-gpg-sign"], False)],
)
def test_signing(pair, tmp_path, setting, options, signed):
    pair.process("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key")
    pair.git("config", "gpg.format", "ssh")
    pair.git("config", "user.signingKey", tmp_path / "key")
    pair.git("config", "commit.gpgsign", setting)
    pair.split(*PARTS, options=options)
    for commit in ("HEAD", "HEAD^"):
        assert ("SSH SIGNATURE" in pair.git("cat-file", "commit", commit)) is signed


def test_a_failing_signer_is_a_refusal(pair):
    pair.git("config", "commit.gpgsign", "true")
    pair.git("config", "gpg.program", "false")
    assert "nothing was committed" in pair.refused("--plan", pair.plan(*PARTS), "--yes")


def test_verify_runs_on_each_commit_away_from_the_working_files(pair, tmp_path):
    pair.write({"a.txt": "unstaged\n"})
    command = f"test ! -e built && touch built && echo $(cat *.txt) >> {tmp_path / 'seen'}"
    pair.split(*PARTS, options=["--verify", command])
    assert (tmp_path / "seen").read_text() == "a A b\na A b B\n"


@pytest.mark.parametrize(
    ("test", "subjects"),
    [
        ("grep -q B b.txt || ! grep -q A a.txt", ["Part 2", "Part 1"]),
        ("test $(wc -l < a.txt) = $(wc -l < b.txt)", ["Part 1"]),
    ],
)
def test_verify_offers_the_nearest_plan_that_passes(pair, test, subjects):
    complaint = pair.refused("--plan", pair.plan(*PARTS), "-y", "--verify", f"echo seen; {test}")
    assert "commit 1 (Part 1) fails" in complaint
    assert "  | seen" in complaint
    pair.ok(*shlex.split(complaint.rpartition("passes: git untangle")[2]))
    assert pair.log()[1:] == subjects


def test_verify_says_when_no_order_can_help(pair):
    assert "no order can help" in pair.refused("--yes", "--verify", "false")


@pytest.mark.parametrize(
    ("intruder", "complaint", "subjects"),
    [
        ("git commit -q --only --allow-empty -m Other", "HEAD moved", ["Start", "Other"]),
        ("git switch -q -c other", "HEAD moved", ["Start"]),
        ("git reset -q b.txt", "changed what is staged", ["Start"]),
        ("touch .git/index.lock", "index.lock exists", ["Start"]),
    ],
)
def test_a_race_is_refused(pair, intruder, complaint, subjects):
    plan = pair.plan([change("a.txt", [], [2]), "b.txt"])
    result = pair.untangle("--plan", plan, "--yes", "--verify", f"cd {pair.root} && {intruder}")
    assert (result.status, pair.log()) == (2, subjects)
    assert complaint in result.err
    assert (pair.root / ".git/index.lock").exists() is ("lock" in intruder)
