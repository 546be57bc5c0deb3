"""The step that only moves definitions, with the imports that this needs."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator

from utango_hook.change.diff import NEW, OLD, Change, FileChange, split_lines
from utango_hook.change.layers import Interim
from utango_hook.change.paths import stem
from utango_hook.change.words import names
from utango_hook.mechanical.edits import Edit, with_edits
from utango_hook.mechanical.imported import Imported
from utango_hook.mechanical.imports import Statement, all_in, linked
from utango_hook.mechanical.kinds import Interims, Mentions
from utango_hook.mechanical.move_check import Outline, check, outlined, stationary
from utango_hook.mechanical.outline import EXPORT, Item, names_in

__all__ = ["candidates", "check"]

_ALIKE = 0.5

Place = tuple[int, int]  # A file, and a position among its items.
Moves = dict[Place, Place]  # From where an item arrives to where it was.


def candidates(change: Change, files: Collection[int], _: Mentions) -> Iterator[Interims]:
    """All the moves and then, in case those between files are unsound, the others."""
    found = {index: own for index in files if (own := outlined(change.files[index]))}
    moves = _moves(found)
    inside = {new: old for new, old in moves.items() if new[0] == old[0]}
    for chosen in filter(None, [moves, inside] if inside != moves else [moves]):
        files_after = {index: _File(change.files[index], index, found, chosen) for index in found}
        yield {index: own.interim() for index, own in files_after.items() if own.is_touched}


def _moves(files: dict[int, Outline]) -> Moves:
    leaving: dict[Hashable, list[Place]] = defaultdict(list)
    arriving: dict[Hashable, list[Place]] = defaultdict(list)
    for index, outline in files.items():
        kept = stationary(*outline.items, lambda item: item.key)
        for side, found in ((OLD, leaving), (NEW, arriving)):
            stays = {pair[side] for pair in kept}
            for at, item in enumerate(outline.items[side]):
                if item.name and at not in stays:
                    found[item.key].append((index, at))

    def is_alike(old: Item, new: Item) -> bool:
        words = [Counter(names(item.text)) for item in (old, new)]
        return (words[0] & words[1]).total() >= _ALIKE * max(own.total() for own in words)

    return {
        new[0]: old[0]
        for key, new in arriving.items()
        if len(new) == len(old := leaving[key]) == 1
        and is_alike(files[old[0][0]].items[OLD][old[0][1]], files[new[0][0]].items[NEW][new[0][1]])
    }


class _File:
    """What the moves do to one file: the old items that go, and the new ones that come."""

    def __init__(
        self, file: FileChange, index: int, files: dict[int, Outline], moves: Moves
    ) -> None:
        self._file, (self._old, self._new) = file, files[index].items
        origins = {at: source for (own, at), source in moves.items() if own == index}
        arrivals = {at: files[n].items[OLD][was] for at, (n, was) in origins.items()}
        self._removed = {at for source, at in moves.values() if source == index}
        self._added = {
            at: _exported_as(own.text, self._new[at].text) for at, own in arrivals.items()
        }
        self._staying = [item for at, item in enumerate(self._old) if at not in self._removed]
        travels = [
            (target, source, at) for (target, _), (source, at) in moves.items() if target != source
        ]
        travelled = [files[source].items[OLD][at] for _, source, at in travels]
        self._travelled = {item.name for item in travelled}
        self._related = names_in(travelled) | self._travelled
        self._homes = {os.fsencode(stem(files[n].versions[NEW].path)) for n, _, _ in travels}
        self._used = names_in([*self._staying, *arrivals.values()])
        sources = {n for n, _ in origins.values() if n != index}
        self._inherited = {
            own for n in sources for item in files[n].items[OLD] for own in item.imported
        }
        if travelled and (file.old or arrivals):
            self._take_imports()
        self.is_touched = bool(self._removed or self._added)

    def _take_imports(self) -> None:
        old, new = (
            {
                Statement(item.rows, tuple(item.imported)): at
                for at, item in enumerate(items)
                if item.imported
            }
            for items in (self._old, self._new)
        )
        for olds, news in linked(list(old), list(new)):
            gone, come = all_in(olds) - all_in(news), all_in(news) - all_in(olds)
            is_due = any(self._is_due(own, True) for own in come)
            if is_due or (gone and not come and all(self._is_due(own, False) for own in gone)):
                self._removed.update(old[own] for own in olds)
                self._added.update((new[own], self._new[new[own]].text) for own in news)

    def _is_due(self, own: Imported, is_added: bool) -> bool:
        if own.name in self._travelled or (own.binds in self._homes and is_added):
            return True
        if own.binds.strip(b"*") and own.module != b"__future__":
            return own.binds in self._related and (own.binds in self._used) == is_added
        is_for_a_home = not self._homes.isdisjoint(names(own.module))
        return is_added and (own in self._inherited or not self._file.old or is_for_a_home)

    def interim(self) -> Interim | None:
        file, after = self._file, self._file.versions[NEW]
        if not file.new and all(item.imported or item.is_preamble for item in self._staying):
            return None
        if file.old:
            lines = with_edits(file, self._edits()).versions[NEW]
        else:
            lines = with_edits(file._replace(versions=(after, after)), self._prunings()).versions[
                NEW
            ]
        is_final = list(filter(bytes.strip, lines)) == list(filter(bytes.strip, after))
        return Interim(file.old_path or file.path, after if is_final else lines)

    def _prunings(self) -> Iterator[Edit]:
        """What turns a new file into one that holds only what moves."""
        for at, item in enumerate(self._new):
            if at in self._added:
                yield Edit(item.rows, split_lines(self._added[at]))
            elif not item.is_preamble:
                yield Edit(_with_gap(self._file.versions[NEW], item), ())

    def _edits(self) -> Iterator[Edit]:
        old, new, (before, after) = self._old, self._new, self._file.versions
        kept = stationary(old, new, lambda item: item.key)
        anchors = {b: old[a] for a, b in kept if a not in self._removed}
        yield from (Edit(_with_gap(before, old[at]), ()) for at in self._removed)
        for at, item in anchors.items():
            if item.name in self._related:
                yield Edit(item.rows, split_lines(_exported_as(item.text, new[at].text)))
        for at, text in sorted(self._added.items()):
            siblings = [n for n in anchors if new[n].home == new[at].home]
            earlier = [anchors[n].rows.stop for n in siblings if n < at]
            later = [_with_gap(before, anchors[n]).start for n in siblings if n > at]
            row = earlier[-1] if earlier else later[0] if later else len(before)
            gap = after[_with_gap(after, new[at]).start : new[at].rows.start]
            yield Edit(range(row, row), gap + split_lines(text))


def _with_gap(lines: list[bytes], item: Item) -> range:
    start = item.rows.start
    while start and not lines[start - 1].strip():
        start -= 1
    return range(start, item.rows.stop)


def _exported_as(old: bytes, new: bytes) -> bytes:
    """The old text, with the mark for export that the new one has."""
    if not (mark := EXPORT.search(new)) or old == new:
        return old
    line = new[mark.end() :].partition(b"\n")[0].partition(b"(")[0]
    bare = rb"(?m)^" + re.escape(mark[1]) + rb"(?:pub\S* )?(?=" + re.escape(line) + rb")"
    return re.sub(bare, lambda _: mark[0], old, count=1)
