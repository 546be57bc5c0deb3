"""A change that passes through interim versions: ordinary changes, laid one on another."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from utango_hook.change.alignment import (
    Pairs,
    hunks_around,
    hunks_between,
    kept_apart_from,
    matches,
)
from utango_hook.change.diff import NEW, OLD, WHOLE, Change, FileChange, Line, file_lines
from utango_hook.change.pairing import places
from utango_hook.git.objects import Entry, Hunk


class Interim(NamedTuple):
    """A file's version between its old and its new one. Without `lines` it has the old text."""

    path: str
    lines: list[bytes] | None = None


class Strand:
    """A line of any version, with the changed lines that add and remove it."""

    __slots__ = ("born", "died", "text")

    def __init__(self, text: bytes, born: Line | None = None) -> None:
        self.text, self.born = text, born
        self.died: Line | None = None


def cut(change: Change, interims: Mapping[int, Interim | None]) -> tuple[Change, Change]:
    """The change up to those versions, and the rest. None stands for a file's new version."""
    halves = [
        cut_file(file, interims[index]) if index in interims else (None, file)
        for index, file in enumerate(change.files)
    ]
    first, rest = (Change(tuple(filter(None, (half[n] for half in halves)))) for n in (0, 1))
    return first, rest


def cut_file(
    file: FileChange, interim: Interim | None
) -> tuple[FileChange | None, FileChange | None]:
    if interim is None:
        return file, None
    old, new = file.versions
    path, lines = interim.path, old if interim.lines is None else interim.lines
    model = file.old or file.new
    assert model
    is_old, is_new = bool(file.old) and lines == old, bool(file.new) and lines == new
    oid = model.oid if is_old else file.new.oid if file.new and is_new else ""
    entry = Entry(path, model.mode, oid)
    if (is_old and entry == file.old) or (not file.old and not lines):
        return None, file
    if is_new and entry == file.new:
        return file, None
    if is_old or is_new:
        rest = file._replace(old=entry) if is_old else FileChange(entry, file.new)
        return FileChange(file.old, entry) if is_old else file._replace(new=entry), rest
    first = FileChange(file.old, entry, hunks_between(old, lines), (old, lines))
    # Where several diffs are as short, git's own is the one that reads best.
    onward = dict(kept_lines(file))
    known = [(middle, onward[n]) for n, middle in kept_lines(first) if n in onward]
    kept = max(matches(lines, new, known), matches(lines, new), key=len)
    return first, FileChange(entry, file.new, hunks_around(kept, lines, new), (lines, new))


def kept_lines(file: FileChange) -> Pairs:
    return kept_apart_from([file.numbers(OLD), file.numbers(NEW)], map(len, file.versions))


def stacked(layers: Mapping[int, Change]) -> Change:
    """Layer 0 comes first in the list, so that its lines keep their names."""
    order = sorted(layers, key=lambda number: (number != 0, number))
    return Change(tuple(f._replace(layer=n) for n in order for f in layers[n].files))


def unstacked(change: Change) -> dict[int, Change]:
    layers = defaultdict(list)
    for file in change.files:
        layers[file.layer].append(file)
    return {number: Change(tuple(layers[number])) for number in sorted(layers)}


def chains(change: Change) -> list[list[int]]:
    """For each file, where its layers are listed, the earliest first."""
    found: list[list[int]] = []
    ending_at: dict[str | None, list[int]] = {}
    for index, file in sorted(enumerate(change.files), key=lambda item: item[1].layer):
        chain = ending_at.pop(file.old_path, None)
        if chain is None:
            found.append(chain := [])
        chain.append(index)
        if file.new:
            ending_at[file.path] = chain
    return found


def weave(
    change: Change, chain: Sequence[int], is_cut: Callable[[int, Hunk], bool] = lambda *_: False
) -> list[Strand]:
    """All lines of all the file's versions. In a hunk that `is_cut`, replacements are paired."""
    files = [(index, change.files[index]) for index in chain if change.files[index].hunks]
    strands = [Strand(text) for text in files[0][1].versions[OLD]] if files else []
    for index, file in files:
        alive = [strand for strand in strands if not strand.died]
        after: dict[Strand | None, list[Strand]] = defaultdict(list)
        for hunk in file.hunks:
            last = alive[hunk.removed.start - 2] if hunk.removed.start > 1 else None
            in_turn = [*((n, 0) for n in hunk.removed), *((0, n) for n in hunk.added)]
            for removed, added in places(file, hunk) if is_cut(index, hunk) else in_turn:
                if removed:
                    last = alive[removed - 1]
                    last.died = Line(index, OLD, removed)
                if added:
                    born = Line(index, NEW, added)
                    after[last].append(Strand(change.text(born), born))
        strands = after[None] + [own for old in strands for own in (old, *after.get(old, ()))]
    return strands


def counterparts(whole: Change, layered: Change) -> dict[Line, Line]:
    """For each line of the undivided change, the line of the layers that does its work."""
    listed = {file.path: index for index, file in enumerate(whole.files)}
    found: dict[Line, Line] = {}
    for chain in chains(layered):
        first, last = layered.files[chain[0]], layered.files[chain[-1]]
        if (index := listed.get(last.path if last.new else first.old_path or "")) is not None:
            found.update(_counterparts(whole, index, layered, chain))
    return found


def _counterparts(
    whole: Change, index: int, layered: Change, chain: list[int]
) -> Iterator[tuple[Line, Line]]:
    strands = weave(layered, chain)
    sides = [s.died for s in strands if not s.born], [s.born for s in strands if not s.died]
    lines = file_lines(index, whole.files[index])
    direct = {n: sides[n.side][n.number - 1] for n in lines if n.side != WHOLE and strands}
    # Two diffs may pick different ones of several equal lines.
    spare = defaultdict(list)
    for line in sorted({line for side in sides for line in side if line} - {*direct.values()}):
        spare[line.side, layered.text(line)].append(line)
    previous = file_lines(chain[-1], layered.files[chain[-1]])[0]
    for line in lines:
        equal = spare[line.side, whole.text(line)]
        yield line, (previous := direct.get(line) or (equal.pop(0) if equal else previous))


def overlaps(change: Change) -> Iterator[tuple[Line, Line]]:
    """Pairs of lines from two layers, of which the second builds on the first."""
    for chain in (chain for chain in chains(change) if len(chain) > 1):
        hunks = {
            Line(index, NEW, number): hunk
            for index in chain[:-1]
            for hunk in change.files[index].hunks
            for number in hunk.added
        }
        for strand in weave(change, chain):
            if (born := strand.born) and strand.died:
                yield born, strand.died
                if removed := hunks[born].removed:
                    yield Line(born.file, OLD, removed[0]), strand.died


def text_with(change: Change, chain: Sequence[int], taken: Collection[Line]) -> list[bytes]:
    """The file's lines with only those changes made."""

    def is_cut(index: int, hunk: Hunk) -> bool:
        return len({Line(index, side, n) in taken for side in (OLD, NEW) for n in hunk[side]}) > 1

    strands = weave(change, chain, is_cut)
    lines = [s.text for s in strands if (not s.born or s.born in taken) and s.died not in taken]
    models = [line for n in chain for version in change.files[n].versions for line in version[:1]]
    return ended_lines(lines, models)


def ended_lines(lines: list[bytes], models: list[bytes]) -> list[bytes]:
    """A last line without an ending gets one like the `models`' when another line follows it."""
    ending = b"\r\n" if any(line.endswith(b"\r\n") for line in models) else b"\n"
    return [*(line if line.endswith(b"\n") else line + ending for line in lines[:-1]), *lines[-1:]]


def parted(change: Change, taken: Collection[Line]) -> tuple[Change, Change]:
    """The change that makes only those lines, and the rest."""
    interims: dict[int, Interim | None] = {}
    for index in {line.file for line in taken}:
        file = change.files[index]
        is_whole = all(line in taken for line in file_lines(index, file))
        interims[index] = (
            None if is_whole else Interim(file.path, text_with(change, [index], taken))
        )
    return cut(change, interims)
