"""Which of a file's planned edits some version of it holds, judged from its content alone.

All the lines that the file has before, between and after the groups are woven into one list. A
version is aligned with that list, so edits are recognised among other people's and in any order.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from utango_hook.change.diff import NEW, OLD, FileChange
from utango_hook.change.layers import ended_lines
from utango_hook.change.pairing import heaviest_chain, places
from utango_hook.git.objects import Entry, Hunk

_PATH, _MODE = -1, -2  # In place of a strand's index.
_NEVER = 1 << 30
_MAX_PAIRS = 2_000_000

Event = tuple[int, int]  # A group, from 1, and the strand that it adds or removes.


class Version(NamedTuple):
    entry: Entry | None
    lines: list[bytes]


class Edit(NamedTuple):
    """One hunk of one group, or its change of the path or mode."""

    group: int
    strands: tuple[int, ...]

    @property
    def events(self) -> set[Event]:
        return {(self.group, strand) for strand in self.strands}


class Sight(NamedTuple):
    """`clashes` are the edits in whose place the version has something else."""

    made: set[Event]
    clashes: set[Edit]


class _Strand:
    def __init__(self, text: bytes, born: int) -> None:
        self.text, self.born, self.died = text, born, _NEVER

    @property
    def is_untouched(self) -> bool:
        return not self.born and self.died == _NEVER


class Weave:
    """`steps` are what each group does to the file. Content without lines counts as one line."""

    def __init__(self, steps: dict[int, FileChange]) -> None:
        first, rewrites = next(iter(steps.values())), list(filter(_rewrites, steps.values()))
        self.entries = {0: first.old} | {group: step.new for group, step in steps.items()}
        self.has_lines = bool(rewrites) and all(step.hunks for step in rewrites)
        if not self.has_lines:
            steps = {group: _as_one_line(step) for group, step in steps.items()}
        start = rewrites[0].versions[OLD] if self.has_lines else _one_line(first.old)
        self._strands = [_Strand(text, 0) for text in start]
        hunks = [(g, hunk) for g, step in steps.items() for hunk in self._weave_in(g, step)]
        index = {strand: number for number, strand in enumerate(self._strands)}
        self.edits = [Edit(group, tuple(map(index.__getitem__, hunk))) for group, hunk in hunks]
        for group, (old, new, *_) in steps.items():
            if _facet(old, _PATH) != _facet(new, _PATH):
                self.edits.append(Edit(group, (_PATH,)))
            if old and new and old.mode != new.mode:
                self.edits.append(Edit(group, (_MODE,)))

    @property
    def paths(self) -> list[str]:
        """The newest first."""
        return list(dict.fromkeys(e.path for e in reversed(self.entries.values()) if e))

    def seen_in(self, version: Version) -> Sight:
        sight, (at, size) = Sight(set(), set()), self._aligned(version)
        for edit in self.edits:
            is_facet = edit.strands[0] < 0
            made = self._facet_made(edit, version) if is_facet else self._made(edit, at, size)
            if made is None:
                sight.clashes.add(edit)
            else:
                sight.made.update(made)
        # A line that one group adds and another removes is absent both before and after them.
        for edit in self.edits:
            passing = [n for n in edit.strands if n >= 0 and 0 < self._strands[n].born < edit.group]
            lasting = edit.events - {(edit.group, n) for n in passing}
            if lasting and lasting <= sight.made:
                gone = [n for n in passing if n not in at]
                sight.made.update((g, n) for n in gone for g in (edit.group, self._strands[n].born))
        return sight

    def with_events(
        self, version: Version, events: Collection[Event]
    ) -> tuple[Entry | None, bytes]:
        """The version after those events. With lines, the entry's object id is yet to be made."""
        entry = version.entry
        for group, facet in sorted(event for event in events if event[1] < 0):
            wanted = self.entries[group]
            if entry and wanted:
                path, mode = (
                    (wanted.path, entry.mode) if facet == _PATH else (entry.path, wanted.mode)
                )
                wanted = Entry(path, mode, entry.oid)
            entry = wanted
        lines = list(self._lines_with(version, events))
        if not self.has_lines and entry:
            entry = entry._replace(oid=lines[-1].decode())
        return entry, b"".join(ended_lines(lines, lines[:1]))

    def _weave_in(self, group: int, step: FileChange) -> Iterator[list[_Strand]]:
        """Gives each hunk's strands."""
        alive = [strand for strand in self._strands if strand.died == _NEVER]
        after: dict[_Strand | None, list[_Strand]] = defaultdict(list)
        for hunk in step.hunks:
            own, last = [], alive[hunk.removed.start - 2] if hunk.removed.start > 1 else None
            for removed, added in places(step, hunk):
                if removed:
                    own.append(last := alive[removed - 1])
                    last.died = group
                if added:
                    own.append(_Strand(step.versions[NEW][added - 1], group))
                    after[last].append(own[-1])
            yield own
        self._strands = after[None] + [s for old in self._strands for s in (old, *after[old])]

    def _lines_of(self, version: Version) -> list[bytes]:
        return version.lines if self.has_lines else _one_line(version.entry)

    def _aligned(self, version: Version) -> tuple[dict[int, int], int]:
        """Where each strand is among the version's lines, and how many lines there are."""
        lines, oid = self._lines_of(version), version.entry and version.entry.oid
        for group, entry in self.entries.items():
            if (entry and entry.oid) == oid:
                alive = [n for n, s in enumerate(self._strands) if s.born <= group < s.died]
                return {strand: line for line, strand in enumerate(alive)}, len(lines)
        ours, theirs = Counter(strand.text for strand in self._strands), Counter(lines)
        unique = {text for text, count in theirs.items() if count == 1 == ours[text]}
        anchors = self._chain(range(len(self._strands)), lines, range(len(lines)), unique)
        found = dict(anchors)
        for (a, b), (c, d) in pairwise([(-1, -1), *anchors, (len(self._strands), len(lines))]):
            if c - a > 1 and d - b > 1:
                found.update(self._chain(range(a + 1, c), lines, range(b + 1, d), ours))
        return found, len(lines)

    def _chain(
        self, strands: range, lines: list[bytes], span: range, texts: Collection[bytes]
    ) -> list[tuple[int, int]]:
        holders = defaultdict(list)
        for line in reversed(span):
            if lines[line] in texts:
                holders[lines[line]].append(line)
        own = [(number, self._strands[number]) for number in strands]
        if sum(len(holders[strand.text]) for _, strand in own) > _MAX_PAIRS:
            return []  # Unaligned lines clash, which is safe.
        # Of equal lines, the one that no group touches is the likeliest to be there.
        return heaviest_chain(
            (number, line, 1 + strand.is_untouched + 0.01 * (not strand.born))
            for number, strand in own
            for line in holders[strand.text]
        )

    def _made(self, edit: Edit, at: dict[int, int], size: int) -> set[Event] | None:
        """None for a clash."""
        added = [n for n in edit.strands if self._strands[n].born == edit.group]
        removed = [n for n in edit.strands if not self._strands[n].born or n in at]
        removed = [n for n in removed if self._strands[n].died == edit.group]
        made = {(edit.group, n) for n in added if n in at}
        made |= {(edit.group, n) for n in removed if n not in at}
        if added and len(made) == len(added) + len(removed):
            return made
        if removed and not made:
            span = range(removed[0], removed[-1] + 1)
            is_intact = at[span[-1]] - at[span[0]] + 1 == sum(n in at for n in span)
            return made if is_intact else None
        left, right = (
            self._neighbour(edit.strands[0], -1, at),
            self._neighbour(edit.strands[-1], 1, at),
        )
        ends = {-1: -1, len(self._strands): size}
        start, stop = (ends.get(n, at.get(n)) for n in (left, right))
        if start is None or stop is None:
            return None if added else made
        return made if stop - start - 1 == sum(n in at for n in range(left + 1, right)) else None

    def _neighbour(self, strand: int, step: int, at: dict[int, int]) -> int:
        """The next strand that is there or ought to be."""
        strand += step
        while 0 <= strand < len(self._strands):
            if strand in at or self._strands[strand].is_untouched:
                break
            strand += step
        return strand

    def _facet_made(self, edit: Edit, version: Version) -> set[Event] | None:
        [facet] = edit.strands
        now = _facet(version.entry, facet)
        groups = [group for group, entry in self.entries.items() if _facet(entry, facet) == now]
        if not groups:
            return None
        return edit.events if groups[0] >= edit.group else set()

    def _lines_with(self, version: Version, events: Collection[Event]) -> Iterator[bytes]:
        lines, (at, _) = self._lines_of(version), self._aligned(version)
        # Other people's lines next to a hunk stay outside it.
        starts = {e.strands[0]: next((at[n] for n in e.strands if n in at), 0) for e in self.edits}
        position = 0
        for number, strand in enumerate(self._strands):
            reached = max(at.get(number, starts.get(number, 0)), position)
            yield from lines[position:reached]
            position = reached + (number in at)
            is_there = number in at or (strand.born, number) in events
            if is_there and (strand.died, number) not in events:
                yield strand.text
        yield from lines[position:]


def _facet(entry: Entry | None, facet: int) -> str | None:
    return entry and (entry.path if facet == _PATH else entry.mode)


def _rewrites(step: FileChange) -> bool:
    return _one_line(step.old) != _one_line(step.new)


def _one_line(entry: Entry | None) -> list[bytes]:
    return [entry.oid.encode()] if entry else []


def _as_one_line(step: FileChange) -> FileChange:
    old, new = _one_line(step.old), _one_line(step.new)
    hunks = (Hunk(range(1, len(old) + 1), range(1, len(new) + 1)),) if old != new else ()
    return step._replace(hunks=hunks, versions=(old, new))
