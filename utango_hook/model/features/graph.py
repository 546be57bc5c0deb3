"""The part of the delta-PDG around the change, as arrays for the Label-GCN (UTango 4.1)."""

from collections import defaultdict
from itertools import islice

from utango_hook.change.words import tokens
from utango_hook.graph.delta import Delta
from utango_hook.graph.nodes import BOTH, Link, Node
from utango_hook.model.arrays import Array, table
from utango_hook.model.features.vocabulary import bag
from utango_hook.model.profiles import Profile

NODE_TOKENS = 12
SLOTS_PER_HOP = 4
_NODES_PER_UNIT = 16
_NEIGHBOURS = 8


def graph_arrays(delta: Delta, profiles: list[Profile], hops: int) -> dict[str, Array]:
    neighbours = defaultdict(list)
    for source, target, _, _ in delta.edges:
        neighbours[source].append(target)
        neighbours[target].append(source)
    members = [
        (index, node)
        for index, profile in enumerate(profiles)
        for node in profile.nodes[:: 1 + len(profile.nodes) // _NODES_PER_UNIT]
    ]
    contexts = [_context(node, neighbours, hops) for _, node in members]
    nodes = dict.fromkeys([node for _, node in members] + [n for near in contexts for n in near])
    numbers = {node: number for number, node in enumerate(nodes)}
    edges = [
        (numbers[source], numbers[target], int(link))
        for source, target, link, _ in delta.edges
        if source in numbers and target in numbers
    ]
    edges = list(dict.fromkeys(edges))
    edges += [(target, source, link + len(Link)) for source, target, link in edges]
    slots = hops * SLOTS_PER_HOP
    words = [bag(tokens(delta.text(node)[:200]), NODE_TOKENS) for node in nodes]
    return {
        "node_tokens": table(words, NODE_TOKENS),
        "node_types": table([(node.kind, node.label) for node in nodes], 2),
        "edges": table(edges, 3),
        "members": table([(unit, numbers[node]) for unit, node in members], 2),
        "contexts": table(
            [([numbers[node] for node in near] + [-1] * slots)[:slots] for near in contexts], slots
        ),
    }


def _context(start: Node, neighbours: dict[Node, list[Node]], hops: int) -> list[Node]:
    """The nearest unchanged nodes within `hops`, in source order."""
    found: list[Node] = []
    seen, frontier = {start}, [start]
    for hop in range(1, hops + 1):
        reached = (near for node in frontier for near in neighbours[node][:_NEIGHBOURS])
        frontier = list(dict.fromkeys(node for node in reached if node not in seen))
        seen.update(frontier)
        unchanged = (node for node in frontier if node.label == BOTH)
        found += islice(unchanged, hop * SLOTS_PER_HOP - len(found))
        del frontier[_NEIGHBOURS:]
    return sorted(found, key=lambda node: (node.file, node.first))
