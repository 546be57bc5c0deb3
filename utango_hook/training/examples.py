"""Cases turned into the model's inputs, cached in shards so that a run can resume."""

import gc
import pickle
import zlib
from collections.abc import Iterator
from functools import cache, partial
from hashlib import sha256
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from utango_hook.change.blame import Labels, concerns_of, edits_in, trace
from utango_hook.change.diff import Change, Line
from utango_hook.change.layers import counterparts
from utango_hook.change.reading import read_between
from utango_hook.files import write_whole
from utango_hook.git.log import RECENT_COMMITS
from utango_hook.git.repo import Repo
from utango_hook.graph.delta import build_delta
from utango_hook.mechanical.kinds import KINDS
from utango_hook.model.arrays import Array
from utango_hook.model.features.extract import FEATURES_VERSION, extract
from utango_hook.model.features.messages import message_arrays
from utango_hook.model.features.pairs import SAME_FILE
from utango_hook.model.glance import glance_at
from utango_hook.model.profiles import profile_of
from utango_hook.model.statements import refined
from utango_hook.model.units import find_units
from utango_hook.parallel import in_parallel
from utango_hook.propose.claims import claim
from utango_hook.propose.context import Context
from utango_hook.propose.layering import layering_of
from utango_hook.training.cases import Case, find_clone
from utango_hook.training.history import History

MAX_CONCERNS = 3
_SHARD_CASES = 500


class Example(NamedTuple):
    """`counts[unit, concern]` is a number of lines. Packed, half a million fit in memory."""

    case: Case
    packed: bytes
    counts: Array
    clones: list[list[int]]
    glance: Array

    @property
    def arrays(self) -> dict[str, Array]:
        return dict(pickle.loads(zlib.decompress(self.packed)))

    @property
    def concerns(self) -> int:
        return len(self.case.commits)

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
    return read_between(repo, case.base, case.commits[-1])


def true_concerns(repo: Repo, case: Case, change: Change) -> dict[Line, int]:
    return concerns_of(change, labels_of(repo, case))


def labels_of(repo: Repo, case: Case) -> Labels:
    """A mined case has its labels, and a listed one is traced."""
    steps = pairwise([case.base, *case.commits])
    return case.labels or trace([edits_in(read_between(repo, *step)) for step in steps])[0]


def _shards(cases: list[Case]) -> Iterator[list[Case]]:
    for _, group in groupby(cases, lambda case: case.repo):
        own = list(group)
        for start in range(0, len(own), _SHARD_CASES):
            yield own[start : start + _SHARD_CASES]


def _shard_name(shard: list[Case], hops: int) -> str:
    named = FEATURES_VERSION, hops, [(case.commits, case.split) for case in shard]
    return sha256(repr(named).encode()).hexdigest()[:24] + ".pickle"


def _write_shard(clones: Path, hops: int, job: tuple[list[Case], Path]) -> None:
    shard, file = job
    history = History(open_clone(clones, shard[0].repo))
    examples = (example_of(history.change(case.files), case, hops) for case in shard)
    write_whole(file, pickle.dumps([example for example in examples if example]))
    gc.collect()


def example_of(whole: Change, case: Case, hops: int) -> Example | None:
    """The model sees what the steps leave, as it does in use. None if they take a concern."""
    # Looking for steps would be half of the time, so training looks for those that a subject names.
    unnamed = [kind for kind in KINDS if claim(kind, "", case.subjects) is None]
    layering = layering_of(whole, Context(), without=unnamed if case.split == "train" else ())
    concerns = concerns_of(whole, case.labels)
    change = layering.rest
    if layering.numbered:
        heirs = counterparts(whole, layering.stacked)
        concerns = {heirs[line]: concern for line, concern in concerns.items() if line in heirs}
    delta = build_delta(change)
    units = refined(find_units(delta), delta)
    counts = np.zeros((len(units), MAX_CONCERNS), np.float32)
    for index, unit in enumerate(units):
        for line in concerns.keys() & unit.lines:
            counts[index, concerns[line]] += 1
    is_useless = case.split == "train" and (len(units) < 2 or layering.alarm)
    if is_useless or np.count_nonzero(counts.sum(axis=0)) < len(case.commits):
        return None
    edits: list[set[int]] = [set() for _ in range(RECENT_COMMITS)]
    for index, path in enumerate(change.old_paths if len(change.files) > 1 else ()):
        for age in case.edited.get(path or "", ()):
            edits[age].add(index)
    features = extract(delta, [profile_of(delta, unit) for unit in units], edits, hops)
    said = message_arrays(features.terms, case.subjects) if len(case.commits) > 1 else {}
    packed = zlib.compress(pickle.dumps(features.arrays | said), 1)
    brief = Case(case.repo, case.base, case.commits, subjects=case.subjects, split=case.split)
    return Example(brief, packed, counts, features.clones, np.array(glance_at(whole), np.float32))
