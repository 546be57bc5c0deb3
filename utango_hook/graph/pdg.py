"""The statement-level dependence graph of one version of a file, for any described language."""

import re
from collections.abc import Iterable
from itertools import groupby

from tree_sitter import Node as Parsed
from tree_sitter import Tree

from utango_hook.change.words import names
from utango_hook.graph.blocks import add_blocks
from utango_hook.graph.near_change import Focus
from utango_hook.graph.nodes import Edge, Graph, Kind, Link, Node
from utango_hook.graph.scopes import Reaching, Scope, joined
from utango_hook.graph.statement_names import DEFINITIONS, StatementNames, defined_name, names_in
from utango_hook.graph.syntax import Syntax

_NEAR_LINES = 40
_MAX_OUTLINED_BYTES = 2000
_MAX_EXITS = 8
_TITLED_CALL = re.compile(rb"\s*[\w.]+[ (]+([\"'`])(.{1,120}?)\1")
_NO_CODE = re.compile(rb'(?m)"[^"\n]*"|(?:^|\s)(?://|# |/\*).*')
_CALLED = re.compile(rb"\b(\w++)\(")
_MEMBER = re.compile(rb"\.(\w+)")


def statement_graph(
    root: Node, lines: list[bytes], focus: Focus, syntax: Syntax | None, tree: Tree | None
) -> Graph | None:
    """None for text that did not parse, or that nests too deeply."""
    if not syntax or not tree or tree.root_node.is_error:
        return None
    graph = Graph([], [])
    builder = _Builder(graph, lines, syntax, focus, Scope(graph, root))
    try:
        builder.sequence(tree.root_node.named_children, root, [])
    except RecursionError:
        return None
    for node, name, _ in builder.scope.unresolved():
        node.free.append(name)
    return graph


class _Builder:
    """Each method takes the nodes that control comes from and returns those it leaves by."""

    def __init__(
        self, graph: Graph, lines: list[bytes], syntax: Syntax, focus: Focus, scope: Scope
    ) -> None:
        self.graph, self.syntax, self.focus, self.scope = graph, syntax, focus, scope
        self.lines, self.source = lines, b"".join(lines)
        self.breakable: list[tuple[Node, list[Node], list[Reaching]]] = []

    def sequence(self, parts: Iterable[Parsed], parent: Node, entries: list[Node]) -> list[Node]:
        for part in parts:
            if part.type in self.syntax.clauses:
                entries = self._alternatives([part], parent, entries or [parent], True)
            else:
                entries = self._part(part, parent, entries)
        return entries

    def _part(self, part: Parsed, parent: Node, entries: list[Node]) -> list[Node]:
        if part.type not in self.syntax.blocks:
            return self._statement(part, parent, entries)
        # Only a braced block ends the life of its variables; a grouped declaration does not.
        is_scope = self.source[part.start_byte : part.start_byte + 1] == b"{"
        with self.scope.block(is_scope and self.syntax.language.block_scoped):
            return self.sequence(part.named_children, parent, entries)

    def _statement(self, parsed: Parsed, parent: Node, entries: list[Node]) -> list[Node]:
        first, (row, column) = parsed.start_point[0] + 1, parsed.end_point
        last = max(first, row + (column > 0))
        if parsed.is_error:
            add_blocks(self.graph, parent, self.lines, range(first, last + 1), self.focus)
            return entries
        is_touched = self.focus.touches(first, last)
        is_local = self.scope.owner.kind not in (Kind.FILE, Kind.TYPE)
        is_near = is_touched or self.focus.touches(first, last, _NEAR_LINES if is_local else 2)
        if not is_near and not self._may_define_mentioned(parsed):
            return entries
        head = names_in(parsed, self.syntax, self.source)
        if not is_near and self.focus.names.isdisjoint(head.declares + head.assigns):
            return entries
        node = self._add(head, first, last, parent)
        if node.kind is Kind.COMMENT:
            return entries
        if self.scope.owner.kind is not Kind.TYPE:
            self._flow(entries, node)
        opens_scope = node.kind in DEFINITIONS or (head.has_closure and node.kind is Kind.STATEMENT)
        is_outlined = not is_touched and (node.kind in DEFINITIONS or not is_near)
        parts = [] if is_outlined else head.parts(parsed)
        is_compound = node.kind in (Kind.BRANCH, Kind.LOOP, Kind.CLAUSE)
        with self.scope.block(is_compound and self.syntax.language.block_scoped):
            since = self.scope.mark()
            self._bind(node, head)
            if opens_scope:
                self._enter(node, head.parameters, parts)
                return [node]
            return self._body(node, parts, since)

    def _may_define_mentioned(self, parsed: Parsed) -> bool:
        """Away from the change, a statement matters only if the change uses what it defines."""
        kind = self.syntax.kinds.get(parsed.type)
        if kind in DEFINITIONS:
            focus = self.focus
            return not focus.is_sketch and defined_name(parsed, self.source) in focus.names
        is_short = parsed.end_byte - parsed.start_byte < _MAX_OUTLINED_BYTES
        return kind is Kind.IMPORT or (kind is None and is_short)

    def _add(self, head: StatementNames, first: int, last: int, parent: Node) -> Node:
        node = self.graph.add(Node(head.kind, first, last, parent))
        node.name, node.calls = head.name, head.calls
        node.defines = head.declares + head.assigns + head.attributes
        node.free = head.members + head.attributes
        if head.has_closure and head.paths and node.kind is Kind.STATEMENT:
            # `it("works", () => {...})` and `const run = () => {...}` count as functions.
            if title := _TITLED_CALL.match(self.lines[first - 1]):
                node.kind, node.name = Kind.FUNCTION, title[2]
            elif node.defines and not node.is_local:
                node.kind, node.name = Kind.FUNCTION, node.defines[0]
        return node

    def _bind(self, node: Node, head: StatementNames) -> None:
        for name in dict.fromkeys(head.uses):
            if name not in head.parameters:
                self.scope.use(node, name, Link.CALL if name in head.calls else Link.DATA)
        for name in head.assigns:
            if self.syntax.language.block_scoped and name not in head.uses:
                is_compound = re.search(rb"[-+*/%|&^]=", self.lines[node.first - 1])
                self.scope.use(node, name, Link.DATA if is_compound else Link.NAME)
            self.scope.assign(node, name)
        for name in head.declares:
            self.scope.declare(node, name)

    def _enter(self, node: Node, parameters: list[bytes], parts: list[Parsed]) -> None:
        outer, breakable = self.scope, self.breakable
        self.scope, self.breakable = Scope(self.graph, node), []
        for name in parameters:
            self.scope.declare(node, name)
        if self.focus.is_sketch and node.kind is Kind.FUNCTION and not node.is_local:
            self._sketch(node, parts)
        else:
            self.sequence(parts, node, [node])
        sees_members = outer.owner.kind is not Kind.TYPE or self.syntax.language.implicit_self
        for user, name, link in self.scope.unresolved():
            (outer.use if sees_members else outer.pass_over)(user, name, link)
        self.scope, self.breakable = outer, breakable

    def _sketch(self, function: Node, parts: list[Parsed]) -> None:
        """Each run of changed lines in the body stands as one statement, read as plain text."""
        if not parts:
            return
        start = max(parts[0].start_point[0], function.first) + 1
        changed = self.focus.within(start, function.last)
        for _, run in groupby(enumerate(changed), lambda own: own[1] - own[0]):
            numbers = [number for _, number in run]
            node = self.graph.add(Node(Kind.STATEMENT, numbers[0], numbers[-1], function))
            text = _NO_CODE.sub(b"", b"".join(self.lines[node.first - 1 : node.last]))
            node.calls, node.free = _CALLED.findall(text), _MEMBER.findall(text)
            for name in dict.fromkeys(names(text)):
                self.scope.use(node, name, Link.CALL if name in node.calls else Link.DATA)

    def _body(self, node: Node, parts: list[Parsed], since: int) -> list[Node]:
        if node.kind is Kind.BRANCH:
            return self._branch(node, parts)
        if node.kind is Kind.LOOP:
            return self._loop(node, parts, since)
        exits = self.sequence(parts, node, [node])
        if node.kind is Kind.JUMP:
            self._jump(node)
            return []
        return exits if node.kind is Kind.CLAUSE else exits or [node]

    def _branch(self, node: Node, arms: list[Parsed]) -> list[Node]:
        clauses = self.syntax.clauses
        if len(arms) == 1 and any(child.type in clauses for child in arms[0].named_children):
            arms = arms[0].named_children if arms[0].type in self.syntax.blocks else arms
        if not re.search(rb"\b(switch|select)\b", self.lines[node.first - 1]):
            return self._alternatives(arms, node, [node], len(arms) < 2)
        self.breakable.append((node, [], []))
        return self._after_breaks(self._alternatives(arms, node, [node], True))

    def _loop(self, node: Node, parts: list[Parsed], since: int) -> list[Node]:
        before = self.scope.fork()
        self.breakable.append((node, [], []))
        self._flow(self.sequence(parts, node, [node]), node)
        self.scope.carry_round(node, since)
        self.scope.reaching = joined([before, self.scope.reaching])
        return self._after_breaks([node])

    def _alternatives(
        self, arms: list[Parsed], parent: Node, entries: list[Node], may_skip: bool
    ) -> list[Node]:
        before = self.scope.reaching
        exits, outcomes = (list(entries), [before]) if may_skip else ([], [])
        for arm in arms:
            if self.syntax.kinds.get(arm.type) is Kind.COMMENT:
                self._statement(arm, parent, entries)
                continue
            self.scope.reaching = dict(before)
            if leaving := self._part(arm, parent, entries):
                exits += leaving
                outcomes.append(self.scope.reaching)
        self.scope.reaching = joined(outcomes or [before])
        return list(dict.fromkeys(exits))[-_MAX_EXITS:]

    def _jump(self, node: Node) -> None:
        word = re.search(rb"\b(?:(break)|continue|next)\b(?![.(])", self.lines[node.first - 1])
        targets = [t for t in self.breakable if word and (word[1] or t[0].kind is Kind.LOOP)]
        if word and targets:
            target, breaks, outcomes = targets[-1]
            outcomes.append(self.scope.fork())
            if word[1]:
                breaks.append(node)
            else:
                self._flow([node], target)

    def _after_breaks(self, exits: list[Node]) -> list[Node]:
        _, breaks, outcomes = self.breakable.pop()
        self.scope.reaching = joined([self.scope.reaching, *outcomes])
        return (exits + breaks)[-_MAX_EXITS:]

    def _flow(self, entries: list[Node], node: Node) -> None:
        self.graph.edges.extend(Edge(e, node, Link.FLOW) for e in entries if e is not node)
