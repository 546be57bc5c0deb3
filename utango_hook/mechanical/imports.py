"""The step that only changes the order or grouping of imports."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from tree_sitter import Node

from utango_hook.change.diff import Change, FileChange
from utango_hook.graph.near_change import Focus
from utango_hook.mechanical.comparison import compared
from utango_hook.mechanical.edits import Edit, accepted, interim
from utango_hook.mechanical.imported import ANYTHING, Imported, imported_by
from utango_hook.mechanical.kinds import Interims, Mentions, edits_in_place, place_of_files
from utango_hook.mechanical.parsed import Parsed, is_comment, parsed_versions, rows_of
from utango_hook.mechanical.spelling import remark_words

_MAX_DEPTH = 5


class Statement(NamedTuple):
    rows: range
    imported: tuple[Imported, ...]


def candidates(change: Change, files: Collection[int], _: Mentions) -> Iterator[Interims]:
    found = {
        n: accepted(change.files[n], list(_edits(change.files[n])), _has_same_imports)
        for n in files
    }
    yield {index: interim(change.files[index], edits) for index, edits in found.items() if edits}


def _edits(file: FileChange) -> Iterator[Edit]:
    if not (file.old and file.new) or not (versions := parsed_versions(file)):
        return
    olds, news = (
        list(_runs(own, own.root, Focus.on(file, side, set()))) for side, own in enumerate(versions)
    )
    for old in olds:
        new = max(news, key=lambda run: len(all_in(run) & all_in(old)), default=[])
        if _order(old, all_in(new)) != _order(new, all_in(old)):
            yield Edit(range(old[0].rows.start, old[-1].rows.stop), list(_merged(file, old, new)))


def all_in(statements: Iterable[Statement]) -> set[Imported]:
    return {own for statement in statements for own in statement.imported}


def _order(run: list[Statement], shared: set[Imported]) -> list[list[Imported]]:
    found = ([own for own in statement.imported if own in shared] for statement in run)
    return list(filter(None, found))


def _runs(parsed: Parsed, node: Node, focus: Focus, depth: int = 0) -> Iterator[list[Statement]]:
    """Imports that stand together, where the file changes."""
    parts = [part for part in node.named_children if not _trails(parsed, part)]
    for is_run, found in groupby(_with_imports(parsed, parts), lambda own: bool(own[1])):
        run = list(found)
        if is_run and focus.touches(run[0][0].start_point[0] + 1, rows_of(run[-1][0]).stop, 1):
            yield [Statement(rows_of(part), tuple(imported)) for part, imported in run]
        for part, _ in run if not is_run and depth < _MAX_DEPTH else ():
            if focus.touches(part.start_point[0] + 1, rows_of(part).stop):
                yield from _runs(parsed, part, focus, depth + 1)


def _trails(parsed: Parsed, node: Node) -> bool:
    row, column = node.start_point
    return is_comment(node) and bool(parsed.lines[row][:column].strip())


def _with_imports(parsed: Parsed, parts: list[Node]) -> Iterator[tuple[Node, list[Imported]]]:
    """Only those whose place does not matter count."""
    for before, part in zip([None, *parts], parts):
        is_list = (
            part.type == "import_declaration"
            and parsed.dialect == "go"
            and b"(" in parsed.text(part)
        )
        found = (
            []
            if is_list or (before and before.type == "attribute_item")
            else imported_by(parsed, part)
        )
        yield part, found * all(own.binds != ANYTHING for own in found)


def linked(
    old: list[Statement], new: list[Statement]
) -> Iterator[tuple[list[Statement], list[Statement]]]:
    """The smallest sets of statements that share no import with the others."""
    left = [*old, *new]
    while left:
        shared, size = set(left[0].imported), 0
        while size != (size := len(shared)):
            shared |= all_in(own for own in left if shared.intersection(own.imported))
        yield tuple([own for own in side if shared.issuperset(own.imported)] for side in (old, new))  # type: ignore[misc]
        left = [own for own in left if not shared.issuperset(own.imported)]


def _merged(file: FileChange, old: list[Statement], new: list[Statement]) -> Iterator[bytes]:
    """The new order, with the old statements wherever imports also come or go."""
    before, after = file.versions
    texts: dict[Statement, list[bytes]] = {}
    homeless = []
    for olds, news in linked(old, new):
        was = [before[row] for own in olds for row in own.rows]
        if all_in(olds) == all_in(news):
            texts |= {own: after[own.rows.start : own.rows.stop] for own in news}
        elif news:
            texts[news[0]] = was
        else:
            homeless += was
    end = new[0].rows.start
    for statement in new:
        yield from after[end : statement.rows.start]
        yield from texts.get(statement, ())
        end = statement.rows.stop
    yield from homeless


def _as_sets(parsed: Parsed, _: Node, parts: list[Node]) -> list[Node | Hashable]:
    found: list[Node | Hashable] = []
    for is_run, members in groupby(_with_imports(parsed, parts), lambda own: bool(own[1])):
        run = list(members)
        imported = {own for _, owns in run for own in owns}
        # The later of two imports of one name wins. `import a.b` and `import a.c` do not compete.
        rivals = Counter(own.binds for own in imported if own.binds and (own.name or own.manner))
        is_free = is_run and max(rivals.values(), default=0) < 2
        found += [frozenset(imported)] if is_free else [part for part, _ in run]
    return found


def _has_same_imports(file: FileChange) -> bool:
    remarks = (versions := parsed_versions(file)) and compared(*versions, _as_sets)
    return bool(
        remarks
        and Counter(map(remark_words, remarks.old)) == Counter(map(remark_words, remarks.new))
    )


def check(change: Change, _: Mentions) -> str | None:
    is_sorted = all(edits_in_place(file) and _has_same_imports(file) for file in change.files)
    return f"Sort imports in {place_of_files(change)}" if is_sorted else None
