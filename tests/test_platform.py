"""Surroundings that are usual on Windows, set up here."""

import os
import shutil
import sys
from pathlib import Path

from utango_hook.git.messages import in_editor
from utango_hook.git.repo import Repo


def test_a_git_in_the_checkout_is_never_run(pair):
    pair.hook("git", "touch ran; exit 1", folder=".")
    path = f".{os.pathsep}{os.pathsep}{os.environ['PATH']}"
    result = pair.process(sys.executable, "-m", "utango_hook", "--yes", PATH=path)
    assert (result.status, (pair.root / "ran").exists()) == (0, False)


def test_piped_output_is_utf_8(pair):
    command = (sys.executable, "-m", "utango_hook", "--dry-run", "-m", "Zażółć")
    assert "Zażółć" in pair.process(*command, PYTHONIOENCODING="cp1252").out


def test_the_editor_starts_without_sh_on_path(repo, tmp_path, monkeypatch):
    Path(tmp_path, "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("GIT_EDITOR", "echo edited >")
    assert in_editor(Repo.find(str(repo.root)), "message", b"") == b"edited\n"
