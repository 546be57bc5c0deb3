"""Commits that were sent in a pull request as one, and that people split before landing them."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from utango_hook.change.blame import Labels
from utango_hook.change.diff import NEW, Change, Line
from utango_hook.change.roles import Role, role_of
from utango_hook.graph.languages import is_source
from utango_hook.propose.sweeps import is_sweep
from utango_hook.training.cases import Case, CorpusRepo
from utango_hook.training.history import MAX_FILES, History, Logged
from utango_hook.training.label_noise import are_one_concern

_WITHIN_SECONDS = 180 * 24 * 3600
_HELD = 0.75
_MOSTLY = 0.5
_LINES = range(4, 1001)
_MOST_PARTS = 5
_NOT_BY_HAND = re.compile(r"(?i)\[bot\]|\b(merge[ds]?|revert|backport|release|fixup|squash)\b")

_Text = tuple[str, int, bytes]


def real_splits(source: CorpusRepo, history: History) -> Iterator[Case]:
    """The clone needs `refs/pull/*`. The commits that landed label the lines."""
    landed = sorted(history.commits("--reverse", source.head), key=lambda own: own.landed)
    sent = list(history.commits("--glob=refs/pull/*", "^" + source.head))
    sent = [own for own in sent if not _NOT_BY_HAND.search(f"{own.subject} {own.author!r}")]
    history.read_files(landed + sent)

    @cache
    def paths(commit: Logged) -> frozenset[str]:
        return frozenset(pair.path for pair in history.files(commit))

    touching = defaultdict(list)
    for commit in landed:
        for path in paths(commit) if len(paths(commit)) <= MAX_FILES else ():
            touching[path].append(commit)

    def later_than(commit: Logged, path: str) -> list[Logged]:
        own, times = touching[path], (commit.landed + 1, commit.landed + _WITHIN_SECONDS)
        start, stop = (bisect_left(own, time, key=lambda c: c.landed) for time in times)
        return own[start:stop]

    @cache
    def texts(commit: Logged) -> Counter[_Text]:
        files = history.files(commit)
        size = sum(len(side) for pair in files for hunk in history.hunks(pair) for side in hunk)
        return Counter(_texts(history.change(files)).values() if size < _LINES.stop else ())

    order = {commit: index for index, commit in enumerate(landed)}
    used: set[Logged] = set()
    for whole in sent:
        files = paths(whole)
        if len(files) > MAX_FILES or not any(map(is_source, files)):
            continue
        later = sorted(
            {c for path in files for c in later_than(whole, path)}, key=order.__getitem__
        )
        near = [own for own in later if len(paths(own)) <= 2 * len(paths(own) & files)]
        if len(near) < 2 or (left := texts(whole)).total() not in _LINES:
            continue
        if any(own.subject == whole.subject and texts(own) == left for own in near):
            continue  # It was only rebased.
        parts = {}
        for commit in near:
            if (held := left & texts(commit)).total() > max(_MOSTLY * texts(commit).total(), 1):
                parts[commit], left = held, left - held
        if (
            1 < len(parts) <= _MOST_PARTS
            and used.isdisjoint(parts)
            and left.total() <= (1 - _HELD) * texts(whole).total()
            and _are_concerns(parts)
            and not is_sweep(change := history.change(history.files(whole)))
        ):
            labels = _labels(change, [history.change(history.files(own)) for own in parts])
            if all(
                sum(len(n) for side in own.values() for n in side.values()) > 1 for own in labels
            ):
                used.update(parts)
                yield Case(source.repo, whole.parent, [whole.oid], labels, [c.oid for c in parts])


def _texts(change: Change) -> dict[Line, _Text]:
    return {
        line: (change.files[line.file].path, line.side, change.text(line).strip())
        for line in sorted(change.lines())
        if change.has_word(line)
    }


def _are_concerns(parts: dict[Logged, Counter[_Text]]) -> bool:
    paths = [{path for path, *_ in held} for held in parts.values()]
    are_tests = [all(role_of(path) is Role.TEST for path in own) for own in paths]
    is_parted_from_tests = any(are_tests) and are_tests.count(False) == 1
    return not is_parted_from_tests and not are_one_concern([c.subject for c in parts], paths)


def _labels(change: Change, parts: list[Change]) -> Labels:
    """A line that recurs goes by its neighbours, or has no label."""
    texts = _texts(change)
    counts, pairs = Counter(texts.values()), list(pairwise(texts.values()))
    held = [(Counter(own), set(pairwise(own))) for own in (_texts(p).values() for p in parts)]
    labels: Labels = [{"removed": {}, "added": {}} for _ in parts]
    for at, (line, text) in enumerate(texts.items()):
        around = pairs[max(at - 2, 0) : at + 2]
        support = [
            (has[text] >= counts[text]) + sum(pair in adjacent for pair in around)
            if has[text]
            else 0
            for has, adjacent in held
        ]
        if (best := max(support)) and support.count(best) == 1:
            file = change.files[line.file]
            key, path = ("added", file.path) if line.side == NEW else ("removed", file.old_path)
            labels[support.index(best)][key].setdefault(path or "", []).append(line.number)
    return labels
