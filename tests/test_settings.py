import pytest

from utango_hook.git.repo import Repo
from utango_hook.settings import Settings, read_settings


def settings_of(repo):
    return read_settings(Repo.find(str(repo.root)))


@pytest.mark.parametrize(
    "files",
    [
        {".untangle.toml": 'mode = "block"\nignore = ["*.md"]\ntimeout = 5\n'},
        {".untangle.toml": '\ufeff\r\nMode = "BLOCK"\r\n\r\nignore = "*.md"\r\ntimeout = "5s"'},
        {"pyproject.toml": '[tool.untangle]\nmode = "block"\nignore = ["*.md"]\ntimeout = 5.0\n'},
    ],
)
def test_a_teams_settings_however_they_are_saved(repo, files):
    repo.write(files)
    assert settings_of(repo) == Settings(mode="block", ignore=("*.md",), timeout=5)


def test_git_config_goes_over_the_teams_file(repo):
    repo.write({".untangle.toml": 'mode = "block"\nignore = ["a"]\n'})
    repo.git("config", "untangle.mode", "off")
    repo.git("config", "untangle.ignore", "b")
    assert settings_of(repo) == Settings(mode="off", ignore=("a", "b"))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('mood = "warn"', "`mood` in .untangle.toml is not a setting"),
        ('model = "./mine"', "`model` in .untangle.toml is not a setting"),
        ('sensitivity = "huge"', "is `huge`; write one of low, medium, high"),
        ("timeout = -1", "a number of seconds"),
        ("mode = warn", "not valid TOML"),
        ('mode = "warn"'.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_wrong_setting_is_named_and_stops_no_commit(pair, text, complaint):
    pair.write({".untangle.toml": text})
    assert complaint in pair.refused("--json")
    result = pair.untangle("hook")
    assert (result.status, complaint in result.err) == (0, True)


def test_ignored_paths_raise_no_alarm_and_are_still_committed(shop):
    tree = shop.git("write-tree")
    shop.write({".untangle.toml": 'ignore = ["*.md", "shop/stock.py", "report.*"]'})
    assert shop.untangle("hook") == (0, "", "")
    shop.ok("--yes")
    assert shop.git("rev-parse", "HEAD^{tree}") == tree
