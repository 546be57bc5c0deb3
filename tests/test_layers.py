"""Plans with interim versions, through every command that takes a plan."""

import json
import random

import pytest
from changes import change_of, commits_of, proposed

from utango_hook.plan.groups import Group
from utango_hook.plan.json_format import dumps, from_document, loads, to_document

MEAN = "def mean(xs):\n    {0} = sum(xs)\n    return {0} / {1}\n"
OLD, RENAMED, NEW = (
    MEAN.format(*own) for own in (("acc", "n"), ("total", "n"), ("total", "max(n, 1)"))
)


@pytest.fixture
def mean(repo):
    repo.commit({"a.py": OLD})
    repo.stage({"a.py": NEW})
    return repo


def texts(repo, path="a.py"):
    return [repo.blob(oid, path).decode() for oid in repo.log("%H")]


def test_committing_verifying_and_undoing(mean):
    before = mean.state()
    mean.ok("--yes", "--verify", "grep -q total a.py")
    assert texts(mean) == [OLD, RENAMED, NEW]
    mean.ok("undo")
    assert mean.state() == before


def test_an_existing_commit_keeps_its_message_on_the_change_of_behaviour(mean):
    mean.commit({}, "Survive an empty list")
    mean.ok("--yes", "--commit", "HEAD")
    assert (texts(mean), mean.log()[1:]) == (
        [OLD, RENAMED, NEW],
        ["Rename acc to total", "Survive an empty list"],
    )


def test_staging(mean):
    for _ in range(2):
        mean.ok("stage")
        mean.git("commit", "--quiet", "--no-edit")
    assert texts(mean) == [OLD, RENAMED, NEW]


def test_an_interim_version_can_be_edited_in_the_plan(mean):
    plan = mean.proposal()
    assert (plan["version"], plan["groups"][0]["kind"]) == (2, "rename")
    [item] = plan["groups"][0]["changes"]
    item["text"][1] = "    return total / 1\n"
    mean.ok("--yes", "--plan", mean.save(plan))
    assert texts(mean) == [OLD, MEAN.format("total", 1), NEW]


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("text", ["x\n"], "does not fit"),
        ("text", ["x\ny\n", "z\n"], "does not fit"),
        ("text", ["x\n", "y\n"], "leaves out"),
        ("added", [2, 99], "does not fit"),
        ("removed", [2, 99], "did not change"),
        ("layer", "one", "whole number"),
        ("layer", 5, "last layer"),
    ],
)
def test_a_broken_layer_is_refused(mean, key, value, cause):
    plan = mean.proposal()
    plan["groups"][0]["changes"][0][key] = value
    assert cause in mean.refused("--yes", "--plan", mean.save(plan))


def test_a_step_of_whole_lines_keeps_version_1(mean):
    mean.stage({"a.py": RENAMED + "x = 1\n"})
    plan = mean.proposal()
    assert (plan["version"], plan["groups"][0]["kind"]) == (1, "rename")


@pytest.mark.parametrize("seed", range(25))
def test_any_sharing_of_the_lines_survives_json_and_ends_in_the_new_text(seed):
    draw = random.Random(seed)
    new = NEW.replace("sum(xs)", "sum( xs )\n    print(xs)").rstrip("\n" * (seed % 2))
    whole = change_of({"a.py": (OLD.replace("\n", "\r\n"), new)})
    plan = proposed(whole)
    lines = draw.sample(list(plan.change.lines()), k=sum(len(g.lines) for g in plan.groups))
    plan = plan._replace(groups=tuple(Group(frozenset(lines[n::3]), "Part") for n in range(3)))
    again = from_document(loads(dumps(to_document(plan, "f", {})).encode()), whole, "f")
    assert commits_of(again) == commits_of(plan)
    assert commits_of(plan)[-1] == {"a.py": new}


def test_a_file_is_renamed_with_its_imports_before_it_is_edited(repo):
    body = "".join(f"export const n{n} = {n}\n" for n in range(9))
    user = "import {{n1}} from './{}'\nlog(n1)\n"
    repo.commit({"old.js": body, "app.js": user.format("old")})
    repo.stage(
        {"old.js": None, "lib/new.js": body.replace("= 8", "= 9"), "app.js": user.format("lib/new")}
    )
    repo.ok("--yes", "--plan", repo.save(repo.proposal()))
    assert repo.log()[1] == "Rename old.js to new.js"
    assert (repo.blob("HEAD~", "lib/new.js"), repo.blob("HEAD~", "app.js")) == (
        body.encode(),
        user.format("lib/new").encode(),
    )


def test_a_rename_that_misses_a_use_in_another_file_is_no_step(repo):
    text = "def {0}():\n    pass\n{0}()\n"
    repo.commit({"lib.py": text.format("load"), "app.py": "from lib import load\nload()\n"})
    repo.stage({"lib.py": text.format("read")})
    assert not any("kind" in group for group in repo.proposal("--split")["groups"])


def sweep(quote, limit):
    calls = "".join(f"say({quote}{n}{quote})\n" for n in range(30))
    return f"def parse(x):\n    return x < {limit}\n{calls}"


def test_a_change_inside_a_sweep_is_warned_of_in_numbers_and_the_sweep_alone_is_not(repo):
    repo.git("config", "untangle.timeout", "60")
    repo.commit({"a.py": sweep("'", 1)})
    repo.stage({"a.py": sweep('"', 1)})
    assert not repo.untangle("hook").err
    repo.stage({"a.py": sweep('"', 2)})
    assert (
        "60 of 62 changed lines only reformat; the other 2 change `parse`"
        in repo.untangle("hook").err
    )
    repo.commit({}, "Format")
    assert "To review: a.py:2\n" in repo.ok("check", "HEAD")
    [commit] = json.loads(repo.ok("check", "HEAD", "--format=json"))["commits"]
    assert commit["to_review"] == [{"path": "a.py", "first": 2, "last": 2}]
