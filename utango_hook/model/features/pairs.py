"""Explicit evidence that two units belong together: each is a units x units matrix in 0..1."""

import os
from collections import defaultdict

import numpy as np

from utango_hook.change import paths
from utango_hook.change.words import is_name
from utango_hook.graph.delta import Delta
from utango_hook.graph.nodes import Kind, Link, Node
from utango_hook.model.arrays import Array, equal_pairs, saturated, shared_counts
from utango_hook.model.features import terms as t
from utango_hook.model.profiles import Profile

GRAPH_FEATURES = 13  # These come first, so that an ablation can leave them out.
SAME_FILE = GRAPH_FEATURES + 1
PAIR_FEATURES = 40


def pair_evidence(
    delta: Delta,
    profiles: list[Profile],
    terms: list[dict[t.Term, int]],
    usage: t.Usage,
    edits: list[set[int]],
    clones: list[list[int]],
) -> dict[str, Array]:
    files = np.array([profile.unit.file for profile in profiles])
    clone_of = {unit: index for index, members in enumerate(clones) for unit in members}
    return {
        **_graph(delta, profiles),
        **_position(profiles, files),
        **_paths([delta.change.files[file].path for file in files]),
        **_history(edits, files),
        **_overlap(terms),
        **_mentions(delta, profiles, usage, files),
        "clone": equal_pairs(map(clone_of.get, range(len(profiles)))),
    }


def _graph(delta: Delta, profiles: list[Profile]) -> dict[str, Array]:
    owned = [profile.nodes for profile in profiles]
    sources: dict[tuple[Node, Link], list[Node]] = defaultdict(list)
    called_from = defaultdict(list)
    for source, target, link, _ in delta.edges:
        if target.lines:
            sources[target, link].append(source)
        if link is Link.CALL and (scope := target.scope()):
            called_from[scope.file, scope.name].append((source.file, source.name))
    reach = {
        link: [
            [source for node in nodes for source in sources.get((node, link), ())]
            for nodes in owned
        ]
        for link in Link
    }
    used = [a + b + c for a, b, c in zip(reach[Link.DATA], reach[Link.CALL], reach[Link.NAME])]
    functions = [(f.file, f.name) if (f := p.function) else None for p in profiles]
    callees = [called_from.get(function, []) if function else [] for function in functions]
    types = [
        next(((n.file, n.name) for n in p.scopes if n.kind is not Kind.FUNCTION), None)
        for p in profiles
    ]
    return {
        **{link.name.lower(): saturated(shared_counts(owned, reach[link])) for link in Link},
        "node": saturated(shared_counts(owned, owned)),
        "definition": saturated(shared_counts(used, used)),
        "parent": saturated(shared_counts(reach[Link.CONTROL], reach[Link.CONTROL])),
        "function": equal_pairs(functions),
        "type": equal_pairs(types),
        "calls": saturated(shared_counts(callees, [[function] for function in functions])),
        "uses_scope": saturated(shared_counts(used, [p.scopes[:1] for p in profiles])),
    }


def _position(profiles: list[Profile], files: Array) -> dict[str, Array]:
    first, last = np.array([profile.span for profile in profiles]).T
    gap = np.maximum(np.maximum(first[:, None] - last, first - last[:, None]), 0)
    order = np.arange(len(profiles))
    same_file = files[:, None] == files
    return {
        "self": order[:, None] == order,
        "file": same_file,
        "hunk": equal_pairs(profile.unit[:2] for profile in profiles),
        "near": same_file * (1 - np.log1p(gap) / 8),
        "next": same_file & (order[:, None] + 1 == order),
        "before": same_file & (order[:, None] < order),
    }


def _paths(names: list[str]) -> dict[str, Array]:
    folders = [name.split("/")[:-1] for name in names]
    ancestors = [[tuple(parts[: n + 1]) for n in range(len(parts))] for parts in folders]
    depths = np.array([len(parts) + 1 for parts in folders])
    subject_of = {name: paths.subject(name) for name in set(names)}
    subjects = [subject_of[name] for name in names]
    return {
        "folder": equal_pairs(map(tuple, folders)),
        "ancestors": (shared_counts(ancestors, ancestors) + 1) / depths,
        "folder_names": (shared_counts(folders, folders) + 1) / depths,
        "subject": equal_pairs(subjects),
        "part_of_subject": np.array([[part in whole for part in subjects] for whole in subjects]),
        "extension": equal_pairs(map(paths.extension, names)),
    }


def _history(edits: list[set[int]], files: Array) -> dict[str, Array]:
    ages = defaultdict(list)
    for age, edited in enumerate(edits):
        for file in edited:
            ages[file].append(age)
    commits = [ages[file] for file in files.tolist()]
    together = shared_counts(commits, commits)
    return {
        "co_changes": saturated(together),
        "co_change_rate": together / (together.diagonal() + 1),
        "last_changed_together": equal_pairs(found[0] if found else None for found in commits),
    }


def _overlap(terms: list[dict[t.Term, int]]) -> dict[str, Array]:
    def having(kind: int, roles: int) -> list[list[bytes]]:
        return [[term for term, role in found[kind] if role & roles] for found in by_kind]

    def cosine(left: list[list[bytes]], right: list[list[bytes]]) -> Array:
        sizes = np.outer([len(found) for found in left], [len(found) for found in right])
        return np.asarray(shared_counts(left, right) / np.sqrt(sizes + 1e-6))

    by_kind: list[list[list[tuple[bytes, int]]]] = [[[] for _ in t.KINDS] for _ in terms]
    for lists, found in zip(by_kind, terms):
        for (kind, term), role in found.items():
            lists[kind].append((term, role))
    net = t.ADDED | t.REMOVED
    names, words = having(t.NAME, net), having(t.WORD, net)
    topics, lines = having(t.WORD, net | t.KEPT | t.SCOPE | t.STEM), having(t.LINE, net)
    contexts, edits = having(t.NAME, t.CONTEXT | t.KEPT), having(t.EDIT, net)
    return {
        "names": cosine(names, names),
        "words": cosine(words, words),
        "topics": cosine(topics, topics),
        "contexts": cosine(contexts, contexts),
        "lines": cosine(lines, lines),
        "moved": cosine(having(t.LINE, t.REMOVED), having(t.LINE, t.ADDED)),
        "edits": cosine(edits, edits),
    }


def _mentions(
    delta: Delta, profiles: list[Profile], usage: t.Usage, files: Array
) -> dict[str, Array]:
    """What the other unit's file knows of this one, changed there or not."""
    distinct, columns = np.unique(files, return_inverse=True)
    known = [usage.by_file[file] for file in distinct]

    def share(wanted: list[list[bytes]]) -> Array:
        sizes = np.array([[max(len(set(found)), 1)] for found in wanted])
        everything = set().union(*wanted)
        present = [counts.keys() & everything for counts in known]
        return np.asarray(shared_counts(wanted, present)[:, columns] / sizes)

    stems = [[os.fsencode(paths.stem(delta.change.files[file].path))] for file in files]
    net = [[n for side in p.net for n in side if is_name(n)] for p in profiles]
    return {
        "mentions_file": share(stems),
        "mentions_scope": share([[scope.name for scope in p.scopes[:1]] for p in profiles]),
        "mentions_names": share(net),
        "mentions_long_names": share([[name for name in found if len(name) > 7] for found in net]),
    }
