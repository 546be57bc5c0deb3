"""Which changed lines cannot land before which others."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from utango_hook import paths
from utango_hook.change import NEW, OLD, WHOLE, Change, Line, hunk_lines
from utango_hook.graph.delta import Delta
from utango_hook.graph.nodes import Kind, Link, Node
from utango_hook.plan.contents import collisions
from utango_hook.words import names


class Need(NamedTuple):
    """`first` lands before `then` or with it, because of `name`."""

    first: Line
    then: Line
    name: str


def needs_of(delta: Delta, change: Change) -> list[Need]:
    """`change` has the lines of ignored files too, which the graph lacks."""
    return list(dict.fromkeys([*_by_name(delta), *_by_file(delta, change), *_by_collision(change)]))


def _by_name(delta: Delta) -> Iterator[Need]:
    """A new definition comes before its uses, and an old one goes after them."""
    change = delta.change
    labels = defaultdict(set)
    for node in delta.nodes:
        for name in node.defines:
            labels[_home(node), name].add(node.label)

    @cache
    def line_with(node: Node, name: bytes) -> Line | None:
        return next((line for line in node.lines if name in names(change.text(line))), None)

    @cache
    def known(file: int, side: int) -> set[bytes]:
        return set(names(b"".join(change.files[file].versions[side])))

    for source, target, link, name in delta.edges:
        side = source.label
        if link in (Link.FLOW, Link.VERSION) or target.label != side or not target.lines:
            continue
        is_inside = link is Link.CONTROL
        name = source.name if is_inside else name
        definition = line_with(source, name)
        use = target.lines[0] if is_inside else line_with(target, name)
        is_one_sided = labels[_home(source), name] <= {side}
        if not definition or not use or not is_one_sided or (is_inside and source.kind is Kind.KEY):
            continue
        # Across files only the name links the two, so one that was there already is a namesake.
        if (
            source.file == target.file
            or target.kind is Kind.IMPORT
            or name not in known(target.file, 1 - side)
        ):
            yield _need(side, definition, use, name)


def _home(node: Node) -> tuple[int, bytes]:
    """The file and the named scope in which a node's definitions are visible."""
    scope = node.parent.scope() if node.parent else None
    return node.file, scope.name if scope else b""


def _by_file(delta: Delta, change: Change) -> Iterator[Need]:
    """A file arrives before the imports and build rules that name it, and leaves after them."""
    moving = {}
    for index, file in enumerate(change.files):
        for side, entry, other in ((OLD, file.old, file.new), (NEW, file.new, file.old)):
            if entry and (not other or other.path != entry.path):
                # A vendored package is imported by its folder's name too.
                folders = [paths.folder(entry.path)] if index in delta.vendored else []
                for stem in map(os.fsencode, map(paths.stem, [entry.path, *folders])):
                    moving[side, tuple(names(stem)[-1:])] = stem, _first_line(change, index)
    if not moving:
        return
    is_build = [paths.role(file.path) is paths.Role.BUILD for file in change.files]
    for line, node in delta.owners.items():
        text = delta.change.text(line)
        if node.kind is Kind.IMPORT or is_build[line.file] or b"require" in text:
            for name in names(text):
                stem, file_line = moving.get((line.side, (name,)), (b"", line))
                if file_line.file != line.file and stem in text:
                    yield _need(line.side, file_line, line, stem)


def _by_collision(change: Change) -> Iterator[Need]:
    pairs = list(collisions(change))
    files = {file for pair in pairs for file in pair}
    ties = [(_first_line(change, n.file), n) for n in change.lines() if n.file in files]
    ties += [(_first_line(change, a), _first_line(change, b)) for a, b in pairs]
    for one, other in ties:
        path = change.files[one.file].path
        yield from (Need(one, other, path), Need(other, one, path))


def _first_line(change: Change, file: int) -> Line:
    hunks = change.files[file].hunks
    return hunk_lines(file, hunks[0])[0] if hunks else Line(file, WHOLE, 0)


def _need(side: int, definition: Line, use: Line, name: bytes) -> Need:
    first, then = (definition, use) if side == NEW else (use, definition)
    return Need(first, then, name.decode(errors="replace"))
