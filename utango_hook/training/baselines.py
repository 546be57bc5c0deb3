"""Compact re-implementations of earlier untanglers, on our graph and units."""

from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np

from utango_hook.change.diff import Line
from utango_hook.graph.nodes import Link, Node
from utango_hook.model.analysis import Analysis
from utango_hook.model.arrays import Array
from utango_hook.model.cluster import clusters_below, cut, merge_tree
from utango_hook.plan.order import Parts

_KERNEL_ROUNDS = 3


def _one_group(analysis: Analysis) -> Parts:
    return [frozenset(analysis.change.lines())]


def _per_file(analysis: Analysis) -> Parts:
    files = defaultdict(list)
    for line in analysis.change.lines():
        files[line.file].append(line)
    return list(map(frozenset, files.values()))


def _def_use(analysis: Analysis) -> Parts:
    """After Barnett et al.: components of def-use, use-use and same-function links."""
    evidence = analysis.features.evidence
    linked = sum(evidence[name] for name in ("data", "call", "name", "definition", "function"))
    return _clustered(analysis, np.asarray(linked), 1e-9)


def _voters(analysis: Analysis) -> Parts:
    """After Herzig and Zeller: distance in the file and the tree, calls, co-changes and data."""
    evidence = analysis.features.evidence
    calls, data = (evidence[a] + evidence[b] > 0 for a, b in (("call", "calls"), ("data", "name")))
    votes = [evidence["near"], evidence["ancestors"], calls, evidence["co_change_rate"], data]
    return _clustered(analysis, np.mean(votes, axis=0), 0.2)


def _kernel(analysis: Analysis) -> Parts:
    """After Flexeme: a Weisfeiler-Lehman kernel between the units' one-hop neighbourhoods."""
    delta = analysis.delta
    neighbours: dict[Node, list[tuple[Link, Node]]] = defaultdict(list)
    for source, target, link, _ in delta.edges:
        neighbours[source].append((link, target))
        neighbours[target].append((link, source))
    bags = []
    for profile in analysis.profiles:
        around = {near for node in profile.nodes for _, near in neighbours[node]}
        labels = {node: hash(node.kind.value) for node in around.union(profile.nodes)}
        bag = Counter(labels.values())
        for _ in range(_KERNEL_ROUNDS):
            labels = {
                node: hash(
                    (
                        label,
                        *sorted((k.value, labels[n]) for k, n in neighbours[node] if n in labels),
                    )
                )
                for node, label in labels.items()
            }
            bag.update(labels.values())
        bags.append(bag)
    kernel = np.array(
        [[sum(n * b[key] for key, n in a.items()) for b in bags] for a in bags], float
    )
    return _clustered(analysis, kernel / np.sqrt(np.outer(*[kernel.diagonal()] * 2)), 0.5)


def _clustered(analysis: Analysis, similarity: Array, threshold: float) -> Parts:
    merges = merge_tree(np.maximum(similarity, similarity.T), np.ones(len(similarity)))
    members: dict[int, list[Line]] = defaultdict(list)
    for unit, label in zip(
        analysis.units, cut(merges, clusters_below(merges, threshold)), strict=True
    ):
        members[label] += unit.lines
    return list(map(frozenset, members.values()))


BASELINES: dict[str, Callable[[Analysis], Parts]] = {
    "one": _one_group,
    "file": _per_file,
    "def-use": _def_use,
    "voters": _voters,
    "kernel": _kernel,
}
