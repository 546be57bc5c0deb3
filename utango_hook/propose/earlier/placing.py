"""A plan that sends each hunk to the earlier commit that it belongs to."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from utango_hook.change.diff import NEW, Line, file_lines, hunk_lines
from utango_hook.change.roles import MAX_UNITS
from utango_hook.model.arrays import Array
from utango_hook.plan.groups import Destination, Group, positions
from utango_hook.propose.earlier.evidence import Evidence
from utango_hook.propose.earlier.history import History, fixup_message
from utango_hook.propose.proposer import Proposer

_COMPANY = 6  # The say of the parts that the model puts with this one.
_CLOSE = 0.3
_ENOUGH = 1.6
_LEAD = 0.15  # Over the next best commit.
_BELONGS = 0.4


class Part(NamedTuple):
    """Two edits that touch would conflict if they went to different commits, so a hunk is one."""

    lines: list[Line]
    floor: int
    scores: Array
    reasons: dict[int, str]


class Placing:
    """`targets` has each part's commit, by its position, or None."""

    def __init__(self, proposer: Proposer, history: History) -> None:
        self._proposer, self._history = proposer, history
        self._parts = list(self._weighed())
        self._part_of = positions(part.lines for part in self._parts)
        own = np.array([part.scores for part in self._parts])
        bonds = self._bonds()
        company = bonds @ own / np.maximum(bonds.sum(1, keepdims=True), 1)
        sure = own.max(1, keepdims=True)
        scores = own + _COMPANY * company / (1 + sure / 2)
        # Company decides between commits, but it cannot make a weak clue a strong one.
        is_tied = (sure[:, 0] >= _ENOUGH) | ((bonds > _CLOSE) @ (sure[:, 0] >= _ENOUGH))
        self.targets = [
            self._best(p, row) if tied else None
            for p, row, tied in zip(self._parts, scores, is_tied)
        ]
        self._keep_needs()

    def _weighed(self) -> Iterator[Part]:
        change, evidence = self._proposer.change, Evidence(self._history)
        for index, file in enumerate(change.files):
            is_cut = (
                file.old and file.new and file.old_path == file.path and len(file.hunks) < MAX_UNITS
            )
            for hunk in (file.hunks if is_cut else ()) or [None]:
                lines = hunk_lines(index, hunk) if hunk else file_lines(index, file)
                trace = self._history.trace(file, hunk)
                clues = sorted(
                    evidence.clues(file, list(map(change.text, lines)), trace),
                    key=lambda clue: clue.weight,
                )
                scores = np.zeros(len(self._history.commits))
                for clue in clues:
                    scores[clue.commit] += clue.weight
                yield Part(
                    lines,
                    max(
                        trace.floor,
                        evidence.floor([change.text(n) for n in lines if n.side == NEW]),
                    ),
                    scores,
                    {c.commit: c.reason for c in clues if c.weight > 0.4},
                )

    def _bonds(self) -> Array:
        """How far the model believes that two parts are one concern."""
        analysis, size = self._proposer.analysis, len(self._parts)
        if len(analysis.units) < 2:
            return 1 - np.eye(size)
        unit_of = positions(unit.lines for unit in analysis.units)
        units = [unit_of.get(part.lines[0], 0) for part in self._parts]
        odds = 1 / (1 + np.exp(-analysis.prediction.together))
        np.fill_diagonal(odds, 1)
        belief = (odds[units][:, units] - _BELONGS) / (1 - _BELONGS)
        return np.asarray(belief.clip(0) * (1 - np.eye(size)))

    def _best(self, part: Part, scores: Array) -> int | None:
        *_, second, first = [0.0, *sorted(scores)]
        if not first or (first - second < _LEAD * first and not part.floor >= scores.argmax() > 0):
            return None
        return max(int(scores.argmax()), part.floor)

    def _keep_needs(self) -> None:
        """What a part needs lands before it or with it."""
        pairs = {(self._part_of[n.first], self._part_of[n.then]) for n in self._proposer.needs}
        before = None
        while before != (before := list(self.targets)):
            for first, then in pairs:
                early, late = self.targets[first], self.targets[then]
                if late is not None and (early is None or early > late):
                    self.targets[then] = early

    def delay(self, paths: Collection[str], until: int) -> bool:
        """Move those files' parts on by one commit, as far as they lie before that position."""
        files, heads = self._proposer.change.files, sorted(set(self._history.heads))
        late = [
            (target, at)
            for at, (part, target) in enumerate(zip(self._parts, self.targets))
            if target is not None
            and target < until
            and (not paths or files[part.lines[0].file].path in paths)
        ]
        for target, at in late:
            if target == min(late)[0]:
                self.targets[at] = next((head for head in heads if head > target), None)
        self._keep_needs()
        return bool(late)

    def withhold(self, commits: Collection[int]) -> None:
        self.targets = [None if target in commits else target for target in self.targets]
        self._keep_needs()

    def groups(self, why_left: str = "") -> list[Group]:
        members: dict[int | None, list[Part]] = defaultdict(list)
        for part, target in zip(self._parts, self.targets):
            members[target].append(part)
        left = frozenset(line for part in members.pop(None, ()) for line in part.lines)
        groups = [
            self._fixup(target, members[target])
            for target in sorted(n for n in members if n is not None)
        ]
        if left:
            groups.append(
                self._proposer.group(left)._replace(
                    reasons=(why_left,), destination=Destination.NONE
                )
            )
        return groups

    def _fixup(self, target: int, parts: list[Part]) -> Group:
        def reason(part: Part) -> str:
            if (
                part.scores.argmax() < target
                and part.scores.max() > _ENOUGH
                and part.floor == target
            ):
                return "an earlier commit lacks what it builds on"
            return part.reasons.get(target, "it goes with the other edits")

        oid, lines = self._history.commits[target].oid, frozenset(n for p in parts for n in p.lines)
        reasons = tuple(text for text, _ in Counter(map(reason, parts)).most_common(3))
        message = fixup_message(self._history.commits, oid)
        return Group(lines, message, reasons, Destination.EARLIER_COMMIT, target=oid)
