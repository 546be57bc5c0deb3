"""The hook, under real runs of `git commit`."""

import os
import subprocess
import sys

import pytest
from sandbox import PROJECT, Sandbox

WARNING = "seems to mix"


@pytest.fixture
def hooked(shop):
    shop.ok("install")
    return shop


def commit(repo, *options, **variables):
    return repo.process("git", "commit", "--quiet", "-m", "Work", *options, **variables)


def test_a_tangle_is_let_through_with_a_command_that_splits_it(hooked):
    result = commit(hooked)
    assert result.status == 0
    assert "Rename fetch_all to load_all  (shop/report.py, shop/stock.py)" in result.err
    assert len(result.err.splitlines()) <= 6
    command = result.err.rpartition("made: ")[2].strip()
    assert hooked.process("sh", "-c", f"{command} --yes").err == ""
    assert len(hooked.log()) == 5


def test_a_warning_that_nobody_reads_stops_no_commit(hooked):
    reading, writing = os.pipe()
    os.close(reading)
    subprocess.run(["git", "commit", "--quiet", "-m", "Work"], cwd=hooked.root, stderr=writing)
    os.close(writing)
    assert len(hooked.log()) == 2


def test_an_installation_that_lost_a_package_stops_no_commit(hooked, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['utango_hook'] = None")
    result = commit(hooked, PYTHONPATH=str(tmp_path))
    assert (result.status, "ModuleNotFoundError" in result.err) == (0, True)


def test_the_command_works_where_ours_is_not_on_path(hooked, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(hooked.process("sh", "-c", "command -v git").out.strip())
    command = commit(hooked, PATH=str(tmp_path / "bin")).err.rpartition("made: ")[2].strip()
    assert hooked.process("/bin/sh", "-c", f"{command} -y", PATH=str(tmp_path / "bin")).status == 0


def test_blocking_says_how_to_pass_once(hooked):
    hooked.write({".untangle.toml": 'mode = "block"\n'})
    result = commit(hooked)
    assert (result.status, len(hooked.log())) == (1, 1)
    assert "UNTANGLE=skip git commit" in result.err
    assert commit(hooked, UNTANGLE="skip") == (0, "", "")


def test_exactly_the_pending_change_is_judged(hooked):
    assert commit(hooked, "shop/cart.py", "tests").err == ""
    hooked.git("reset", "HEAD^")
    assert WARNING in commit(hooked, "-a").err


def test_in_a_linked_worktree(hooked):
    linked = Sandbox(hooked.root.parent / "linked")
    hooked.git("worktree", "add", linked.root)
    linked.git("read-tree", "-um", hooked.git("write-tree"))
    assert WARNING in commit(linked).err


def test_the_first_commit_and_our_own_are_silent(hooked):
    hooked.git("config", "untangle.mode", "block")
    hooked.ok("stage", "--groups", 1)
    assert commit(hooked) == (0, "", "")
    hooked.git("reset", "--soft", "HEAD^")
    assert hooked.process("git", "untangle", "--yes", "--groups", "1").err == ""
    hooked.git("checkout", "--orphan", "fresh")
    assert commit(hooked) == (0, "", "")


def test_an_amended_commit_is_judged_whole_and_only_once(hooked):
    commit(hooked, "shop/cart.py", "tests")
    assert "shop/cart.py" in commit(hooked, "--amend").err
    assert commit(hooked, "--amend") == (0, "", "")


def test_a_spent_budget_is_one_line_and_no_failure(hooked):
    hooked.git("config", "untangle.mode", "block")
    hooked.git("config", "untangle.timeout", "0.001")
    assert commit(hooked) == (
        0,
        "",
        "git-untangle: not checked: it took over 0.001 s (untangle.timeout)\n",
    )


def test_an_internal_error_is_one_line_and_no_failure(shop, monkeypatch):
    monkeypatch.setattr("utango_hook.model.analysis.build_delta", lambda _: 1 / 0)
    status, _, complaint = shop.untangle("hook")
    assert (status, complaint.count("\n")) == (0, 1)
    assert "internal error" in complaint


@pytest.mark.parametrize(
    ("shebang", "script"),
    [
        ("#!/bin/sh", "echo theirs >&2; exit 3"),
        (f"#!{sys.executable}", "raise SystemExit('theirs')"),
    ],
)
def test_install_is_repeatable_and_keeps_an_existing_hook(shop, shebang, script):
    shop.hook("pre-commit", script, shebang=shebang)
    hooks = shop.root / ".git/hooks"
    before = {file: file.read_bytes() for file in hooks.iterdir()}
    shop.ok("install")
    shop.ok("install")
    result = commit(shop)
    assert (result.status, result.err.count(WARNING), result.err.count("theirs")) == (1, 1, 1)
    shop.ok("uninstall")
    assert "not installed" in shop.ok("uninstall")
    assert {file: file.read_bytes() for file in hooks.iterdir()} == before


def test_a_shared_hooks_folder_is_not_edited_unasked(shop):
    shop.hook("pre-commit", "echo theirs >&2", folder=".githooks")
    shop.git("config", "core.hooksPath", ".githooks")
    assert "may be shared or tracked" in shop.refused("install")
    shop.ok("install", "--force")
    result = commit(shop)
    assert WARNING in result.err
    assert "theirs" in result.err


def test_a_removed_installation_does_not_stop_commits(hooked):
    hook = hooked.root / ".git/hooks/pre-commit"
    hook.write_text(hook.read_text().replace("git-untangle", "gone"))
    assert commit(hooked).status == 0


@pytest.mark.parametrize("is_linked", [False, True])
def test_from_a_subfolder_the_pending_commit_is_judged(shop, is_linked):
    shop.hook("pre-commit", "cd shop && git untangle hook")
    if is_linked:
        tree = shop.git("write-tree")
        shop.git("worktree", "add", "../linked")
        shop = Sandbox(shop.root.parent / "linked")
        shop.git("read-tree", "-um", tree)
    shop.write({".untangle.toml": 'mode = "block"\n'})
    assert commit(shop).status == 1
    shop.git("reset", "shop", "tests")
    assert commit(shop) == (0, "", "")


@pytest.mark.parametrize("line", ["git untangle hook", "installed"])
@pytest.mark.parametrize(
    ("module", "text"), [("numpy", "import os; os._exit(1)"), ("selectors", "")]
)
def test_a_crash_is_no_verdict(hooked, tmp_path, line, module, text):
    if line != "installed":
        hooked.hook("pre-commit", line)
    hooked.git("config", "untangle.mode", "block")
    (tmp_path / f"{module}.py").write_text(text)
    result = commit(hooked, PYTHONPATH=str(tmp_path))
    assert (result.status, "not checked" in result.err) == (0, True)


def test_the_documented_line_blocks_only_a_tangle_and_needs_no_installation(shop):
    manual = (PROJECT / "docs/hook.md").read_text()
    line = manual.partition("# .husky/pre-commit\n")[2].partition("\n")[0]
    assert f"run: {line}" in manual
    shop.hook("pre-commit", line, shebang="#!/bin/sh -e")
    shop.git("config", "untangle.mode", "block")
    assert commit(shop).status == 1
    folders = [f for f in os.get_exec_path() if not os.path.exists(f"{f}/git-untangle")]
    assert commit(shop, PATH=os.pathsep.join(folders)) == (0, "", "")


def test_install_gives_a_frameworks_own_set_up(shop):
    shop.write({"lefthook.yml": ""})
    assert "      run: if command -v git-untangle" in shop.refused("install")
    shop.process("pre-commit", "install")
    hook = (shop.root / ".git/hooks/pre-commit").read_text()
    assert "- id: untangle" in shop.refused("install")
    assert (shop.root / ".git/hooks/pre-commit").read_text() == hook


def test_a_plainly_focused_commit_loads_no_model(repo):
    text = "def {0}(total):\n    return round(total)\n".format
    repo.commit({"a.py": text("net_price"), "test_a.py": "import a\n"})
    repo.stage({"a.py": text("net_price") + "\n\n" + text("gross_price")})
    imports = repo.process("git-untangle", "hook", PYTHONPROFILEIMPORTTIME="1").err
    assert "model.gate" in imports
    assert not any(name in imports for name in ("numpy", "onnxruntime"))


def test_work_on_another_core_is_done_here_if_that_process_dies():
    script = """
import os
from utango_hook.background import on_another_core

here = os.getpid()
assert on_another_core(os.getpid)() != here
assert on_another_core(lambda: "done" if os.getpid() == here else os._exit(1))() == "done"
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_work_on_another_core_holds_no_pipe_that_a_timeout_has_to_close():
    script = """
import os
from utango_hook.background import on_another_core

def is_open():
    return os.path.exists(f"/dev/fd/{held}")

held = os.dup2(os.pipe()[1], 50)
assert is_open() and not on_another_core(is_open)()
"""
    subprocess.run([sys.executable, "-c", script], check=True)
