"""The screen: driven by Textual's pilot, compared with snapshots, and run in a real terminal."""

import asyncio
import json
import os
import re
import shutil
import time
from pathlib import Path

import pytest
from sandbox import change

from utango_hook.change.diff import NEW, Line
from utango_hook.cli.arguments import parse
from utango_hook.cli.start import request_of
from utango_hook.forecast.ranking import Forecast
from utango_hook.git.repo import Repo
from utango_hook.plan.editing import Editing
from utango_hook.rewrite.planning import Planning
from utango_hook.tui.app import Untangle
from utango_hook.tui.outside import Outside
from utango_hook.tui.review import Outcome, Review

CONCERNS = (
    ["shop/cart.py", "tests/test_cart.py"],
    ["shop/report.py", "shop/stock.py"],
    ["README.md"],
)


def text_of(app):
    strips = app.screen._compositor.render_strips()
    return "".join(strip.text.rstrip() + "\n" for strip in strips)


def drive(repo, plan, keys, forecast=list, size=(80, 24)):
    """The app after the keys, and its last screen. A pair among the keys is a click there."""
    found = Repo.find(str(repo.root))
    planning = Planning(found, request_of(found, parse(["--plan", str(plan)] if plan else [])))
    editing = Editing(planning.proposal[0], planning.plan())
    app = Untangle(Review(editing, Outside(forecast=forecast)))

    async def run():
        async with app.run_test(size=size) as pilot:
            for key in keys.split() if isinstance(keys, str) else keys:
                await (pilot.press(key) if isinstance(key, str) else pilot.click(offset=key))
                await app.workers.wait_for_complete()
            await app.workers.wait_for_complete()
            await pilot.pause()
            return "" if app.return_value else text_of(app)

    return app, asyncio.run(run())


def groups_of(app):
    return app.review.editing.plan.groups


def sizes(app):
    return [group.size for group in groups_of(app)]


@pytest.fixture
def press(shop):
    plan = shop.plan(*CONCERNS)
    return lambda keys, **options: drive(shop, plan, keys, **options)


def assert_snapshot(name, screen):
    """UPDATE_SNAPSHOTS=1 records the screens again."""
    file = Path(__file__).with_name("snapshots") / f"{name}.txt"
    screen = re.sub(r"\d+% likely", "N% likely", screen)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        file.write_text(screen, "utf-8")
    assert screen == file.read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "keys"),
    [("opening", ""), ("range", "l j v j j"), ("help", "?"), ("confirm", "j j x c")],
)
def test_snapshots(press, name, keys):
    assert_snapshot(name, press(keys)[1])


def test_odd_content_stays_text(repo):
    repo.commit({})
    line = "[bold red]x[/] \x1b[2J 日本語\ttab ".encode() + b"\xff " + b"long " * 400
    repo.stage({"[b]\x1b.py": line, "binary": b"\0"})
    assert_snapshot("odd", drive(repo, repo.plan(["[b]\x1b.py", "binary"]), "l")[1])


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("", ["+9 -2", "+4 -4", "+1 -1"]),
        ("l 3", ["+8 -1", "+4 -4", "+2 -2"]),
        ("l k 3", ["+6 -0", "+4 -4", "+4 -3"]),
        ("] n 4", ["+6 -0", "+4 -4", "+1 -1", "+3 -2"]),
        ("] ] ] ] 1", ["+10 -3", "+3 -3", "+1 -1"]),
        ("] [ 1", ["+10 -3", "+4 -4"]),
        ("l j 2", ["+9 -1", "+4 -5", "+1 -1"]),
        ("l j space j j j space 3", ["+9 -0", "+4 -4", "+1 -3"]),
        ("l j v j 0 3 enter", ["+8 -1", "+4 -4", "+2 -2"]),
        ("w", ["+14 -7"]),
        ("j m", ["+13 -6", "+1 -1"]),
        ("J", ["+4 -4", "+9 -2", "+1 -1"]),
        ("down down K", ["+9 -2", "+1 -1", "+4 -4"]),
        ("j m J z z", ["+9 -2", "+4 -4", "+1 -1"]),
        ("j m z Z", ["+13 -6", "+1 -1"]),
        ("- -", ["+14 -7"]),
        ("/ d e p e n d e n enter 1", ["+10 -2", "+4 -4", "+0 -1"]),
        ([(5, 7), (33, 1), "1"], ["+11 -4", "+2 -2", "+1 -1"]),
        (["l", (23, 23)], ["+8 -1", "+4 -4", "+1 -1", "+1 -1"]),  # `n new`, in the key bar.
    ],
)
def test_corrections(press, keys, expected):
    assert sizes(press(keys)[0]) == expected


def test_a_finer_split_keeps_what_was_placed_by_hand(press):
    app, _ = press("l j 3 + +")
    [line] = app.review.editing.pinned
    [holder] = [group for group in groups_of(app) if line in group.lines]
    assert (len(groups_of(app)) > 3, holder.message) == (True, "Part 3")


def test_change_prone_code_is_marked(press):
    prone = Forecast("shop/cart.py", "Cart.total", "function", 8, 11, 40, 4.2)
    assert "change-prone: Cart.total" in press("j", forecast=lambda: [prone])[1]


def test_rewording(press):
    assert groups_of(press("r [ x ] enter")[0])[0].message == "[x]"


def test_a_use_before_its_definition_is_warned_of_at_once(repo):
    repo.commit({"a.py": "x = 1\n"})
    repo.stage({"a.py": "def tax():\n    pass\nx = 1\ntax()\n"})
    plan = repo.plan([change("a.py", [], [1, 2])], [change("a.py", [], [4])])
    assert "! Commit 1 uses `tax` before commit 2 adds it" in drive(repo, plan, "J")[1]


def test_one_key_jumps_to_what_the_model_is_unsure_of(shop):
    plan = shop.plan(
        ["shop/cart.py", "shop/report.py", "tests/test_cart.py"], ["shop/stock.py", "README.md"]
    )
    assert "> ?@@" in drive(shop, plan, "u")[1]


@pytest.mark.parametrize(
    ("keys", "outcome"),
    [
        ("c", None),
        ("c n q", None),
        ("ctrl+c", None),
        ("c y", Outcome.COMMIT),
        ("s enter", Outcome.STAGE),
    ],
)
def test_nothing_happens_without_a_confirmation(press, keys, outcome):
    assert press(keys)[0].return_value is outcome


def test_an_edit_at_the_end_of_a_long_line_is_seen_and_marked(repo):
    line = "total = " + " + ".join(f"part{n}" for n in range(12))
    repo.commit({"a.py": f"{line} + 17\n"})
    repo.stage({"a.py": f"{line} + 42\n"})
    app, screen = drive(repo, None, "F")
    assert "+ 42" in screen
    assert "1 commit" not in screen
    assert app.review.diff._words.of(Line(0, NEW, 1)) == [(len(line) + 3, len(line) + 5)]


@pytest.mark.parametrize(
    ("keys", "kinds"),
    [
        ("r x enter", ["rename", None, None, None]),
        ("j l 1", [None] * 4),
        ("J J J", [None] * 4),
        ("b", [None] * 3),
        ("b z", ["rename", None, None, None]),
        ("w", [None]),
    ],
)
def test_a_step_is_marked_until_it_is_mixed_or_dissolved(shop, keys, kinds):
    assert [group.kind for group in groups_of(drive(shop, None, keys)[0])] == kinds


class Terminal:
    def __init__(self, repo):
        self.repo = repo

    def tmux(self, *arguments):
        return self.repo.process("tmux", "-u", "-S", ".git/tmux", *arguments).out

    def press(self, *keys, until):
        self.tmux("send-keys", *keys)
        deadline = time.monotonic() + 60
        while until not in (screen := self.tmux("capture-pane", "-pJ")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.05)


@pytest.fixture
def terminal(shop):
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")
    terminal = Terminal(shop)
    terminal.tmux("new-session", "-d", "-x", "80", "-y", "24", "sh")
    yield terminal
    terminal.tmux("kill-server")


def test_in_a_real_terminal_through_to_commits(shop, terminal, monkeypatch):
    before, tree = shop.state(), shop.git("write-tree")
    command = "clear; NO_COLOR=1 GIT_EDITOR='sed -i.old s/^Rename/Edited/' git untangle"
    terminal.press(command, "Enter", until="4 commits")
    terminal.press("e", until="Edited fetch_all")
    terminal.press("C-c", until="Nothing was changed")
    assert shop.state() == before

    shop.hook("pre-commit", "echo '# formatted' >> shop/cart.py; git add -u; rm $0; exit 1")
    terminal.press(command, "Enter", until="earlier corrections are back")
    terminal.press("c", until="Make 4 commits?")
    terminal.press("y", until="corrections are kept")
    terminal.press(command, "Enter", until="Edited fetch_all")
    terminal.press("c", until="Make 4 commits?")
    terminal.press("y", until="Made 4 commits")
    assert "Edited fetch_all to load_all" in shop.log()
    assert shop.git("diff", "--name-only", tree, "HEAD") == "shop/cart.py"


def test_with_nothing_staged_the_working_files_open(shop, terminal):
    shop.git("reset")
    shop.git("config", "untangle.drafter", "grep -q README && echo Spell it right || echo Other")
    shop.write({"notes.txt": "mine\n"})
    terminal.press("git untangle", "Enter", until="Spell it right")
    terminal.press("c", until="stays in your files")
    terminal.press("y", until="Made 4 commits")
    assert (shop.git("status", "--short"), "Spell it right" in shop.log()) == ("?? notes.txt", True)


def test_a_commits_version_of_a_hunk_is_edited_to_part_one_line(shop, terminal):
    shop.commit({"a.py": "a = 0\r\nf(1, 2)\r\n"})
    shop.stage({"a.py": "a = 0\r\nf(3, 4)\r\n"})
    editor = """GIT_EDITOR='printf "f(3, 2)" >' git untangle"""
    terminal.press(editor, "Enter", until="1 commit")
    terminal.press("E", until="2 commits")
    terminal.press("c", "y", until="Made 2 commits")
    assert shop.blob("HEAD~", "a.py") == b"a = 0\r\nf(3, 2)\r\n"


def test_one_pass_makes_new_commits_and_a_fix_up(shop, terminal):
    terminal.press("git untangle", "Enter", until="4 commits")
    terminal.press("j", "j", "t", until="Open the shop")
    terminal.press("1", "c", "y", until="--autosquash --root")
    assert (len(shop.log()), shop.log()[-1]) == (5, "fixup! Open the shop")


def test_a_burst_of_keys_arrives_in_order_and_a_closed_terminal_loses_none(shop, terminal):
    terminal.press("git untangle", "Enter", until="4 commits")
    terminal.press("-l", "r one\rjr two\rJJ", until="It is now commit 4")
    terminal.tmux("kill-server")
    deadline, file = time.monotonic() + 60, shop.root / ".git/untangle/plan.json"
    while not file.exists():
        assert time.monotonic() < deadline
        time.sleep(0.05)
    first, *_, last = (group["message"] for group in json.loads(file.read_text())["groups"])
    assert (first.split()[-1], last.split()[-1]) == ("one", "two")


@pytest.mark.parametrize("size", [(80, 4), (80, 1), (12, 5), (1, 1)])
def test_a_tiny_terminal_takes_every_key(press, size):
    keys = "l F F ctrl+d G g ] j j n u ? escape / a enter r escape h j c n"
    assert len(sizes(press(keys, size=size)[0])) == 4
