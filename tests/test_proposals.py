"""What the shipped model proposes, in what order and under which subjects."""

import json
import random
import shutil
import sys
from collections import Counter

import numpy as np
import pytest
from changes import change_of, proposed

from utango_hook.change.diff import NEW, Line
from utango_hook.demo import BEFORE, edited
from utango_hook.model.analysis import Analysis
from utango_hook.model.card import SHIPPED
from utango_hook.model.cluster import cut, likeliest_cut, merge_tree, vote
from utango_hook.plan.order import Need, best_place, broken_files, unmet, workable
from utango_hook.propose.cycles import without_cycles
from utango_hook.propose.followers import followers_labels
from utango_hook.propose.needs import needs_of
from utango_hook.propose.subjects.convention import Convention, Draft


def paths_of(plan):
    return sorted(sorted(item["path"] for item in group["changes"]) for group in plan["groups"])


def test_the_demo_finds_its_four_concerns(shop):
    plan = shop.proposal()
    assert plan["tangled"]
    assert paths_of(plan) == [
        ["README.md"],
        ["shop/cart.py", "tests/test_cart.py"],
        ["shop/report.py", "shop/stock.py"],
        ["shop/stock.py"],
    ]
    assert "Rename fetch_all to load_all" in [group["message"] for group in plan["groups"]]
    assert "Made 4 commits" in shop.ok("demo")


@pytest.mark.parametrize(("start", "ending"), [("\ufeff", "\n"), ("", "\r\n")])
def test_a_bom_or_crlf_gives_the_same_proposal(shop, repo, start, ending):
    def saved(edit):
        return {path: start + edit(text).replace("\n", ending) for path, text in BEFORE.items()}

    repo.commit(saved(str))
    repo.stage(saved(edited))
    assert repo.ok("--dry-run").split("\n")[1:] == shop.ok("--dry-run").split("\n")[1:]


@pytest.mark.parametrize("kept", [["shop/cart.py", "tests"], ["README.md"]])
def test_one_concern_stays_whole(shop, kept):
    shop.git("reset")
    shop.git("add", *kept)
    plan = shop.proposal()
    assert (len(plan["groups"]), plan["tangled"]) == (1, False)


def test_each_generated_file_follows_its_own_source_among_many():
    sources = {f"src/part{n:03}/view{n}.js": ("", f"export let v{n} = {n}\n") for n in range(100)}
    snapshots = {f"tests/view{n}.snap": ("", f"{n}\n") for n in range(100)}
    held = {file: Counter({file: 1}) for file in range(100)}
    labels = followers_labels(Analysis(change_of(sources | snapshots)).delta, held)
    assert labels == {100 + file: file for file in range(100)}


def library(folder, functions):
    source = "".join(f"def step_{n}(x):\n    return x + {n}\n" for n in range(functions))
    return {f"{folder}/{name}": source for name in ("a.py", "b.py", "go.sum", "tests/test_a.py")}


def test_a_vendored_tree_stays_whole_however_fine_the_split(shop):
    copied = library("web/third_party/lib", 300) | {"web/third_party/lib/logo.png": b"\0"}
    shop.stage(copied)
    groups = json.loads(shop.ok("--json", "--groups", 20))["groups"]
    [own] = [group for group in groups if any(c["path"] in copied for c in group["changes"])]
    assert (paths_of({"groups": [own]}), own["message"]) == (
        [sorted(copied)],
        "Add web/third_party/lib/",
    )
    tree = shop.git("write-tree")
    shop.ok("--yes", "--groups", 20)
    assert shop.git("rev-parse", "HEAD^{tree}") == tree


@pytest.mark.parametrize(("folder", "functions"), [("vendor", 3), ("vendors", 300), ("a/b", 300)])
def test_own_code_and_small_patches_to_vendored_code_are_parsed(folder, functions):
    files = {path: (None, text) for path, text in library(folder, functions).items()}
    delta = Analysis(change_of(files)).delta
    assert b"step_1" in {node.name for node in delta.nodes}


def requoted(files):
    return {path: text.replace('"', "'") for path, text in files.items()}


def renamed(files):
    return {path: text.replace("fetch_all", "load_all") for path, text in files.items()}


def moved(files):
    kept, start, rest = files["shop/stock.py"].partition("\n\ndef sold_out")
    return {"shop/stock.py": kept, "shop/report.py": files["shop/report.py"] + start + rest}


@pytest.mark.parametrize("sweep", [requoted, renamed, moved])
def test_a_sweep_over_files_is_one_thing_and_apart_from_a_fix(repo, sweep):
    swept = sweep({path: BEFORE[path] for path in ("shop/report.py", "shop/stock.py")})
    repo.commit(BEFORE)
    repo.stage(swept)
    assert len(repo.proposal()["groups"]) == 1
    repo.stage(
        {"shop/cart.py": BEFORE["shop/cart.py"].replace("self.items)", "self.items if price)")}
    )
    assert paths_of(repo.proposal("--groups", 2)) == [["shop/cart.py"], sorted(swept)]


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_a_number_of_groups_can_be_asked_for(shop, count):
    assert len(shop.proposal("--groups", count)["groups"]) == count


def test_without_a_terminal_the_plan_is_only_printed(shop):
    before = shop.state()
    assert "Add --yes" in shop.git("untangle")
    assert shop.state() == before


@pytest.mark.parametrize(("path", "tangled"), [("other.py", True), ("test_other.py", False)])
def test_a_group_of_tests_takes_stronger_evidence(path, tangled):
    change = change_of({"cart.py": ("a = 1\n", "a = 2\n"), path: ("b = 1\n", "b = 3\n")})
    analysis = Analysis(change)
    levels = {"low": 1, "medium": 0, "high": 0}
    analysis.card = analysis.card._replace(split_above=0, alarm_above=levels)
    plan = proposed(analysis.change)
    assert (len(plan.groups), plan.tangled) == (2, tangled)


def test_a_lock_file_follows_its_manifest(shop):
    shop.stage({"package.json": '{"dependencies": {"left": "1"}}\n', "yarn.lock": "other: 2\n"})
    for paths in paths_of(shop.proposal("--groups", 4)):
        assert ("package.json" in paths) == ("yarn.lock" in paths)


def test_running_imports_no_torch_and_one_unit_no_model(shop):
    def imports():
        command = (sys.executable, "-X", "importtime", "-m", "utango_hook", "--json")
        return {line.rpartition(" ")[2] for line in shop.process(*command).err.split("\n")}

    assert imports() & {"onnxruntime", "torch", "pygit2", "textual"} == {"onnxruntime"}
    shop.git("reset", "--", "shop", "tests")
    assert not imports() & {"onnxruntime", "numpy"}


def test_telemetry_is_off_before_onnxruntime_loads(repo):
    script = "import os, utango_hook; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    assert repo.process(sys.executable, "-c", script, ORT_DISABLE_TELEMETRY="0").out == "1\n"


@pytest.mark.parametrize("name", ["untangle.onnx", "untangle.json"])
def test_a_damaged_model_is_one_line(shop, tmp_path, name):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:-20] + b"\0" * 20)
    shop.git("config", "untangle.model", folder)
    [line] = shop.refused("--yes").splitlines()
    assert f"{name} is missing or damaged" in line
    assert shop.untangle("hook").status == 0


def test_hostile_text_stays_text(repo):
    repo.commit({})
    repo.stage({"\x1b[31m[bold]\n::error::.py": "def \x1b]0;title\x07(): pass\n"})
    assert "\x1b" not in repo.ok("--dry-run") + repo.ok("--json") + repo.ok("--yes")
    assert "\x1b" not in json.dumps(repo.log())


def test_average_linkage_and_clone_voting():
    similarity = np.array(
        [[1, 0.9, 0.6, -1], [0.9, 1, -0.8, -1], [0.6, -0.8, 1, 0], [-1, -1, 0, 1]]
    )
    merges = merge_tree(similarity, np.ones(4))
    assert [merge.similarity for merge in merges] == pytest.approx([0.9, 0, -0.55])
    assert cut(merges, 2) == [0, 0, 2, 2]
    assert vote([0, 0, 2, 2], [[0, 1, 2]]) == [0, 0, 0, 2]


@pytest.mark.parametrize(("between_halves", "groups"), [(0.0, 3), (0.9, 2)])
def test_a_cut_that_chips_off_a_sliver_is_followed_by_a_likely_one(between_halves, groups):
    similarity, weights = np.full((9, 9), between_halves), np.ones(9)
    similarity[:4, :4] = similarity[4:8, 4:8] = 1
    similarity[8] = similarity[:, 8] = -0.1
    labels = likeliest_cut(merge_tree(similarity, weights), 2, similarity, weights)
    assert (len(set(labels)), labels.count(8)) == (groups, 1)


def in_order(files, *parts):
    """Each part is a file's index, or a list of its added lines."""
    change = change_of(files)
    wanted = [
        frozenset(line for line in change.lines() if line.file == part)
        if isinstance(part, int)
        else frozenset(Line(0, NEW, number) for number in part)
        for part in parts
    ]
    found = workable(change, wanted, needs_of(Analysis(change).delta))
    assert not broken_files(change, found)
    return [[index for index, part in enumerate(wanted) if part & group] for group in found]


@pytest.mark.parametrize("seed", range(20))
def test_a_new_group_goes_last_among_the_places_with_the_fewest_unmet_needs(seed):
    draw, lines = random.Random(seed), [Line(0, NEW, number) for number in range(1, 13)]
    new, *parts = (frozenset(lines[start::6]) for start in range(6))
    needs = [Need(*draw.sample(lines, 2), "name") for _ in range(seed)]
    costs = [len(unmet([*parts[:at], new, *parts[at:]], needs)) for at in range(6)]
    assert best_place(new, parts, needs) == max(at for at in range(6) if costs[at] == min(costs))


def test_a_vendored_package_arrives_before_its_import_and_leaves_after_it():
    user = ("package app\n", 'package app\n\nimport "example.org/retry"\n')
    copy = (None, "package retry\n" + "\n" * 2000)
    package = "vendor/example.org/retry/backoff.go"
    assert in_order({"app.go": user, package: copy}, 0, 1) == [[1], [0]]
    assert in_order({"app.go": user[::-1], package: copy[::-1]}, 1, 0) == [[1], [0]]


def test_a_definition_lands_before_its_use_and_leaves_after_it():
    user, library = ("x = 1\n", "from b import tax\nx = tax()\n"), ("", "def tax():\n    pass\n")
    assert in_order({"a.py": user, "b.py": library}, 0, 1) == [[1], [0]]
    assert in_order({"a.py": user[::-1], "b.py": library[::-1]}, 1, 0) == [[1], [0]]


def test_a_new_file_lands_before_its_import():
    files = {"a.js": ("", 'import "./polyfill.js";\n'), "polyfill.js": (None, "run();\n")}
    assert in_order(files, 0, 1) == [[1], [0]]


def test_groups_that_need_each_other_are_merged():
    text = "def ping():\n    pong()\ndef pong():\n    ping()\n"
    assert in_order({"a.py": ("", text)}, [1, 2], [3, 4]) == [[0, 1]]


def two_functions(first, second):
    return f"def save(job):\n    {first}\n\n\ndef load(job):\n    {second}\n"


@pytest.mark.parametrize(
    "text",
    [
        two_functions("job.state = job.state or 1", "job.state = job.state or 2"),
        two_functions("size = job.size()", "size = job.size() - 1"),
    ],
)
def test_namesakes_in_two_functions_do_not_need_each_other(text):
    assert needs_of(Analysis(change_of({"a.py": (two_functions("a()", "b()"), text)})).delta) == []


def test_a_changed_signature_is_needed_only_for_its_new_parameter():
    old = "def send(self, data):\n    log()\n    open()\n    post()\n"
    new = "def send(self, data, wait):\n    log(self, data)\n    open()\n    post(wait)\n"
    needs = needs_of(Analysis(change_of({"a.py": (old, new)})).delta)
    assert [(need.first.number, need.then.number, need.name) for need in needs] == [(1, 4, "wait")]


def test_a_cycle_is_broken_by_moving_units_and_not_by_merging():
    names = ["start", "step", "stop", "other"]
    bodies = ["pass", "start()", "step()", "pass"]
    text = "".join(f"def {name}():\n    {body}\n" for name, body in zip(names, bodies))
    analysis = Analysis(change_of({"a.py": ("", text)}))
    start, step, stop, other = without_cycles(analysis, [0, 1, 0, 1], needs_of(analysis.delta))
    assert start <= step <= stop
    assert len({start, step, stop, other}) == 2


def test_a_very_large_change_still_lands_definitions_before_their_uses():
    def module(call):
        return "".join(f"def f{n}():\n    {call}\n    return {n}\n" for n in range(200))

    files = {
        "a.py": (module("pass"), module("tax()  # not rate")),
        "b.py": ("", "def tax():\n    pass\n"),
        "c.py": ("", "def rate():\n    pass\n"),
    }
    assert [own.is_sketched for own in Analysis(change_of(files)).delta.treatments] == [1, 0, 0]
    assert in_order(files, 0, 1, 2) == [[1], [0], [2]]


def test_a_cut_that_breaks_the_syntax_is_mended():
    files = {"a.json": ('{\n"a": 1\n}\n', '{\n"b": [\n2],\n"a": 1\n}\n')}
    assert in_order(files, [2], [3]) == [[0, 1]]


CLIENT = "import os\n\n\nclass Client:\n    def send(self, data):\n        post(data)\n"


@pytest.mark.parametrize(
    ("path", "old", "new", "subject"),
    [
        ("a.py", CLIENT, CLIENT + "\n    retry_limit = 3\n", "Add retry_limit to Client"),
        ("a.py", CLIENT, CLIENT.replace("send", "deliver"), "Rename send to deliver"),
        ("a.py", CLIENT, CLIENT.replace("import os\n", ""), "Remove unused imports in a"),
        ("a.py", CLIENT, CLIENT.replace("(data)", "( data )"), "Reformat a.py"),
        ("a.js", "f('x')\n", 'f(\n  "x",\n);\n', "Reformat a.js"),
        ("README.md", "Recieve it.\n", "Receive it.\n", "Fix a typo in README.md"),
        ("requirements.txt", "rich==13.1\n", "rich==14.0\n", "Bump rich to 14.0"),
        ("a.py", CLIENT, CLIENT.replace("    post", "post"), "Change white space in Client"),
        (
            "a.py",
            '__version__ = "1.0.dev"\n',
            '__version__ = "1.1.dev"\n',
            "Bump version to 1.1.dev",
        ),
        (".github/workflows/a.yml", "- uses: a/b@v7\n", "- uses: a/b@v8\n", "Bump a/b to v8"),
        ("old.txt", "text\n", None, "Remove old.txt"),
        ("test_a.py", "", "def test_empty_cart():\n    pass\n", "Test empty cart"),
    ],
)
def test_drafted_subjects(path, old, new, subject):
    assert proposed(change_of({path: (old, new)}), groups=1).groups[0].message == subject


@pytest.mark.parametrize(
    ("history", "subject"),
    [
        (["Fix it", "Add one", "docs: say"], "Add tax"),
        (["fix(cart): round", "feat: pay", "chore: bump"], "feat(cart): add tax"),
        (["shop: Round", "ui: Paint", "shop: Pay"], "shop: Add tax"),
    ],
)
def test_subjects_follow_the_repositorys_convention(history, subject):
    assert Convention.of(history).format(Draft("Add tax", "feat", "shop/cart.py")) == subject
