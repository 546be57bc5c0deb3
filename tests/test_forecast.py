"""Forecasting which functions and classes will change again."""

import json
import shutil
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from sandbox import Sandbox

from utango_hook.change.diff import split_lines
from utango_hook.forecast.definitions import definitions_in
from utango_hook.forecast.features import DAY
from utango_hook.forecast.history import mainline, revisions, with_files
from utango_hook.forecast.runtime import Forecaster
from utango_hook.forecast.tracking import follow
from utango_hook.git.repo import Repo
from utango_hook.model.card import SHIPPED
from utango_hook.training.forecast import pipeline
from utango_hook.training.forecast.samples import read_samples


def module(version, above=0):
    steps = "".join(f"    if order.step == {n}:\n        total += {n}\n" for n in range(12))
    busy = f"def busy(order):\n    total = {version}\n{steps}    return total\n"
    return "# A note.\n" * above + f"def quiet():\n    return 0\n\n\n{busy}"


def monthly(folder, months, end=1_700_000_000):
    """Three commits a month to `busy`, each of which pushes the functions down a line."""
    repo, stream = Sandbox.create(folder), ""
    for number in range(3 * months):
        date, text = end - (3 * months - number) * 10 * DAY, module(number, number)
        stream += f"commit refs/heads/main\ncommitter T <t@example.invalid> {date} +0000\n"
        stream += f"data 4\nEdit\nM 100644 inline shop.py\ndata {len(text)}\n{text}\n"
    repo.git("fast-import", "--quiet", stdin=stream.encode())
    repo.git("reset", "--hard")
    return repo


def forecasts(repo, *arguments):
    return json.loads(repo.ok("forecast", "--json", *arguments))["forecasts"]


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).with_name("samples").iterdir()), ids=lambda f: f.stem
)
def test_functions_are_found_in_every_language(file):
    found = definitions_in(file.stem, split_lines(file.read_bytes()))
    counts = {
        d.name.removeprefix("Sample."): (d.branches, d.loops) for d in found if not d.is_class
    }
    assert counts == {"helper": (0, 0), "total": (1, 1)}
    assert all(len(d.methods) == 2 for d in found if d.is_class)


def test_changes_are_counted_through_renames_in_both_directions(repo):
    start = repo.commit({"old.py": module(0)})
    repo.commit({"old.py": module(1, above=3)})
    repo.commit({"old.py": None, "new.py": module(1, above=3).replace("busy", "renamed")})
    repo.git("switch", "-c", "side")
    repo.commit({"new.py": module(2, above=3).replace("busy", "renamed")})
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "side")
    opened = Repo.find(str(repo.root))
    steps = with_files(opened, mainline(opened, f"{start}..main"))
    [future] = revisions(opened, steps[::-1], ["old.py"], backwards=False).values()
    [past] = revisions(opened, steps, ["new.py"], backwards=True).values()
    assert [len(follow(*span, future).times) for span in ((1, 2), (5, 31))] == [0, 3]
    assert [len(follow(*span, past).times) for span in ((4, 5), (8, 34))] == [0, 3]


def test_what_changed_often_ranks_first_and_is_marked(tmp_path):
    repo = monthly(tmp_path / "repo", 12, end=int(time.time()))
    busy, quiet = forecasts(repo, ".")
    assert (busy["name"], busy["expected"] > 5 * quiet["expected"]) == ("busy", True)
    assert "touches no function" in repo.ok("forecast")
    repo.stage({"shop.py": module("edited", 35), "README.md": "Hello\n"})
    assert "change-prone" not in repo.ok("--dry-run")
    assert [row["name"] for row in forecasts(repo)] == ["busy"]
    assert "shop.py:40 busy" in repo.ok("forecast")
    assert "change-prone: busy" in repo.ok("--dry-run")


def test_tests_are_ranked_apart(repo):
    repo.commit({"shop.py": "def short():\n    return 1\n", "test_shop.py": module(0, 35)})
    code, tests = repo.ok("forecast", ".", "--top", 1).split("where, in tests")
    assert (" shop.py:1 short" in code, "test_shop.py" in code, "test_shop.py" in tests) == (
        True,
        False,
        True,
    )


def test_the_check_marks_change_prone_code(shop):
    tangle = shop.git("stash", "create")
    shop.git("reset", "--hard")
    for number in range(15):
        shop.commit({"busy.py": module(number)})
    shop.git("stash", "apply", tangle)
    shop.commit({"busy.py": module("edited")}, "Tangled")
    for format in ("text", "markdown", "json"):
        assert "change-prone: busy" in shop.ok("check", "HEAD", "--format", format)


def test_the_second_run_loads_no_model_and_the_cache_follows_the_index(shop):
    first = forecasts(shop, "shop")
    run = shop.process(sys.executable, "-X", "importtime", "-m", "utango_hook", "forecast", "shop")
    assert ("Cart.total" in run.out, "onnxruntime" in run.err) == (True, False)
    (shop.root / ".git/untangle/forecast-cache.json").write_text("{damaged")
    assert forecasts(Sandbox(shop.root / "shop"), ".") == first
    shop.stage({"shop/report.py": "def fresh():\n    pass\n"})
    assert "fresh" in [row["name"] for row in forecasts(shop, "shop")]


def test_what_cannot_be_read_is_named_and_skipped(shop):
    shop.stage({"min.js": "f();" * 9000, "wide.cs": "class A {}".encode("utf-16")})
    result = shop.untangle("forecast", "min.js", "wide.cs", "README.md", "shop")
    assert (result.status, result.err.count("skipped"), "Cart" in result.out) == (0, 3, True)
    assert "nowhere is not tracked" in shop.refused("forecast", "nowhere")


def test_a_damaged_forecast_model_is_one_line_and_stops_no_split(shop, tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "model")
    (folder / "forecast-head.onnx").write_bytes(b"")
    shop.git("config", "untangle.model", folder)
    assert "forecast-head.onnx is missing or damaged" in shop.refused("forecast")
    assert "4 commits" in shop.ok("--dry-run")


def test_a_tiny_round_from_mining_to_onnx(tmp_path):
    repo, store = monthly(tmp_path / "clones/made/up", 66), tmp_path / "samples"
    repo.ok("mine", "--forecast", "--clones", tmp_path / "clones", "--out", store)
    samples = read_samples(store)
    assert {(s.definition.name, s.changes > 35, s.changes > 0) for s in samples} == {
        ("busy", True, True),
        ("quiet", False, False),
    }
    model = pipeline.train(samples * 40, None, store, print)
    pipeline.save(model, tmp_path / "model")
    inputs = [s.definition for s in samples], [s.features for s in samples]
    expected = Forecaster(str(tmp_path / "model")).expected(*inputs)
    np.testing.assert_allclose(expected, model.expected(samples), rtol=1e-3)
    options = ("--forecast", "--cases", store, "--out", tmp_path / "other")
    assert "Wrote the model" in repo.ok("train", *options, "--encoder", store / "encoder")
    assert "cannot load the encoder" in repo.refused("train", *options, "--encoder", tmp_path)
