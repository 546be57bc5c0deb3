"""Building single and tangled cases from a clone's history (UTango 3.3.2)."""

import os
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from itertools import islice, pairwise, product
from pathlib import Path
from typing import NamedTuple

import pygit2
from pygit2.enums import DeltaStatus, DiffFind, DiffOption

from utango_hook.change.blame import Edit, trace
from utango_hook.errors import UntangleError
from utango_hook.graph.languages import is_source
from utango_hook.training.cases import Case, CorpusRepo

_MAX_GAP_SECONDS = 14 * 24 * 3600
_MAX_FILES = 20
_LINES = range(2, 401)
_MAX_SKIPPED = 12
_MANY_PURPOSES = re.compile(
    r"\b(and|also|plus|misc\w*|various|several|wip|merge[ds]?|revert\w*|fixup|squash|review)\b"
    r"|[;&]| \+ |, |\b(fix|bug|feature)\w*\b.*\b(fix|bug|feature)\w*\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Rules:
    """`cases` is the most of each kind (single, tangled) to take from a repository."""

    cases: int = 3000
    seed: int = 2027
    paper_filters: bool = False
    forecast: bool = False  # Functions and their changes, instead of commits.
    newest_share: float = 0.07  # Of each history: held out, for validation by time.


class _Commit(NamedTuple):
    oid: str
    parent: str
    author: bytes
    time: int
    subject: str


def mine(source: CorpusRepo, clone: Path, rules: Rules) -> list[Case]:
    try:
        return _Miner(source, pygit2.Repository(clone), rules).cases()
    except (pygit2.GitError, KeyError) as error:
        raise UntangleError(
            f"cannot read {source.head} in {clone} ({error}); mining needs a full SHA-1 clone"
        ) from None


class _Miner:
    def __init__(self, source: CorpusRepo, repository: pygit2.Repository, rules: Rules) -> None:
        self.source, self.repository, self.rules = source, repository, rules
        self.commits = {commit.oid: commit for commit in self._walk()}
        times = sorted(commit.time for commit in self.commits.values()) or [0]
        self.newest_from = times[int(len(times) * (1 - rules.newest_share))]
        self.random = random.Random(f"{rules.seed} {source.repo}")
        self.paths = cache(self._paths)
        self.edits = cache(self._edits)
        self.co_changes = cache(self._co_changes)

    def cases(self) -> list[Case]:
        atomic = [commit for commit in self.commits.values() if _has_one_purpose(commit.subject)]
        wanted = self.rules.cases
        chains = [chain for last in atomic for chain in self._chains(last)]
        tangled = self._sample(chains, wanted)
        distant = self._sample([[last] for last in atomic], wanted // 4, distant=True)
        singles = self._sample([[commit] for commit in atomic], wanted)
        # People also tangle code with a typo in the docs or an upgrade, which the chain rules omit.
        chores = self._sample(chains, wanted // 8, chores=1)
        lone_chores = self._sample([[commit] for commit in atomic], wanted // 20, chores=1)
        # Neighbours by two authors are surely two concerns, and most are in no other chain.
        pairs = [chain for last in atomic for chain in self._strangers(last)]
        strangers = self._sample(pairs, wanted // 2)
        cases = singles + tangled + distant + chores + lone_chores + strangers
        return [case for case in cases if case.split == "train" or not case.is_extra]

    def _walk(self) -> Iterator[_Commit]:
        end = datetime.fromisoformat(self.source.train_before or "9999-01-01").replace(tzinfo=UTC)
        for commit in self.repository.walk(self.repository.revparse_single(self.source.head).id):
            author = commit.author
            # A day's margin, since a cut-off date does not say in which time zone it is meant.
            time = max(commit.commit_time, author.time) + 24 * 3600
            if len(commit.parent_ids) == 1 and time < end.timestamp():
                subject = commit.raw_message.decode(errors="replace").strip().partition("\n")[0]
                parent = str(commit.parent_ids[0])
                yield _Commit(str(commit.id), parent, author.raw_email, author.time, subject)

    def _chains(self, last: _Commit) -> Iterator[list[_Commit]]:
        middle = self.commits.get(last.parent)
        if middle and _may_precede(middle, last):
            yield [middle, last]
            first = self.commits.get(middle.parent)
            if first and _may_precede(first, middle) and self.random.random() < 0.6:
                yield [first, middle, last]

    def _strangers(self, last: _Commit) -> Iterator[list[_Commit]]:
        first = self.commits.get(last.parent)
        if first and first.author != last.author and _has_one_purpose(first.subject):
            yield [first, last]

    def _distant_chain(self, last: _Commit) -> list[_Commit]:
        """`last` and the commit that edited one of its files before it, if they stand apart."""
        skipped: set[str] = set()
        commit = last
        for distance in range(_MAX_SKIPPED if self.edits(last.oid) else 0):
            if commit.parent not in self.commits:
                break
            commit = self.commits[commit.parent]
            paths = self.paths(commit.oid)
            if paths & self.paths(last.oid):
                apart = distance and not paths & skipped
                return [commit, last] if apart and _may_precede(commit, last) else []
            skipped |= paths
        return []

    def _sample(
        self, chains: list[list[_Commit]], most: int, distant: bool = False, chores: int = 0
    ) -> list[Case]:
        """`chores` is how many of a chain's commits have no source file."""
        self.random.shuffle(chains)
        candidates = (self._distant_chain(chain[0]) if distant else chain for chain in chains)
        fitting = (chain for chain in candidates if sum(map(self._is_chore, chain)) == chores)
        return list(islice(filter(None, map(self._case, fitting)), most))

    def _is_chore(self, commit: _Commit) -> bool:
        return not any(map(is_source, self.paths(commit.oid)))

    def _case(self, chain: list[_Commit]) -> Case | None:
        if not chain or not all(self.edits(commit.oid) for commit in chain):
            return None
        newest = {commit.time >= self.newest_from for commit in chain}
        labels, rewrites = trace([self.edits(commit.oid) for commit in chain])
        if rewrites or len(newest) > 1 or (self.rules.paper_filters and not self._related(chain)):
            return None
        adjacent = all(later.parent == earlier.oid for earlier, later in pairwise(chain))
        paths = {path for commit in chain for path in self.paths(commit.oid)}
        authors = {commit.author for commit in chain}
        split = "newest" if True in newest else "train"
        return Case(
            repo=self.source.repo,
            base=chain[0].parent,
            commits=[commit.oid for commit in chain],
            labels=labels,
            paths=[] if adjacent else sorted(paths),
            subjects=[commit.subject for commit in chain],
            is_extra=not adjacent or len(authors) > 1 or any(map(self._is_chore, chain)),
            split="validation" if self.source.use == "validation" else split,
        )

    def _paths(self, oid: str) -> frozenset[str]:
        deltas = _diff_of(self.repository, oid).deltas
        return frozenset(os.fsdecode(delta.new_file.raw_path) for delta in deltas)

    def _edits(self, oid: str) -> list[Edit]:
        """The commit's edits, or none if it is too large or too small."""
        try:
            if len(self.paths(oid)) > _MAX_FILES:
                return []
            edits = _edits_of(_diff_of(self.repository, oid))
        except (pygit2.GitError, KeyError, UnicodeError):
            return []  # A blob that the clone lacks, or a path that pygit2 cannot name.
        size = sum(removed + added for edit in edits for _, removed, added in edit.hunks)
        return edits if size in _LINES else []

    def _related(self, chain: list[_Commit]) -> bool:
        """The paper's filters: neighbours share a namespace and files that change together."""
        return all(
            any(_share_namespace(a, b) for a, b in pairs)
            and any(self.co_changes()[a][b] >= 2 for a, b in pairs)
            for earlier, later in pairwise(chain)
            if (pairs := list(product(self.paths(earlier.oid), self.paths(later.oid))))
        )

    def _co_changes(self) -> dict[str, Counter[str]]:
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for paths in map(self.paths, self.commits):
            for path in paths if len(paths) <= _MAX_FILES else ():
                counts[path].update(paths)
        return counts


def _diff_of(repository: pygit2.Repository, oid: str) -> pygit2.Diff:
    commit = repository[oid].peel(pygit2.Commit)
    return commit.parents[0].tree.diff_to_tree(
        commit.tree, flags=DiffOption.INDENT_HEURISTIC, context_lines=0
    )


def _edits_of(diff: pygit2.Diff) -> list[Edit]:
    if any(delta.status == DeltaStatus.DELETED for delta in diff.deltas):
        diff.find_similar(DiffFind.FIND_RENAMES)
    return [
        Edit(
            patch.delta.old_file.path,
            patch.delta.new_file.path,
            [(h.old_start - bool(h.old_lines), h.old_lines, h.new_lines) for h in patch.hunks],
        )
        for patch in diff
        if patch
    ]


def _has_one_purpose(subject: str) -> bool:
    return bool(subject) and not _MANY_PURPOSES.search(subject)


def _may_precede(earlier: _Commit, later: _Commit) -> bool:
    return (
        earlier.author == later.author
        and abs(later.time - earlier.time) <= _MAX_GAP_SECONDS
        and earlier.subject != later.subject
        and _has_one_purpose(earlier.subject)
    )


def _share_namespace(first: str, second: str) -> bool:
    folders = [path.split("/")[:-1] for path in (first, second)]
    return 2 * len(os.path.commonprefix(folders)) >= max(map(len, folders))
