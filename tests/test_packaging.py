"""What is installed: the wheel, the man page, completions and the hook manifest."""

import shutil
import sys
import sysconfig
import zipfile

import pytest
import shell_files
from sandbox import PROJECT


def test_the_man_page_and_completions_are_up_to_date():
    for path, text in shell_files.files().items():
        assert (shell_files.SHARE / path).read_text() == text, "run scripts/shell_files.py"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("--dry", "--dry-run"), ("un", "undo uninstall"), ("check --format s", "sarif")],
)
def test_bash_completion(repo, typed, offered):
    file = shell_files.SHARE / "bash-completion/completions/git-untangle"
    script = f"""source '{file}'; words=(git untangle {typed}); cur=${{words[${{#words[@]}}-1]}}
        prev=${{words[${{#words[@]}}-2]}}; _git_untangle; echo ${{COMPREPLY[@]}}"""
    assert repo.process("bash", "-c", script).out.split() == offered.split()


def test_the_manifests_are_valid(repo):
    manifest = PROJECT / ".pre-commit-hooks.yaml"
    assert repo.process("pre-commit", "validate-manifest", manifest).status == 0
    schema = ("--builtin-schema", "vendor.github-actions")
    assert repo.process("check-jsonschema", *schema, PROJECT / "action.yml").status == 0


def test_the_wheel_works_away_from_the_checkout(shop, tmp_path):
    source = shutil.copytree(PROJECT, tmp_path / "source", ignore=shutil.ignore_patterns(".*"))
    build = "import os, sys, hatchling.build as b; os.chdir(sys.argv[1]); b.build_wheel('..')"
    assert shop.process(sys.executable, "-c", build, source).status == 0
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "installed")
    shutil.rmtree(source)
    assert list(tmp_path.glob("installed/*.data/data/share/man/man1/git-untangle.1"))
    # -S leaves out the editable installation.
    path = f"{tmp_path / 'installed'}:{sysconfig.get_path('purelib')}"
    result = shop.process(sys.executable, "-S", "-m", "utango_hook", "--yes", PYTHONPATH=path)
    assert "Made 4 commits" in result.out
