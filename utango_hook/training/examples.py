"""Cases turned into the model's inputs, cached in shards so that a run can resume."""

import pickle
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from hashlib import sha256
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from utango_hook.change.blame import concerns_of, edits_in, trace
from utango_hook.change.diff import Change, Line
from utango_hook.change.reading import read_between
from utango_hook.errors import UntangleError
from utango_hook.files import write_whole
from utango_hook.git.log import recent_edits
from utango_hook.git.repo import Repo
from utango_hook.model.analysis import Analysis
from utango_hook.model.arrays import Array
from utango_hook.model.features.extract import FEATURES_VERSION, extract
from utango_hook.model.features.pairs import SAME_FILE
from utango_hook.parallel import in_parallel
from utango_hook.training.cases import Case, find_clone

MAX_CONCERNS = 3
_SHARD_CASES = 100


class Example(NamedTuple):
    """`counts[unit, concern]` is a number of lines."""

    case: Case
    arrays: dict[str, Array]
    counts: Array
    clones: list[list[int]]

    @property
    def concerns(self) -> int:
        return int(np.count_nonzero(self.counts.sum(axis=0)))

    @property
    def shares_file(self) -> bool:
        same_file = self.arrays["pair_features"][..., SAME_FILE] > 0
        return bool((np.count_nonzero(same_file @ self.counts, axis=1) > 1).any())


def load_examples(cases: list[Case], clones: Path, store: Path, hops: int) -> list[Example]:
    store.mkdir(parents=True, exist_ok=True)
    shards = list(_shards(cases))
    files = [store / _shard_name(shard, hops) for shard in shards]
    missing = [job for job in zip(shards, files, strict=True) if not job[1].exists()]
    for _ in in_parallel(partial(_write_shard, clones, hops), missing, "Building graphs"):
        pass
    return [example for file in files for example in pickle.loads(file.read_bytes())]


@cache
def open_clone(clones: Path, repo: str) -> Repo:
    return Repo.find(str(find_clone(clones, repo)))


def read_case(repo: Repo, case: Case) -> Change:
    return read_between(repo, case.base, case.commits[-1], case.paths)


def true_concerns(repo: Repo, case: Case, change: Change) -> dict[Line, int]:
    """A mined case has its labels, and a listed one is traced."""
    steps = pairwise([case.base, *case.commits])
    labels = case.labels or trace([edits_in(read_between(repo, *step)) for step in steps])[0]
    return concerns_of(change, labels)


def _shards(cases: list[Case]) -> Iterator[list[Case]]:
    for repo in dict.fromkeys(case.repo for case in cases):
        own = [case for case in cases if case.repo == repo]
        for start in range(0, len(own), _SHARD_CASES):
            yield own[start : start + _SHARD_CASES]


def _shard_name(shard: list[Case], hops: int) -> str:
    return sha256(repr((FEATURES_VERSION, hops, shard)).encode()).hexdigest()[:24] + ".pickle"


def _write_shard(clones: Path, hops: int, job: tuple[list[Case], Path]) -> None:
    shard, file = job
    examples = (example_of(open_clone(clones, case.repo), case, hops) for case in shard)
    write_whole(file, pickle.dumps([example for example in examples if example]))


def example_of(repo: Repo, case: Case, hops: int) -> Example | None:
    try:
        change = read_case(repo, case)
        concerns = true_concerns(repo, case, change)
    except UntangleError:
        return None  # A blob that the clone lacks.
    if not concerns:
        return None
    analysis = Analysis(change)
    counts = np.zeros((len(analysis.units), MAX_CONCERNS), np.float32)
    for index, unit in enumerate(analysis.units):
        for line in concerns.keys() & unit.lines:
            counts[index, concerns[line]] += 1
    edits = recent_edits(repo, case.base, change.old_paths)
    features = extract(analysis.delta, analysis.profiles, edits, hops)
    return Example(replace(case, labels=[]), features.arrays, counts, features.clones)
