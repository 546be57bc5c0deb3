"""The snippets of docs/hook.md, under real hook frameworks: `pytest -m frameworks`."""

import os
import re

import pytest
from sandbox import PROJECT, Sandbox

pytestmark = pytest.mark.frameworks


def snippet(name):
    return re.search(rf"\n# {name}\n(.*?)```", (PROJECT / "docs/hook.md").read_text(), re.DOTALL)[1]


def assert_warns_and_its_command_works(repo, **variables):
    result = repo.process("git", "commit", "-m", "Work", **variables)
    assert result.status == 0, result
    command = re.search("once it is made: (.*)", result.out + result.err)[1]
    assert "Made 4 commits" in repo.process("sh", "-c", f"{command} --yes", **variables).out


@pytest.mark.parametrize("program", ["pre-commit", "prek"])
def test_installed_from_the_git_url(shop, program):
    config = snippet(".pre-commit-config.yaml")
    config = re.sub("repo: .*", f"repo: {PROJECT.as_uri()}", config)
    config = re.sub("rev: .*", f"rev: {Sandbox(PROJECT).head}", config)
    shop.write({".pre-commit-config.yaml": config})
    shop.git("add", ".pre-commit-config.yaml")
    shop.git("commit", "-m", "Configure", ".pre-commit-config.yaml")
    assert shop.process(program, "install", "--install-hooks").status == 0
    folders = [f for f in os.get_exec_path() if not os.path.exists(f"{f}/git-untangle")]
    assert_warns_and_its_command_works(shop, PATH=os.pathsep.join(folders))


@pytest.mark.parametrize(
    ("file", "command"), [("lefthook.yml", "lefthook install"), (".husky/pre-commit", "husky")]
)
def test_beside_an_installed_git_untangle(shop, file, command):
    shop.write({file: snippet(file)})
    assert shop.process(*command.split()).status == 0
    assert_warns_and_its_command_works(shop)
