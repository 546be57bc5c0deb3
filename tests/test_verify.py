"""--verify tests each commit's own code, with the project's installed packages."""

import os
import shutil
import sys

import pytest

PARTS = ["src/shop/stock.py"], ["src/shop/report.py"]
FINDER = """\
import sys, importlib.util
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "shop":
            return importlib.util.spec_from_file_location(name, {!r})
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("place", [".venv", "../elsewhere"])
@pytest.mark.parametrize("style", ["path", "finder"])
def test_an_editable_install_does_not_lead_to_the_working_files(repo, place, style):
    files = {"stock.py": "old = 1\n", "report.py": "import dep\nfrom shop.stock import old\n"}
    files = {f"src/shop/{name}": text for name, text in {**files, "__init__.py": ""}.items()}
    repo.commit({**files, ".gitignore": ".venv\n"})
    repo.stage({path: text.replace("old", "new") for path, text in files.items()})
    repo.process(sys.executable, "-m", "venv", "--without-pip", place)
    [site] = (repo.root / place).glob("lib/*/site-packages")
    (site / "dep.py").touch()
    (site / "hook.py").write_text(FINDER.format(str(repo.root / "src/shop/__init__.py")))
    (site / "shop.pth").write_text(f"{repo.root}/src" if style == "path" else "import hook")
    python = ".venv/bin/python" if place == ".venv" else repo.root / place / "bin/python"
    command = f"{python} -Bc 'import shop.report'"
    complaint = repo.refused("--plan", repo.plan(*PARTS), "--yes", "--verify", command)
    assert "cannot import name 'old'" in complaint
    assert "the plan above passes" in complaint


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_node_modules_are_there_and_their_workspace_links_lead_to_the_commit(repo, tmp_path):
    script = "console.log(require('dep'), require('./app'))"
    repo.commit({"lib/index.js": "module.exports = 1", "app.js": "module.exports = 1"})
    repo.commit({".gitignore": "node_modules\n", "run.js": script})
    repo.stage({"lib/index.js": "module.exports = 2", "app.js": "module.exports = 2"})
    repo.write({"node_modules/dep/index.js": "module.exports = require('lib')"})
    (repo.root / "node_modules/lib").symlink_to("../lib")
    command = f"node run.js >> {tmp_path / 'seen'} && echo >> node_modules/dep/index.js"
    repo.split(["app.js"], ["lib/index.js"], options=["--verify", command])
    assert (tmp_path / "seen").read_text() == "1 2\n2 2\n"


def test_the_repositorys_own_filters_apply(repo):
    repo.hook("rot13", "tr a-zA-Z n-za-mN-ZA-M", folder=".git")
    for direction in ("clean", "smudge"):
        repo.git("config", f"filter.secret.{direction}", ".git/rot13")
    repo.write({".git/info/attributes": "*.key filter=secret\n"})
    repo.commit({"a.key": "plain\n"})
    repo.stage({"b": "b\n"})
    repo.split(["b"], options=["--verify", "grep -q plain a.key"])
    assert repo.blob("HEAD", "a.key") == b"cynva\n"


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_lfs_files_are_there_and_missing_ones_are_not_fetched(repo):
    repo.git("lfs", "install", "--local")
    repo.git("lfs", "track", "*.dat")
    repo.commit({"far.dat": "far\n"})
    clone = repo.clone("clone")
    clone.git("lfs", "install", "--local")
    clone.write({"near.dat": "near\n"})
    clone.git("add", "near.dat")
    clone.split(["near.dat"], options=["--verify", "grep -q near near.dat && grep -q oid far.dat"])
    assert sum(len(files) for *_, files in os.walk(clone.root / ".git/lfs/objects")) == 1
