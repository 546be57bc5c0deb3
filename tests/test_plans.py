"""The plan format, written and read back."""

import json
import random

import pytest
from sandbox import change


def test_every_changed_line_appears_once(shop):
    shop.git("reset", "--", "shop/report.py", "shop/stock.py")
    plan = shop.proposal()
    assert list(plan) == ["version", "fingerprint", "tangled", "probability", "groups"]
    changes = [item for group in plan["groups"] for item in group["changes"]]
    for row in shop.git("diff", "--cached", "--numstat").split("\n"):
        added, removed, path = row.split("\t")
        for key, count in (("added", added), ("removed", removed)):
            numbers = [n for item in changes if item["path"] == path for n in item[key]]
            assert len(numbers) == len(set(numbers)) == int(count)


def test_a_plan_is_applied_literally_even_in_a_bad_order(repo):
    repo.commit({"f.py": "pass\n"})
    repo.stage({"f.py": "pass\ndef helper():\n    return 1\nhelper()\n"})
    repo.split([change("f.py", [], [4])], [change("f.py", [], [2])], [change("f.py", [], [3])])
    assert repo.blob("HEAD~2", "f.py") == b"pass\nhelper()\n"


def test_a_group_can_stay_staged(pair):
    plan = json.loads(pair.plan(["a.txt"], ["b.txt"]).read_text())
    plan["groups"][0]["commit"] = False
    assert "The rest stays staged" in pair.ok("--plan", pair.save(plan), "--yes")
    assert (pair.log(), pair.git("status", "--short")) == (["Start", "Part 2"], "M  a.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plan_as_editors_save_it(pair, encoding):
    file = pair.plan(["a.txt"], ["b.txt"])
    text = json.dumps(json.loads(file.read_text()), indent=4).replace("Part 1", "Café")
    file.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    pair.ok("--plan", file, "--yes")
    assert pair.log()[1] == "Café"


def test_a_plan_from_standard_input(pair):
    pair.git("untangle", "--plan", "-", "-y", stdin=pair.plan(["a.txt"], ["b.txt"]).read_bytes())
    assert len(pair.log()) == 3


@pytest.mark.parametrize(
    ("groups", "complaint"),
    [
        ([["a.txt"]], "leaves out: b.txt added 2"),
        ([["a.txt", "b.txt"], ["b.txt"]], "twice: b.txt added 2"),
        ([["a.txt", "b.txt", change("a.txt", [1])]], "did not change: a.txt removed 1"),
        ([["a.txt", "b.txt", change("c.txt")]], "c.txt, which is not in the change"),
        ([["a.txt", "b.txt"], []], "group 2 has no changes"),
        ([["a.txt", change("b.txt", [], ["2"])]], "must list line numbers"),
        ([["a.txt", {"path": "b.txt", "add": [2]}]], "unknown key `add`"),
    ],
)
def test_a_wrong_plan_is_refused_with_its_lines(pair, groups, complaint):
    assert complaint in pair.refused("--plan", pair.plan(*groups), "--yes")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"version": 1', '"version": 3', "upgrade git-untangle"),
        ('"Part 1"', '" "', "empty message"),
        ('"Part 1"', '"x", "commit": "false"', "true or false"),
        ('"Part 1"', '"x", "message": "y"', "`message` twice"),
        ("]}]}]}", "]}]},]}", "not valid JSON"),
    ],
)
def test_a_mistyped_plan_names_the_cause(pair, old, new, complaint):
    file = pair.plan(["a.txt"], ["b.txt"])
    file.write_text(file.read_text().replace(old, new))
    assert complaint in pair.refused("--plan", file, "--yes")


def test_a_stale_or_missing_plan_is_refused(pair):
    file = pair.plan(["a.txt"], ["b.txt"])
    pair.stage({"a.txt": "a\nother\n"})
    assert "stale" in pair.refused("--plan", file, "--yes")
    assert "cannot use nowhere.json" in pair.refused("--plan", "nowhere.json")


def test_mutated_plans_never_crash(pair):
    file, draw = pair.plan(["a.txt"], ["b.txt"]), random.Random(0)
    original = file.read_text()
    values = [None, True, -1, 1e999, 10**30, "", "\0", "\ud800", [], [[]], [None], {}, {"path": 1}]

    def mutated(value):
        if draw.random() < 0.06:
            return draw.choice(values)
        if isinstance(value, dict):
            return {key: mutated(item) for key, item in value.items() if draw.random() > 0.02}
        return list(map(mutated, value)) if isinstance(value, list) else value

    statuses = set()
    for _ in range(80):
        mode = draw.choice(["--json", "--dry-run"])
        statuses.add(pair.untangle("--plan", pair.save(mutated(json.loads(original))), mode).status)
    assert statuses == {0, 2}
