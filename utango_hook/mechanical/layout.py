"""The old version's tokens, laid out as in the new version."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from tree_sitter import Node

from utango_hook.change.alignment import gaps, matches
from utango_hook.change.diff import FileChange
from utango_hook.change.pairing import heaviest_chain
from utango_hook.change.words import essence
from utango_hook.graph.near_change import Focus
from utango_hook.mechanical.parsed import Parsed, is_comment

_ENTRIES = {"pair", "block_mapping_pair", "block_sequence_item", "table"}
_RECORDS = {("array", "object"), ("list", "dictionary")}
_NEAR_LINES = 2
_NEAR_RUNS = 12
_ALIKE = 0.5
_LONG_BYTES = 40
_MAX_DEPTH = 12


class Token(NamedTuple):
    """Optional marks are no tokens: they lie in the gaps, with the white space."""

    key: tuple[int, Hashable]
    start: int
    end: int
    statement: int  # Where it starts, as does its `block`.
    block: int


class _Text:
    def __init__(self, parsed: Parsed, focus: Focus, alike: Collection[bytes]) -> None:
        self.parsed, self._focus, self._alike = parsed, focus, alike
        self._blocks = parsed.syntax.blocks if parsed.syntax else {"array"}
        self._entries = parsed.syntax.clauses if parsed.syntax else _ENTRIES
        self.tokens: list[Token] = []
        self._add(parsed.root, 0, -1, -1, 0)
        ends = [0, *(token.end for token in self.tokens)]
        starts = [*(token.start for token in self.tokens), len(parsed.source)]
        self.gaps = [parsed.source[end:start] for end, start in zip(ends, starts)]
        runs = groupby(range(len(self.tokens)), lambda n: self.tokens[n].statement)
        self.runs = [list(run) for _, run in runs]

    def spelt(self, index: int) -> bytes:
        return self.parsed.source[self.tokens[index].start : self.tokens[index].end]

    def keys(self, indices: list[int]) -> tuple[Hashable, ...]:
        return tuple(self.tokens[index].key for index in indices)

    def _add(self, node: Node, depth: int, statement: int, block: int, level: int) -> None:
        """`level` is the statement's depth: one that is nested anew has not just been indented."""
        parsed = self.parsed
        holds_statements = not depth or node.type in self._blocks
        for part in parsed.parts(node):
            start, own, at = part.start_byte, (statement, block, level), part.start_point[0] + 1
            if is_comment(part):
                own = start, start, 0
            elif (
                (holds_statements and part.is_named)
                or part.type in self._entries
                or (node.type, part.type) in _RECORDS
            ):
                own = start, node.start_byte, depth
            is_near = self._focus.touches(at, part.end_point[0] + 1, _NEAR_LINES)
            if (
                self._alike
                and own[0] == start
                and (bare := essence(parsed.text(part))) in self._alike
            ):
                end = start + len(parsed.text(part).rstrip())
                self.tokens.append(Token((own[2], bare), start, end, *own[:2]))
            elif is_near and not parsed.is_atom(part):
                self._add(part, depth + 1, *own)
            elif (text := parsed.text(part)).strip():
                key = parsed.label(part) if parsed.is_atom(part) else text
                span = start + len(text) - len(text.lstrip()), start + len(text.rstrip())
                self.tokens.append(Token((own[2], key), *span, *own[:2]))


def _essences(parsed: Parsed, node: Node, depth: int = 0) -> Iterator[bytes]:
    for child in node.named_children:
        size = child.end_byte - child.start_byte
        if size > _LONG_BYTES and not is_comment(child):
            yield essence(parsed.text(child))
            if size > 20 * _LONG_BYTES and depth < _MAX_DEPTH:
                yield from _essences(parsed, child, depth + 1)


class Layout:
    """A statement that also changes takes its new layout only `with_changed`.

    `is_hasty` does not look inside the long statements that seem to be unchanged.
    """

    def __init__(self, file: FileChange, old: Parsed, new: Parsed, is_hasty: bool = False) -> None:
        alike = {*_essences(old, old.root)} & {*_essences(new, new.root)} if is_hasty else ()
        self._old, self._new = (
            _Text(parsed, Focus.on(file, side, set()), alike)
            for side, parsed in enumerate((old, new))
        )
        a, b = self._old, self._new
        self._runs = matches(list(map(a.keys, a.runs)), list(map(b.keys, b.runs)))
        self._same = {i: j for x, y in self._runs for i, j in zip(a.runs[x], b.runs[y])}

    @cached_property
    def evidence(self) -> int:
        """Edits to unchanged statements, other than blank lines and the alignment of columns."""

        def form(gap: bytes) -> bytes:
            return (
                re.sub(rb"(?<=\n)\s*\n", b"", gap) if b"\n" in gap else re.sub(rb"\s+", b" ", gap)
            )

        a, b = self._old, self._new
        return sum(
            a.spelt(i) != b.spelt(j)
            or (
                a.gaps[i] != b.gaps[j]
                and self._same.get(i - 1) == j - 1
                and form(a.gaps[i]) != form(b.gaps[j])
            )
            for i, j in self._same.items()
        )

    def text(self, with_changed: bool) -> bytes:
        a, b = self._old, self._new
        partners = self._same | dict(self._in_changed_statements() if with_changed else ())
        # The gap of the new version that leads up to each old token, and that follows it.
        leads = {**partners, len(a.tokens): len(b.tokens)}
        tails = {0: 0} | {i + 1: j + 1 for i, j in partners.items()}
        for old, new in gaps(sorted(partners.items()), range(len(a.tokens)), range(len(b.tokens))):
            if with_changed and old and new and self._is_inside(old, new):
                leads[old.start], tails[old.stop] = new.start, new.stop
        indents = _Indents(a, b, leads)
        ending = b"\r\n" if b.parsed.lines[0].endswith(b"\r\n") else b"\n"
        converts = a.parsed.lines[0].endswith(b"\r\n") != (ending == b"\r\n")
        pieces: list[bytes] = []
        for index, gap in enumerate(a.gaps):
            tail, lead = (b.gaps[own[index]] if index in own else b"" for own in (tails, leads))
            is_inside = (
                0 < index < len(a.tokens)
                and a.tokens[index - 1].statement == a.tokens[index].statement
            )
            if tails.get(index, -1) == leads.get(index) or (
                is_inside and b"\n" in lead and b"\n" not in gap
            ):
                gap = lead
            elif b"\n" in gap:
                first = (tail if b"\n" in tail else gap).partition(b"\n")[0]
                breaks, _, last = gap[gap.index(b"\n") :].rpartition(b"\n")
                last = lead.rpartition(b"\n")[2] if b"\n" in lead else indents.of(index, last)
                gap = first + breaks + b"\n" + last
                gap = re.sub(rb"\r?\n", ending, gap) if converts else gap
            indents.note(index, gap)
            spelt = (
                b.spelt(partners[index])
                if index in partners
                else a.spelt(index)
                if index < len(a.tokens)
                else b""
            )
            if index not in partners and spelt.startswith(b"/*") and b"\n" in a.gaps[index]:
                spelt = spelt.replace(b"\n" + _indent(a.gaps[index]), b"\n" + _indent(gap))
            pieces += gap, spelt
        return b"".join(pieces)

    def _is_inside(self, old: range, new: range) -> bool:
        """Whether the tokens replace each other within one statement."""
        return all(
            len({token.statement for token in text.tokens[span.start : span.stop]}) == 1
            for text, span in ((self._old, old), (self._new, new))
        ) and any(
            self._old.tokens[old[0]].statement == token.statement
            for token in self._old.tokens[max(old.start - 1, 0) : old.stop + 1 : len(old) + 1]
        )

    def _in_changed_statements(self) -> Iterator[tuple[int, int]]:
        a, b = self._old, self._new
        for olds, news in gaps(self._runs, range(len(a.runs)), range(len(b.runs))):
            for x, y in heaviest_chain(self._alike(olds, news)):
                old, new = a.runs[x], b.runs[y]
                yield from ((old[i], new[j]) for i, j in matches(a.keys(old), b.keys(new)))

    def _alike(self, olds: range, news: range) -> Iterator[tuple[int, int, float]]:
        bags = {y: Counter(self._new.keys(self._new.runs[y])) for y in news}
        for offset, x in enumerate(olds):
            bag = Counter(self._old.keys(self._old.runs[x]))
            for y in reversed(news[max(offset - _NEAR_RUNS, 0) : offset + _NEAR_RUNS]):
                if (
                    share := 2 * (bag & bags[y]).total() / (bag.total() + bags[y].total())
                ) >= _ALIKE:
                    yield x, y, share


class _Indents:
    """How a line that has no counterpart is indented: as its siblings are, or else its parent."""

    def __init__(self, old: _Text, new: _Text, leads: dict[int, int]) -> None:
        self._old = old
        self._latest: dict[bytes, bytes] = {b"": b""}
        self._in_block = {
            (old.tokens[i].block, _indent(old.gaps[i])): _indent(new.gaps[j])
            for i, j in leads.items()
            if i < len(old.tokens)
            and b"\n" in old.gaps[i]
            and b"\n" in new.gaps[j]
            and old.tokens[i].statement == old.tokens[i].start
        }

    def note(self, index: int, gap: bytes) -> None:
        if b"\n" in gap and b"\n" in (was := self._old.gaps[index]):
            own = _indent(was)
            self._latest = {k: v for k, v in self._latest.items() if len(k) < len(own)}
            self._latest |= {b"": b"", own: _indent(gap)}

    def of(self, index: int, start: bytes) -> bytes:
        own, tokens = _indent(start), self._old.tokens
        outer = max(filter(own.startswith, self._latest), key=len)
        nested = self._latest[outer] + own[len(outer) :]
        block = tokens[index].block if index < len(tokens) else -2
        return self._in_block.get((block, own), nested) + start[len(own) :]


def _indent(gap: bytes) -> bytes:
    last = gap.rpartition(b"\n")[2]
    return last[: len(last) - len(last.lstrip(b" \t"))]
