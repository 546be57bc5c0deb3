"""A run that is killed at any step loses nothing."""

import os
import shutil
import signal
import subprocess
import time
from itertools import count

import pytest
from sandbox import Sandbox

PARTS = ["a.txt"], ["b.txt"]
# Stands in for git, and signals its caller once the numbered call is over.
KILLER = """\
PATH=${PATH#*:} git "$@"; status=$?
echo >> "$CALLS"
[ $(wc -l < "$CALLS") -eq "$STEP" ] && kill -s "$SIGNAL" $PPID
exit $status"""


@pytest.fixture(autouse=True)
def interruptible():
    """A shell's background job ignores Ctrl+C, and would hand that on to the programs tested."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def killed_at_each_step(repo, name, *arguments):
    """A copy of the repository after each run."""
    repo.hook("git", KILLER, folder="../bin")
    path = f"{repo.root.parent / 'bin'}{os.pathsep}{os.environ['PATH']}"
    for step in count(1):
        copy = Sandbox(shutil.copytree(repo.root, repo.root.with_name(f"step{step}")))
        calls = copy.root.with_suffix(".calls")
        variables = {"PATH": path, "CALLS": str(calls), "STEP": str(step), "SIGNAL": name}
        result = copy.process("git-untangle", *arguments, **variables)
        assert "Traceback" not in result.err
        if len(calls.read_text()) < step:
            assert (result.status, step > 10) == (0, True)
            return
        yield copy


@pytest.mark.parametrize("name", ["INT", "TERM", "KILL"])
def test_a_split_leaves_the_old_state_or_the_whole_new_one(pair, name):
    pair.write({"a.txt": "a\nA\nunstaged\n"})
    seen = set()
    for copy in killed_at_each_step(pair, name, "--plan", pair.plan(*PARTS), "--yes"):
        seen.add(tuple(copy.log()))
        assert copy.git("write-tree") == pair.git("write-tree")
        assert (copy.root / "a.txt").read_text() == "a\nA\nunstaged\n"
        copy.ok("undo")
        assert copy.head == pair.head
    assert seen == {("Start",), ("Start", "Part 1", "Part 2")}


@pytest.mark.parametrize("name", ["INT", "TERM"])
def test_a_burst_of_signals_gives_one_message(pair, name):
    burst = f"for n in $(seq 5000); do kill -s {name} $PPID 2>&- || break; done"
    pair.hook("git", burst, folder="../bin")
    path = f"{pair.root.parent / 'bin'}{os.pathsep}{os.environ['PATH']}"
    result = pair.process("git-untangle", "--yes", PATH=path)
    assert (result.err, pair.log()) == ("git-untangle: interrupted\n", ["Start"])


def test_a_killed_stage_can_always_be_undone(pair):
    pair.write({"b.txt": "only the index has the staged version\n"})
    for copy in killed_at_each_step(pair, "KILL", "stage", "--plan", pair.plan(*PARTS)):
        copy.ok("undo")
        assert copy.git("write-tree") == pair.git("write-tree")


def test_edits_that_pre_commit_hid_when_killed_can_be_restored(pair):
    hook = "{id: slow, name: slow, language: system, entry: sh -c 'touch .git/running; sleep 60'}"
    pair.write({".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks:\n  - {hook}\n"})
    pair.git("add", ".pre-commit-config.yaml")
    assert pair.process("pre-commit", "install").status == 0
    pair.write({"a.txt": "a\nA\na day's work\n"})
    run = subprocess.Popen(["git-untangle", "--yes"], cwd=pair.root, start_new_session=True)
    while not (pair.root / ".git/running").exists():
        assert run.poll() is None
        time.sleep(0.02)
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    assert (pair.root / "a.txt").read_text() == "a\nA\n"

    pair.git("gc", "--quiet", "--prune=now")
    notice = pair.untangle("--dry-run").err
    pair.process("sh", "-c", notice.partition("to restore them: ")[2].partition("\n")[0])
    assert (pair.root / "a.txt").read_text() == "a\nA\na day's work\n"
    assert (pair.untangle("--dry-run").err, pair.log()) == ("", ["Start"])
