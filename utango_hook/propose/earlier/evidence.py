"""How well one part of a change fits each earlier commit, and why."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from os.path import commonprefix
from typing import NamedTuple

from utango_hook.change import paths
from utango_hook.change.diff import NEW, OLD, FileChange
from utango_hook.change.words import is_distinctive, names_on
from utango_hook.propose.claims import words_of
from utango_hook.propose.earlier.history import History, Trace
from utango_hook.propose.subjects.naming import KEYWORDS

# How much each kind of clue counts.
_WROTE, _BESIDE, _NEAR, _FILE = 4, 1, 1.5, 3
_NAMES, _INTRODUCED, _SUBJECT, _FOLDER, _WORDS = 2.5, 0.6, 1.2, 0.7, 2.5
_NEAR_LINES = 15
_MOST_LINES = 3000
_DEFINITION = rb"\b(?:def|function|func|fun|fn|class|interface|trait|define) +(\w+)"


class Clue(NamedTuple):
    commit: int
    weight: float
    reason: str


class Evidence:
    """A commit counts together with its earlier fix-ups."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._names: dict[int, set[bytes]] = {head: set() for head in history.heads}
        self._paths: dict[int, set[str]] = {head: set() for head in history.heads}
        self._first: dict[bytes, int | None] = {}  # None if it was there before the branch.
        self._definer: dict[bytes, int] = {}
        for head, change in zip(history.heads, history.changes):
            lines = list(islice(change.lines(), _MOST_LINES))
            added = set(names_on(list(map(change.text, lines))))
            before = {name for file in change.files for name in names_on(file.versions[OLD])}
            self._names[head] |= added
            self._paths[head].update(file.path for file in change.files)
            text = b"".join(change.text(n) for n in lines if n.side == NEW)
            defined = filter(is_distinctive, set(re.findall(_DEFINITION, text)) - before)
            self._definer = dict.fromkeys(defined, head) | self._definer
            self._first = dict.fromkeys(added, head) | dict.fromkeys(before) | self._first
        self._spread = Counter(name for own in self._names.values() for name in own)
        self._said = {head: words_of(history.commits[head].subject) for head in self._names}

    def floor(self, added: list[bytes]) -> int:
        """The earliest commit that has every definition that the lines use."""
        used = set(names_on(added[:_MOST_LINES])) & self._definer.keys()
        definers = (self._definer[n] for n in used if self._first.get(n) == self._definer[n])
        return max(definers, default=0)

    def clues(self, file: FileChange, text: list[bytes], trace: Trace) -> Iterator[Clue]:
        for commit, count in trace.wrote.items():
            yield Clue(commit, _WROTE * count / trace.wrote.total(), "it wrote these lines")
        for commit, gap in trace.distance.items():
            yield Clue(
                commit,
                _FILE / len(trace.distance),
                f"it {'adds' if commit == trace.created else 'edits'} {paths.base_name(file.path)}",
            )
            yield Clue(
                commit,
                _BESIDE * (not gap) + _NEAR / (1 + gap / _NEAR_LINES),
                "it wrote the lines nearby",
            )
        yield from self._by_names(set(names_on(text[:_MOST_LINES])))
        yield from self._by_path(file.path, text)

    def _by_names(self, used: set[bytes]) -> Iterator[Clue]:
        telling = {
            name for name in used if len(name) > 3 and not name.isdigit() and name not in KEYWORDS
        }
        for commit, own in self._names.items():
            shared = telling & own
            rarity = sum(
                (1 if is_distinctive(name) else 0.2) / self._spread[name] ** 2 for name in shared
            )
            yield Clue(commit, _NAMES * (1 - math.exp(-rarity / 3)), "it has the same names")
            brought = sum(
                1 if is_distinctive(name) else 0.4 for name in shared if self._first[name] == commit
            )
            yield Clue(
                commit, _INTRODUCED * (1 - math.exp(-brought)), "it brings in a name that this uses"
            )

    def _by_path(self, path: str, text: list[bytes]) -> Iterator[Clue]:
        folders, subject = path.split("/")[:-1], paths.subject(path)
        words = words_of(path) | words_of(b" ".join(text[:50]).decode(errors="replace"))
        for commit, own in self._paths.items():
            others = own - {path}
            if any(paths.subject(other) == subject for other in others):
                yield Clue(commit, _SUBJECT, "it has the code, test or page that goes with this")
            depth = max(
                (len(commonprefix([folders, other.split("/")[:-1]])) for other in own), default=0
            )
            yield Clue(
                commit, _FOLDER * (depth / (len(folders) + 1)) ** 2, "it works in this folder"
            )
            said = self._said[commit]
            yield Clue(
                commit, _WORDS * len(said & words) / (len(said) + 1), "its subject has these words"
            )
