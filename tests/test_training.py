"""Mining, training, export and evaluation, on a small made-up history."""

import json
import random
import shutil
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from changes import change_of
from sandbox import Sandbox

from utango_hook.change.blame import Edit, concerns_of, trace
from utango_hook.git.repo import Repo
from utango_hook.graph.nodes import BOTH
from utango_hook.model import runtime
from utango_hook.model.analysis import Analysis
from utango_hook.model.card import SHIPPED, Card
from utango_hook.model.judgement import Judgement
from utango_hook.model.loading import load_network
from utango_hook.training import store
from utango_hook.training.adapt import Comparison
from utango_hook.training.batches import inputs_of
from utango_hook.training.calibrate import calibrated
from utango_hook.training.cases import CorpusRepo
from utango_hook.training.config import TINY
from utango_hook.training.examples import load_examples
from utango_hook.training.export import load, to_onnx
from utango_hook.training.fit import fit, new_network
from utango_hook.training.history import History
from utango_hook.training.label_gcn import LabelGCN
from utango_hook.training.label_noise import are_one_concern
from utango_hook.training.measures import adjusted_rand, matched
from utango_hook.training.mine import Rules, mine
from utango_hook.training.network import Network
from utango_hook.training.real_splits import real_splits


def history(folder, commits, authors=1, seconds_apart=1, seed=0):
    """Each commit adds a function to one module, and its test to another."""
    repo, draw, files, stream = Sandbox.create(folder), random.Random(seed), {}, ""
    for number in range(commits):
        name = "_".join("".join(draw.choices("abcdefghij", k=5)) for _ in range(2))
        email = f"t{number // 2 % authors}@example.invalid"
        time = 10**9 + number * seconds_apart
        stream += f"commit refs/heads/main\ncommitter T <{email}> {time} +0000\n"
        stream += f"data {4 + len(name)}\nAdd {name}\n"
        for path, text in (
            (f"part{draw.randrange(30)}.py", f"def {name}():\n    return {number}\n"),
            (f"test_{draw.randrange(30)}.py", f"def test_{name}():\n    assert {name}()\n"),
        ):
            files[path] = files.get(path, "") + text
            stream += f"M 100644 inline {path}\ndata {len(files[path])}\n{files[path]}\n"
    repo.git("fast-import", "--quiet", stdin=stream.encode())
    repo.git("reset", "--hard")
    return repo


def test_a_tiny_round_from_mining_to_use(tmp_path):
    repo = history(tmp_path / "clones/made/up", 150)
    cases, model, clones = tmp_path / "cases", tmp_path / "model", ["--clones", tmp_path / "clones"]
    mined = repo.git("untangle", "mine", *clones, "--out", cases)
    assert mined.startswith("made/up: 149 single")
    file = cases / "made+up.jsonl"
    written = file.stat().st_mtime_ns
    assert (repo.ok("mine", *clones, "--out", cases), file.stat().st_mtime_ns) == (
        mined + "\n",
        written,
    )
    assert "other rules" in repo.refused("mine", *clones, "--out", cases, "--paper-filters")

    repo.git("untangle", "train", *clones, "--cases", cases, "--out", model, "--config", "tiny")
    fresh = history(tmp_path / "clones/fresh", 12, seed=1).log("%H")
    chains = [fresh[start : start + size] for size in (2, 3) for start in range(len(fresh) - 2)]
    listed = [{"repo": "fresh", "base": base, "commits": commits} for base, *commits in chains]
    (tmp_path / "list.jsonl").write_text("\n".join(map(json.dumps, listed)))

    def measures(*options):
        report = repo.git(
            "untangle", "evaluate", tmp_path / "list.jsonl", *clones, "--json", *options
        )
        return json.loads(report)["list"]["measures"]

    assert measures("--model", model)["ari"] > 0.7
    assert measures("--method", "one")["ari"] == 0
    assert measures("--method", "def-use")["exact"] > 0.7
    # A concern is a function and its test, in two files, so a group per file is never exact.
    by_file = measures("--method", "file")
    assert (by_file["exact"], by_file["whole"], by_file["false_alarms"]) == (0, 0, 1)
    # All edits have one shape, which is all that the kernel sees. The voters see the calls too.
    assert measures("--method", "kernel")["ari"] < 0.2 < measures("--method", "voters")["whole"]


def test_neighbours_by_two_authors_are_for_training_only(tmp_path):
    repo = history(tmp_path / "own", 80, authors=2)
    emails = dict(map(str.split, repo.log("%H %ae")))
    cases = mine(CorpusRepo("own"), Repo.find(str(repo.root)), Rules(newest_share=0.5))
    kinds = {(len({emails[oid] for oid in c.commits}), c.split) for c in cases}
    assert kinds == {(1, "train"), (2, "train"), (1, "newest")}


def test_a_mined_case_is_the_sum_of_its_commits_wherever_they_stand(tmp_path):
    repo = Repo.find(str(history(tmp_path / "own", 60).root))
    cases, read = mine(CorpusRepo("own"), repo, Rules()), History(repo)
    apart = [c for c in cases if repo.resolve(c.commits[-1] + "^") not in (c.base, *c.commits)]
    assert apart
    for case in apart:
        change = read.change(case.files)
        for line, concern in concerns_of(change, case.labels).items():
            assert change.text(line).decode() in repo.text("show", case.commits[concern]) + "\n"


def test_a_commit_that_people_split_is_found_and_labelled(repo):
    before, after = ("def f():\n    return {}\n\n\ndef g():\n    return {}\n".format for _ in "12")
    base = repo.commit({"a.py": before(1, 2)})
    sent = repo.commit({"a.py": after("first()", "second()")}, "Both")
    repo.git("update-ref", "refs/pull/1/head", sent)
    repo.git("reset", "--hard", base)
    for second, subject in ((2, "Call first"), ("second()", "Make g slower")):
        repo.stage({"a.py": after("first()", second)})
        repo.git("commit", "-m", subject, GIT_COMMITTER_DATE=f"@{int(time.time()) + 999} +0000")
    [case] = real_splits(CorpusRepo("own"), History(Repo.find(str(repo.root))))
    assert (case.commits, [own["added"] for own in case.labels]) == (
        [sent],
        [{"a.py": [2]}, {"a.py": [6]}],
    )


@pytest.mark.parametrize(
    ("second", "path", "is_one"),
    [
        ("Cover it", "tests/test_parser.py", True),
        ("Fix the previous commit", "lexer.py", True),
        ("Drop unused imports from the lexer", "lexer.py", True),
        ("Cover the cache", "tests/test_cache.py", False),
        ("Retry on timeouts", "parser.py", False),
    ],
)
def test_neighbours_that_are_one_concern_are_recognised(second, path, is_one):
    subjects = ["Drop unused imports from the parser", second]
    assert are_one_concern(subjects, [["parser.py"], [path]]) is is_one


def test_an_adapted_model_is_used_only_if_it_is_better(tmp_path):
    repo = history(tmp_path / "own", 220)
    report = repo.git("untangle", "train", "--limit", "180")
    assert {"shipped", "adapted"} <= {line.split()[0] for line in report.split("\n")}
    assert (repo.root / ".git/untangle/model").exists() == ("now in use" in report)
    assert "too short" in history(tmp_path / "short", 9).refused("train")


def arrays_for(files):
    text = "def f{0}(x):\n    if x:\n        return f{1}(x - {2})\n"
    edits = {
        f"m{n}.py": (text.format(n, n + 1, 1), text.format(n, n + 1, n + 2)) for n in range(files)
    }
    return Analysis(change_of(edits)).features.arrays


@pytest.mark.parametrize("config", ["shipped", "paper"])
def test_torch_and_onnx_agree(config):
    if config == "shipped":
        network, exported = load(Path(SHIPPED)), load_network(SHIPPED)
    else:
        network = Network(replace(TINY, evidence=False)).eval()
        exported = runtime.Network(to_onnx(network, arrays_for(3)))
    for files in (2, 5, 40):
        arrays = arrays_for(files)
        edges = arrays["edges"]
        for varied in (edges, edges[:0], np.concatenate([edges, edges[:5], edges[:5]])):
            inputs = arrays | {"edges": varied}
            with torch.no_grad():
                expected = network(inputs_of([inputs]))
            for ours, theirs in zip(exported.predict(inputs), expected, strict=True):
                np.testing.assert_allclose(ours, theirs[0], atol=2e-4)


def test_training_keeps_a_share_of_the_weights_that_it_starts_from(tmp_path):
    cases = mine(CorpusRepo("own"), Repo.find(str(history(tmp_path / "own", 12).root)), Rules())
    examples = load_examples(cases, tmp_path, tmp_path / "store", TINY.hops)

    def weights(**changes):
        network = new_network(replace(TINY, **{"epochs": 1} | changes), examples)
        list(fit(network, examples))
        return network.intent.weight.detach()

    first, last = weights(epochs=0), weights()
    assert not torch.allclose(first, last)
    torch.testing.assert_close(weights(start_share=0.25), 0.25 * first + 0.75 * last)


def test_padding_in_a_batch_changes_nothing():
    network, small = Network(TINY).eval(), arrays_for(2)
    alone, padded = network(inputs_of([small])), network(inputs_of([arrays_for(6), small]))
    torch.testing.assert_close(alone.similarity[0], padded.similarity[1, :2, :2])
    torch.testing.assert_close(alone.concerns[0], padded.concerns[1])


def test_a_node_sees_its_neighbours_label_and_not_its_own():
    gcn, content = LabelGCN(TINY), torch.randn(2, TINY.word_width)

    def first_node(labels):
        return gcn.propagate(content, torch.tensor(labels), torch.tensor([[1, 0, 0]]))[0]

    assert torch.equal(first_node([0, BOTH]), first_node([1, BOTH]))
    assert not torch.equal(first_node([0, BOTH]), first_node([0, 1]))


def test_lines_are_traced_through_a_chain():
    insert, replace_later = [Edit("f", "f", [(0, 0, 2)])], [Edit("f", "g", [(4, 1, 1)])]
    labels, rewrites = trace([insert, replace_later])
    assert labels == [
        {"removed": {}, "added": {"g": [1, 2]}},
        {"removed": {"f": [3]}, "added": {"g": [5]}},
    ]
    assert not rewrites
    assert trace([insert, [Edit("f", "f", [(1, 1, 1)])]])[1]


def test_the_measures():
    assert matched(np.array([[5, 4], [3, 0], [0, 1]])) == 7
    assert adjusted_rand(np.array([[2, 0], [0, 1], [0, 1]])) == pytest.approx(4 / 7)
    assert adjusted_rand(np.array([[3, 2]])) == 0


@pytest.mark.parametrize(
    ("changes", "is_better"),
    [
        ({}, False),
        ({"ari": 0.51}, False),
        ({"ari": 0.6}, True),
        ({"ari": 0.4}, False),
        ({"false_alarms": 0.01}, True),
        ({"ari": 0.9, "false_alarms": 0.05}, True),
        ({"ari": 0.9, "false_alarms": 0.06}, False),
    ],
)
def test_better_means_clearly_better_and_no_noisier(changes, is_better):
    before = {"ari": 0.5, "exact": 0.4, "whole": 0.9, "caught": 0.4, "false_alarms": 0.03}
    assert Comparison(None, before, before | changes).is_better is is_better


def test_nothing_after_train_before_is_mined(tmp_path):
    repo = history(tmp_path / "own", 40, seconds_apart=24 * 3600)
    dates = dict(map(str.split, repo.git("log", "--format=%H %cs").splitlines()))
    cases = mine(CorpusRepo("own", train_before="2001-10-01"), Repo.find(str(repo.root)), Rules())
    assert max(dates[oid] for case in cases for oid in case.commits) == "2001-09-29"


def test_calibration_finds_the_odds_and_keeps_false_alarms_to_their_rates():
    draw, tangled = np.random.default_rng(0), np.arange(8000) % 2
    scores = draw.normal(2 * tangled - 1)
    examples = [SimpleNamespace(concerns=1 + flag) for flag in tangled]
    card = calibrated(Card(2, False, True, 0), examples, [Judgement([], [], s) for s in scores])
    # For unit normals at -1 and 1, the log-odds are twice the score plus the prior's.
    assert (card.slope, card.bias) == pytest.approx((2, np.log(1 / 3)), abs=0.1)
    singles = np.array([card.probability(score) for score in scores[tangled == 0]])
    low, medium, high = ((singles > limit).mean() for limit in card.alarm_above.values())
    assert (low, high, (singles > card.split_above).mean()) == pytest.approx((0.01, 0.08, 0.075))
    assert low <= medium <= 0.028


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_test_repository_is_never_mined_under_any_name(tmp_path, monkeypatch, is_listed):
    names = ("encode/httpx", "renamed", "own")
    httpx, renamed, _ = (history(tmp_path / "clones" / name, 9 - n) for n, name in enumerate(names))
    shutil.copytree(store.CORPUS, tmp_path / "corpus")
    with (tmp_path / "corpus/repos.tsv").open("a") as file:
        file.write(f"held/out\tPython\ttest\t\t{renamed.head}\n")
    monkeypatch.setattr(store, "CORPUS", tmp_path / "corpus")
    (tmp_path / "list.tsv").write_text("\n".join(["repo", *names]))
    listing = ["--repos", tmp_path / "list.tsv"] * is_listed
    httpx.ok("mine", "--clones", tmp_path / "clones", "--out", tmp_path / "cases", *listing)
    assert [file.name for file in tmp_path.glob("cases/*.jsonl")] == ["own.jsonl"]
