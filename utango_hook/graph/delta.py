"""The delta-PDG: both versions' graphs merged, with old, new and both labels (UTango 3.2.1)."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from utango_hook.change.diff import NEW, OLD, Change, FileChange, Line, file_lines
from utango_hook.change.pairing import Place, places
from utango_hook.change.roles import Role, Treatment, classify
from utango_hook.change.words import names_on
from utango_hook.graph.blocks import add_blocks
from utango_hook.graph.near_change import Focus
from utango_hook.graph.nodes import BOTH, Edge, Graph, Kind, Link, Node
from utango_hook.graph.pdg import statement_graph
from utango_hook.graph.syntax import syntax_of, trees_of

_MAX_NAMESAKES = 8


class Delta(NamedTuple):
    """`places[file][hunk]` pairs that hunk's lines. A file that is not read is one node."""

    change: Change
    nodes: list[Node]
    edges: list[Edge]
    owners: dict[Line, Node]
    places: list[list[list[Place]]]
    treatments: list[Treatment]

    def text(self, node: Node) -> bytes:
        """A node's first line and its changed ones."""
        file = self.change.files[node.file]
        if node.kind is Kind.FILE:
            return file.path.encode(errors="replace")
        lines = file.versions[OLD if node.label == OLD else NEW]
        numbers = dict.fromkeys([node.first, *(line.number for line in node.lines)])
        return b"".join(lines[number - 1] for number in numbers if number <= len(lines))


def build_delta(change: Change, ignored: Collection[int] = ()) -> Delta:
    delta = Delta(change, [], [], {}, [], classify(change, ignored))
    mentioned: set[bytes] = set()
    for index, file in enumerate(change.files):
        if delta.treatments[index].is_read:
            mentioned.update(names_on([*map(change.text, file_lines(index, file))]))
    for index, file in enumerate(change.files):
        _add_file(delta, index, file, mentioned)
    delta.edges.extend(_links_by_name(delta.nodes))
    return delta._replace(edges=list(dict.fromkeys(delta.edges)))


def _add_file(delta: Delta, index: int, file: FileChange, mentioned: set[bytes]) -> None:
    root = Node(Kind.FILE, 0, 0, None)
    root.file, root.label = index, BOTH if file.old and file.new else NEW if file.new else OLD
    delta.nodes.append(root)
    role, is_read, *_, is_sketched = delta.treatments[index]
    hunks = file.hunks if is_read else ()
    delta.places.append([places(file, hunk) for hunk in hunks])
    if not hunks:
        root.lines = file_lines(index, file)
        delta.owners.update(dict.fromkeys(root.lines, root))
        return
    syntax = None if role is Role.GENERATED else syntax_of(file.path)
    is_prose = role in (Role.DOC, Role.CHANGELOG) and not syntax
    graphs = []
    for side, tree in enumerate(trees_of(file, syntax.grammar) if syntax else (None, None)):
        lines, focus = file.versions[side], Focus.on(file, side, mentioned, is_sketched)
        graph = statement_graph(root, lines, focus, syntax, tree)
        if graph is None:
            graph = Graph([], [])
            add_blocks(graph, root, lines, range(1, len(lines) + 1), focus, is_prose)
        _own_lines(delta, graph, root, side, focus)
        graphs.append(graph)
    _merge(delta, index, *graphs)


def _own_lines(delta: Delta, graph: Graph, root: Node, side: int, focus: Focus) -> None:
    """A line belongs to the first node that starts on it, else to the innermost one around it."""
    around: dict[int, Node] = {}
    starting: dict[int, Node] = {}
    for node in graph.nodes:
        node.file, node.label = root.file, side
        starting.setdefault(node.first, node)
        around.update(dict.fromkeys(focus.within(node.first, node.last), node))
    for hunk in delta.change.files[root.file].hunks:
        lines = [Line(root.file, side, number) for number in hunk[side]]
        found = [starting.get(line.number) or around.get(line.number) for line in lines]
        worded = [node for line, node in zip(lines, found) if node and delta.change.has_word(line)]
        changed = set(worded)
        # Blank lines and stray brackets join their neighbours, and leave the class unchanged.
        owner = worded[0] if worded else None
        for line, holder in zip(lines, found):
            if holder in changed:
                owner = holder
            elif owner is None:
                owner = graph.add(Node(Kind.BLOCK, line.number, line.number, holder or root))
                owner.file, owner.label = root.file, side
            assert owner
            owner.lines.append(line)
            delta.owners[line] = owner


def _merge(delta: Delta, index: int, old: Graph, new: Graph) -> None:
    file = delta.change.files[index]
    counterparts = dict(_by_position(new.nodes))
    twins: dict[Node, Node] = {}
    for (first, rank), node in _by_position(old.nodes):
        first, survives = file.follow(first)
        other = counterparts.get((first, rank)) if survives else None
        if other and not node.lines and not other.lines:
            twins[node], other.label = other, BOTH
        elif other:
            delta.edges.append(Edge(node, other, Link.VERSION))
    changed = set(file.numbers(NEW))
    for node in new.nodes:
        if not node.lines and node.first not in changed:
            node.label = BOTH
    for node in old.nodes:
        node.parent = node.parent and twins.get(node.parent, node.parent)
    delta.nodes.extend(new.nodes + [node for node in old.nodes if node not in twins])
    delta.edges.extend(new.edges)
    delta.edges.extend(
        Edge(twins.get(source, source), twins.get(target, target), link, name)
        for source, target, link, name in old.edges
    )
    delta.edges.extend(
        Edge(delta.owners[Line(index, OLD, a)], delta.owners[Line(index, NEW, b)], Link.VERSION)
        for hunk in delta.places[index]
        for a, b in hunk
        if a and b
    )


def _by_position(nodes: list[Node]) -> Iterator[tuple[tuple[int, int], Node]]:
    seen: Counter[int] = Counter()
    for node in nodes:
        seen[node.first] += 1
        yield (node.first, seen[node.first]), node


def _links_by_name(nodes: list[Node]) -> Iterator[Edge]:
    """Link members and free names to what any changed file defines under that name."""
    definitions = defaultdict(list)
    for node in nodes:
        if node.kind is not Kind.IMPORT:
            for name in node.defines:
                # Inside a function, only `self.name = ...` is visible from outside.
                if not node.is_local or name in node.free:
                    definitions[name].append(node)
    for node in nodes:
        for name in dict.fromkeys(node.free):
            found = definitions.get(name, ())
            if len(found) <= _MAX_NAMESAKES:
                link = Link.CALL if name in node.calls else Link.NAME
                for definition in found:
                    if definition is not node and {definition.label, node.label} != {OLD, NEW}:
                        yield Edge(definition, node, link, name)
