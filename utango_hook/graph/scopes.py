"""Reaching definitions within one function, type or file."""

from collections.abc import Iterator
from contextlib import contextmanager

from utango_hook.graph.nodes import Edge, Graph, Kind, Link, Node

Reaching = dict[bytes, tuple[Node, ...]]
Use = tuple[Node, bytes, Link]

_MAX_REACHING = 6
_MAX_NAMES = 1000  # Each branch copies them all, so in a giant function the oldest are forgotten.


class Scope:
    def __init__(self, graph: Graph, owner: Node) -> None:
        self.graph, self.owner = graph, owner
        self.reaching: Reaching = {}
        self._hoisted: Reaching = {}  # Visible before their line too.
        self._shadowed: list[Reaching] = [{}]
        self._uses: list[tuple[Use, tuple[Node, ...]]] = []
        self._passed_over: list[Use] = []

    def use(self, node: Node, name: bytes, link: Link) -> None:
        definitions = self.reaching.get(name, ())
        self._link(definitions, (node, name, link))
        self._uses.append(((node, name, link), definitions))

    def pass_over(self, node: Node, name: bytes, link: Link) -> None:
        """A use that cannot see this scope's names."""
        self._passed_over.append((node, name, link))

    def assign(self, node: Node, name: bytes) -> None:
        self.reaching[name] = (node,)
        if len(self.reaching) > _MAX_NAMES:
            self.reaching = dict([*self.reaching.items()][-_MAX_NAMES // 2 :])
        if node.kind is Kind.FUNCTION or self.owner.kind in (Kind.FILE, Kind.TYPE):
            self._hoisted[name] = (*self._hoisted.get(name, ()), node)[-_MAX_REACHING:]

    def declare(self, node: Node, name: bytes) -> None:
        self._shadowed[-1].setdefault(name, self.reaching.get(name, ()))
        self.assign(node, name)

    def fork(self) -> Reaching:
        return dict(self.reaching)

    @contextmanager
    def block(self, is_scope: bool) -> Iterator[None]:
        """Names declared in a scoping block get their outer meaning back after it."""
        if is_scope:
            self._shadowed.append({})
        yield
        if is_scope:
            self.reaching.update(self._shadowed.pop())

    def mark(self) -> int:
        return len(self._uses)

    def carry_round(self, loop: Node, since: int) -> None:
        """Let the loop's last definitions reach the uses that the next round meets first."""
        for use, seen in self._uses[since:]:
            node, name, _ = use
            if not seen or any(definition.first < loop.first for definition in seen):
                self._link(
                    tuple(d for d in self.reaching.get(name, ()) if d.first > node.first), use
                )

    def unresolved(self) -> Iterator[Use]:
        yield from self._passed_over
        for use, seen in self._uses:
            if not seen and use[1] in self._hoisted:
                self._link(self._hoisted[use[1]], use)
            elif not seen:
                yield use

    def _link(self, definitions: tuple[Node, ...], use: Use) -> None:
        node, name, link = use
        for definition in definitions:
            if definition is not node:
                self.graph.edges.append(Edge(definition, node, link, name))


def joined(outcomes: list[Reaching]) -> Reaching:
    """What reaches the point where alternative paths meet."""
    result = dict(outcomes[0])
    for outcome in outcomes[1:]:
        for name, definitions in outcome.items():
            known = result.get(name, ())
            if known is not definitions:
                result[name] = tuple(dict.fromkeys(known + definitions))[-_MAX_REACHING:]
    return result
