"""Which changed lines cannot land before which others."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise

from utango_hook.change import paths
from utango_hook.change.diff import NEW, OLD, WHOLE, Change, Line, file_lines, hunk_lines
from utango_hook.change.roles import Role
from utango_hook.change.words import names
from utango_hook.graph.delta import Delta
from utango_hook.graph.nodes import Kind, Link, Node
from utango_hook.plan.contents import collisions
from utango_hook.plan.order import Need
from utango_hook.propose.bumps import bumps_in, needing
from utango_hook.propose.lock_files import causes_of


def needs_of(delta: Delta) -> list[Need]:
    needs = [*_by_name(delta), *_by_file(delta)]
    for one, *others in _inseparable(delta):
        path = delta.change.files[one.file].path
        needs += [need for n in others for need in (Need(one, n, path), Need(n, one, path))]
    return list(dict.fromkeys(needs))


def _by_name(delta: Delta) -> Iterator[Need]:
    """A new definition comes before its uses, and an old one goes after them."""
    change = delta.change
    labels = defaultdict(set)
    for node in delta.nodes:
        for name in node.defines:
            labels[_home(node), name].add(node.label)
    versions = defaultdict(list)
    for old, new, link, _ in delta.edges:
        if link is Link.VERSION and old.kind is new.kind is Kind.FUNCTION:
            versions[old].append(new)
            versions[new].append(old)

    @cache
    def line_with(node: Node, name: bytes) -> Line | None:
        return next((line for line in node.lines if name in names(change.text(line))), None)

    @cache
    def known(file: int, side: int) -> set[bytes]:
        return set(names(b"".join(change.files[file].versions[side])))

    def is_one_sided(source: Node, target: Node, name: bytes) -> bool:
        side, function = source.label, _function_of(source)
        if name != source.name and any(line_with(other, name) for other in versions[source]):
            return False  # A parameter that a changed signature keeps.
        if source.is_local and function not in target.lineage():
            # A member that is set here may be declared anywhere, or set by the user too.
            return name not in target.defines and name not in known(source.file, 1 - side)
        return labels[_home(source), name] <= {side}

    found: dict[tuple[Line, bytes], list[tuple[Node, Line]]] = defaultdict(list)
    for source, target, link, name in delta.edges:
        side = source.label
        if link in (Link.FLOW, Link.VERSION) or target.label != side or not target.lines:
            continue
        is_inside = link is Link.CONTROL
        name = source.name if is_inside else name
        definition = line_with(source, name)
        use = target.lines[0] if is_inside else line_with(target, name)
        if not definition or not use or (is_inside and source.kind is Kind.KEY):
            continue
        # Across files only the name links the two, so one that was there already is a namesake.
        if is_one_sided(source, target, name) and (
            source.file == target.file
            or target.kind is Kind.IMPORT
            or name not in known(target.file, 1 - side)
        ):
            found[use, name].append((source, definition))
    for (use, name), sources in found.items():
        yield from (_need(use.side, line, use, name) for line in _likeliest(use, sources))


def _likeliest(use: Line, sources: list[tuple[Node, Line]]) -> list[Line]:
    """Of namesakes, those in the user's own file. Any one assignment makes a variable exist."""
    sources = [own for own in sources if own[1].file == use.file] or sources
    declared = [line for node, line in sources if not node.is_local]
    return declared or [
        min((line for _, line in sources), key=lambda n: abs(n.number - use.number))
    ]


def _function_of(node: Node) -> Node:
    """The outermost, whose closures see its variables."""
    return [node, *(outer for outer in node.lineage() if outer.kind is Kind.FUNCTION)][-1]


def _home(node: Node) -> tuple[int, bytes]:
    """The file and the named scope in which a node's definitions are visible."""
    scope = node.parent.scope() if node.parent else None
    return node.file, scope.name if scope else b""


def _by_file(delta: Delta) -> Iterator[Need]:
    """A file arrives before the imports and build rules that name it, and leaves after them."""
    change, moving = delta.change, {}
    for index, file in enumerate(change.files):
        for side, entry, other in ((OLD, file.old, file.new), (NEW, file.new, file.old)):
            if entry and (not other or other.path != entry.path):
                # A vendored package is imported by its folder's name too.
                folders = [paths.folder(entry.path)] if delta.treatments[index].bundle else []
                for stem in map(os.fsencode, map(paths.stem, [entry.path, *folders])):
                    moving[side, tuple(names(stem)[-1:])] = stem, _first_line(change, index)
    if not moving:
        return
    is_build = [own.role is Role.BUILD for own in delta.treatments]
    for line, node in delta.owners.items():
        text = delta.change.text(line)
        is_read = delta.treatments[line.file].is_read
        if is_read and (node.kind is Kind.IMPORT or is_build[line.file] or b"require" in text):
            for name in names(text):
                stem, file_line = moving.get((line.side, (name,)), (b"", line))
                if file_line.file != line.file and stem in text:
                    yield _need(line.side, file_line, line, stem)


def _inseparable(delta: Delta) -> Iterator[list[Line]]:
    change = delta.change

    def lines_of(*files: int) -> list[Line]:
        return [line for file in files for line in file_lines(file, change.files[file])]

    yield from (lines_of(*pair) for pair in collisions(change))
    yield from ([*bump.lines, *islice(needing(change, bump), 1)] for bump in bumps_in(change))
    for index, file in enumerate(change.files):
        if paths.extension(file.path) == "ipynb":
            yield lines_of(index)  # Cells have no edges in a diff, and outputs go with their code.
        elif file.path == ".gitmodules":
            yield from _submodules(change, index)
        elif delta.treatments[index].role is Role.LOCK:
            yield [_first_line(change, index), *causes_of(change, index)]


def _submodules(change: Change, listing: int) -> Iterator[list[Line]]:
    """Each changed entry of .gitmodules, with its gitlink."""
    file = change.files[listing]
    links = {
        os.fsencode(entry.path): Line(index, WHOLE, 0)
        for index, other in enumerate(change.files)
        for entry in other[:2]
        if entry and entry.mode == "160000" and not other.hunks
    }
    for side, lines in enumerate(file.versions):
        starts = [n for n, line in enumerate(lines, 1) if line.lstrip().startswith(b"[")]
        changed = set(file.numbers(side))
        for start, stop in pairwise([*starts, len(lines) + 1]):
            entry = b"".join(lines[start - 1 : stop - 1])
            named = re.findall(rb'(?mi)^\s*path\s*=\s*"?(.*?)"?\s*$', entry)
            if own := [Line(listing, side, n) for n in range(start, stop) if n in changed]:
                yield own + [links[path] for path in named if path in links]


def _first_line(change: Change, file: int) -> Line:
    hunks = change.files[file].hunks
    return hunk_lines(file, hunks[0])[0] if hunks else Line(file, WHOLE, 0)


def _need(side: int, definition: Line, use: Line, name: bytes) -> Need:
    first, then = (definition, use) if side == NEW else (use, definition)
    return Need(first, then, name.decode(errors="replace"))
