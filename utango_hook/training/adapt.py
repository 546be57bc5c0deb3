"""Adapting the shipped model to one repository (the paper's within-project setting)."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.git.commits import read_commits
from utango_hook.git.repo import Repo
from utango_hook.model.card import SHIPPED
from utango_hook.training.cases import CorpusRepo
from utango_hook.training.evaluate import measured
from utango_hook.training.examples import Example, load_examples
from utango_hook.training.export import load
from utango_hook.training.mine import Rules, mine
from utango_hook.training.pipeline import Trained, train

_FEWEST_CASES = 20
_MARGIN = 0.005


class Comparison(NamedTuple):
    """Both models' measures on the newest history, which neither training nor calibration saw."""

    adapted: Trained
    before: dict[str, float]
    after: dict[str, float]

    @property
    def is_better(self) -> bool:
        def merit(found: dict[str, float]) -> float:
            gains = found["ari"] + found["exact"] + found["whole"] + found["caught"]
            return (gains - 3 * found["false_alarms"]) / 4

        is_quiet = self.after["false_alarms"] <= max(self.before["false_alarms"], 0.05)
        return is_quiet and merit(self.after) > merit(self.before) + _MARGIN


def adapt(repo: Repo, limit: int | None, log: Callable[[str], None]) -> Comparison:
    clone = Path(repo.common_dir)
    head = repo.resolve("HEAD")
    rules = Rules(cases=limit or Rules.cases, newest_share=0.35)
    cases = mine(CorpusRepo(clone.name, head=head), repo, rules) if head else []
    network = load(Path(SHIPPED))
    with TemporaryDirectory(prefix="git-untangle-") as store:
        examples = load_examples(cases, clone.parent, Path(store), network.config.hops)
    older = [example for example in examples if example.case.split == "train"]
    newer = [example for example in examples if example.case.split != "train"]
    age = (
        {commit.oid: index for index, commit in enumerate(read_commits(repo, head))} if head else {}
    )
    newer.sort(key=lambda example: age[example.case.commits[-1]])
    calibration, newest = newer[: len(newer) // 2], newer[len(newer) // 2 :]
    for part in (older, calibration, newest):
        _require_enough(part)
    log(f"Adapting on {len(older):,} cases; comparing on the newest {len(newest):,}.")
    network.config = replace(network.config, epochs=3, learning_rate=3e-4, start_share=0)
    adapted = train(network, older, calibration, log)
    score = partial(measured, [example.case for example in newest], clone.parent)
    with TemporaryDirectory(prefix="git-untangle-") as folder:
        adapted.save(Path(folder))
        return Comparison(adapted, score(Path(SHIPPED)), score(Path(folder)))


def _require_enough(examples: list[Example]) -> None:
    tangled = sum(example.concerns > 1 for example in examples)
    if min(tangled, len(examples) - tangled) < _FEWEST_CASES:
        raise UntangleError(
            "this history is too short to adapt the model and judge the result; the shipped model "
            "stays in use. Try again at some hundreds of commits, or unshallow the clone"
        )
