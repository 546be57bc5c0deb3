"""Building single and tangled cases from a clone's history (UTango 3.3.2)."""

import os
import random
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from itertools import islice, pairwise, product

import pygit2

from utango_hook.change.blame import Edit, trace
from utango_hook.errors import UntangleError
from utango_hook.git.log import RECENT_COMMITS
from utango_hook.git.objects import Pair
from utango_hook.git.repo import GitError, Repo
from utango_hook.graph.languages import is_source
from utango_hook.training.cases import Case, CorpusRepo
from utango_hook.training.history import MAX_FILES, History, Logged
from utango_hook.training.label_noise import admits_an_aside, are_one_concern, has_one_purpose

_DAY = 24 * 3600
_MAX_GAP_SECONDS = 14 * _DAY
_LINES = range(2, 401)
_COMMITS_PER_CASE = 4
_MOST_SINGLES = 600  # They teach only the verdict.
_MOST_VALIDATING = 100
_MAX_SKIPPED = 150
_MOST_REWRITTEN = 0.34
# In changed lines. Larger cases are thinned out, as they are slow to build.
_USUAL_COST, _USUAL_SERIES_COST = 110, 300
_BYTES_PER_COST = 800

_Chain = list[Logged]


@dataclass(frozen=True)
class Rules:
    """`cases` is the most of each kind to take from a repository."""

    cases: int = 4000
    seed: int = 2027
    paper_filters: bool = False
    forecast: bool = False  # Functions and their changes, instead of commits.
    splits: bool = False  # Commits that people split, instead of joined ones.
    newest_share: float = 0.005  # Of each history: held out, for validation by time.


def mine(source: CorpusRepo, clone: Repo, rules: Rules) -> list[Case]:
    try:
        return _Miner(source, History(clone), rules).cases()
    except (pygit2.GitError, GitError, KeyError) as error:
        raise UntangleError(
            f"cannot read {source.head} of {source.repo} ({error}); mining needs a full SHA-1 clone"
        ) from None


class _Miner:
    def __init__(self, source: CorpusRepo, history: History, rules: Rules) -> None:
        self.source, self.history, self.rules = source, history, rules
        end = datetime.fromisoformat(source.train_before or "9999-01-01").replace(tzinfo=UTC)
        # A day's margin, since a cut-off date does not say in which time zone it is meant.
        last = end.timestamp() - _DAY
        allowed = (c for c in history.commits(source.head) if max(c.time, c.landed) < last)
        self.wanted = (
            min(rules.cases, _MOST_VALIDATING) if source.use == "validation" else rules.cases
        )
        self.log = list(islice(allowed, _COMMITS_PER_CASE * (self.wanted + RECENT_COMMITS)))
        history.read_files(self.log)
        self.ages = {commit.oid: age for age, commit in enumerate(self.log)}
        self.touches: dict[str, list[int]] = defaultdict(list)
        for age, commit in enumerate(self.log):
            for path in self.paths(commit):
                self.touches[path].append(age)
        times = sorted(commit.time for commit in self.log) or [0]
        self.newest_from = times[int(len(times) * (1 - rules.newest_share))]
        self.random = random.Random(f"{rules.seed} {source.repo}")
        self.costs: dict[str, float] = {}
        self.edits = cache(self._edits)
        self.co_changes = cache(self._co_changes)

    def cases(self) -> list[Case]:
        atomic = {own.oid: own for own in self.log if has_one_purpose(own.subject)}
        atomic = {oid: own for oid, own in atomic.items() if self.edits(own)}
        alone = [[commit] for commit in atomic.values()]
        adjacent = [[atomic[own.parent], own] for own in atomic.values() if own.parent in atomic]
        chains = [pair for pair in adjacent if _is_series(*pair)]
        chains += [
            [first, middle, last]
            for middle, last in chains
            if (first := atomic.get(middle.parent))
            and _is_series(first, middle)
            and self.random.random() < 0.4
        ]
        on_one_file = [
            [first, last]
            for last in atomic.values()
            for first in self._forerunners(last)
            if first.oid in atomic and first.oid != last.parent
        ]
        wanted = self.wanted
        cases = [
            *self._sample(alone, min(wanted, _MOST_SINGLES)),
            *self._sample(chains, wanted),
            *self._sample([pair for pair in on_one_file if _is_series(*pair)], wanted),
            *self._sample([pair for pair in on_one_file if not _is_series(*pair)], wanted // 2),
            *self._sample([pair for pair in adjacent if not _is_series(*pair)], wanted // 6),
            # People also tangle code with a typo in the docs or an upgrade.
            *self._sample(chains, wanted // 8, chores=1),
            *self._sample(alone, wanted // 20, chores=1),
        ]
        # Neighbours share files, which are then parsed once.
        return sorted(cases, key=lambda case: self.ages[case.commits[-1]])

    def paths(self, commit: Logged) -> list[str]:
        return [pair.path for pair in self.history.files(commit)]

    def _forerunners(self, last: Logged) -> Iterator[Logged]:
        """The commits that last edited its source files."""
        age = self.ages[last.oid]
        before = (
            self._touches_from(age + 1, path)[:1] for path in self.paths(last) if is_source(path)
        )
        return (self.log[age + 1 + n] for n in sorted(set().union(*before)) if n < _MAX_SKIPPED)

    def _touches_from(self, age: int, path: str) -> list[int]:
        """How many commits before that one the file was edited, in recent history."""
        ages = self.touches.get(path, [])
        start, stop = (bisect_left(ages, own) for own in (age, age + RECENT_COMMITS))
        return [own - age for own in ages[start:stop]]

    def _sample(self, chains: Iterable[_Chain], most: int, chores: int = 0) -> list[Case]:
        """`chores` is how many of a chain's commits have no source file."""
        fitting = [chain for chain in chains if sum(map(self._is_chore, chain)) == chores]
        self.random.shuffle(fitting)
        return list(islice(filter(None, map(self._case, fitting)), most))

    def _is_chore(self, commit: Logged) -> bool:
        return not any(map(is_source, self.paths(commit)))

    def _case(self, chain: _Chain) -> Case | None:
        newest = {commit.time >= self.newest_from for commit in chain}
        split = "newest" if True in newest else "train"
        split = "validation" if self.source.use == "validation" else split
        files = _joined(map(self.history.files, chain))
        if not files or len(newest) > 1 or (self.rules.paper_filters and not self._related(chain)):
            return None
        cost = sum(self.costs[commit.oid] for commit in chain)
        # What people split is most like a patch series on one file, and is seldom small.
        shares_file = len(files) < sum(len(self.paths(commit)) for commit in chain)
        is_series = all(_is_series(*pair) for pair in pairwise(chain))
        usual = _USUAL_SERIES_COST if shares_file and is_series else _USUAL_COST
        if split == "train" and self.random.random() > (usual / cost) ** 1.5:
            return None
        labels, rewritten = trace(list(map(self.edits, chain)))
        is_extra = (
            any(map(self._is_chore, chain))
            or any(b.parent != a.oid or not _is_series(a, b) for a, b in pairwise(chain))
            or rewritten > 0
        )
        if not (self._is_clean(chain, rewritten) if split == "train" else not is_extra):
            return None
        age = self.ages[chain[0].oid] + 1
        return Case(
            repo=self.source.repo,
            base=chain[0].parent,
            commits=[commit.oid for commit in chain],
            labels=labels,
            files=files,
            edited={
                own.old.path: self._touches_from(age, own.old.path) for own in files if own.old
            },
            subjects=[commit.subject for commit in chain],
            split=split,
        )

    def _is_clean(self, chain: _Chain, rewritten: int) -> bool:
        """Only training is spared the doubtful cases, so that validation is like the test lists."""
        edits = map(self.edits, chain)
        if any(admits_an_aside(own.body) for own in chain):
            return False
        return rewritten <= _MOST_REWRITTEN * min(map(_lines_in, edits)) and not are_one_concern(
            [commit.subject for commit in chain], list(map(self.paths, chain))
        )

    def _edits(self, commit: Logged) -> list[Edit]:
        """The commit's edits, or none if it is too large or too small."""
        if len(files := self.history.files(commit)) > MAX_FILES:
            return []
        edits = [Edit.of(pair, self.history.hunks(pair)) for pair in files]
        size = sum(map(self.history.size, files))
        self.costs[commit.oid] = _lines_in(edits) + size / _BYTES_PER_COST
        return edits if _lines_in(edits) in _LINES else []

    def _related(self, chain: _Chain) -> bool:
        """The paper's filters: neighbours share a namespace and files that change together."""
        return all(
            any(_share_namespace(a, b) for a, b in pairs)
            and any(self.co_changes()[a][b] >= 2 for a, b in pairs)
            for earlier, later in pairwise(chain)
            if (pairs := list(product(self.paths(earlier), self.paths(later))))
        )

    def _co_changes(self) -> dict[str, Counter[str]]:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for paths in map(self.paths, self.log):
            for path in paths if len(paths) <= MAX_FILES else ():
                counts[path].update(paths)
        return counts


def _joined(commits: Iterable[list[Pair]]) -> list[Pair]:
    """Their files, squashed. Empty if another commit edited one of them in between."""
    files: dict[str, Pair] = {}
    for pairs in commits:
        for old, new in pairs:
            before = files.pop(old.path if old else Pair(old, new).path, Pair(old, old))
            if before.new != old:
                return []
            if before.old != new:
                files[Pair(before.old, new).path] = Pair(before.old, new)
    return [files[path] for path in sorted(files)]


def _lines_in(edits: list[Edit]) -> int:
    return sum(removed + added for edit in edits for _, removed, added in edit.hunks)


def _is_series(earlier: Logged, later: Logged) -> bool:
    return (
        earlier.author == later.author
        and abs(later.time - earlier.time) <= _MAX_GAP_SECONDS
        and earlier.subject != later.subject
    )


def _share_namespace(first: str, second: str) -> bool:
    folders = [path.split("/")[:-1] for path in (first, second)]
    return 2 * len(os.path.commonprefix(folders)) >= max(map(len, folders))
