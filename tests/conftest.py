import os
import sysconfig

import pytest
from sandbox import Sandbox

from utango_hook.demo import make_repo

_FOREIGN = (
    "PYTHONSAFEPATH",
    "GIT_",
    "GITHUB_",
    "GITLAB_",
    "CI_",
    "PRE_COMMIT",
    "UNTANGLE",
    "XDG_",
    "TMUX",
)


@pytest.fixture(autouse=True)
def sealed(tmp_path, monkeypatch):
    """No test sees the user's git settings, editor, repository or CI service."""
    for name in list(os.environ):
        if name.startswith(_FOREIGN) or name in ("EDITOR", "VISUAL", "NO_COLOR", "EMAIL"):
            monkeypatch.delenv(name)
    home, scratch = tmp_path / "home", tmp_path / "scratch"
    home.mkdir()
    scratch.mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = main\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    variables = {
        "HOME": home,
        "TMPDIR": scratch,
        "GIT_CONFIG_NOSYSTEM": 1,
        "GIT_CEILING_DIRECTORIES": tmp_path,
        "GIT_EDITOR": "true",
        "UNTANGLE_DEBUG": 1,
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    monkeypatch.chdir(scratch)


@pytest.fixture
def repo(tmp_path):
    return Sandbox.create(tmp_path / "repo")


@pytest.fixture
def pair(repo):
    """Two committed files, and a staged edit to each."""
    repo.commit({"a.txt": "a\n", "b.txt": "b\n"})
    repo.stage({"a.txt": "a\nA\n", "b.txt": "b\nB\n"})
    return repo


@pytest.fixture
def shop(tmp_path):
    """The demo: a feature, a rename and a typo, staged together."""
    (tmp_path / "shop").mkdir()
    make_repo(tmp_path / "shop")
    sandbox = Sandbox(tmp_path / "shop")
    sandbox.git("config", "untangle.timeout", "60")  # A busy machine must not fail a test.
    return sandbox
