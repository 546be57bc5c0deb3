"""Evidence from inside functions: what links two units by way of the statements around them."""

from collections import defaultdict

from utango_hook.graph.delta import Delta
from utango_hook.graph.nodes import Kind, Link, Node
from utango_hook.model.arrays import Array, saturated, shared_counts
from utango_hook.model.profiles import Profile

FLOW_FEATURES = 6
_GUARDS = (Kind.BRANCH, Kind.LOOP, Kind.CLAUSE)


def flow_evidence(delta: Delta, profiles: list[Profile]) -> list[Array]:
    onward: dict[Node, list[Node]] = defaultdict(list)
    following: dict[Node, list[Node]] = defaultdict(list)
    variables = defaultdict(list)
    for source, target, link, name in delta.edges:
        if link is Link.DATA and target.is_local:
            onward[source].append(target)
            for node in (source, target):
                variables[node].append((node.file, name))
        elif link is Link.FLOW:
            following[source].append(target)

    def step(sets: list[list[Node]], links: dict[Node, list[Node]]) -> list[list[Node]]:
        return [list({near for node in own for near in links.get(node, ())}) for own in sets]

    owned = [profile.nodes for profile in profiles]
    fed, after = step(owned, onward), step(owned, following)
    guards = [
        {outer for node in own for outer in node.lineage() if outer.kind in _GUARDS}
        for own in owned
    ]
    named = [{name for node in own for name in variables.get(node, ())} for own in owned]
    pairs = (
        (step(fed, onward), owned),
        (fed, fed),
        (step(after, following), owned),
        (guards, owned),
        (guards, guards),
        (named, named),
    )
    return [saturated(shared_counts(*pair)) for pair in pairs]
