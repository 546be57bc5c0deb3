"""The shared terms as arrays, so that the model can learn which sharing matters."""

from collections import defaultdict
from math import log1p

import numpy as np

from utango_hook.change.words import subwords
from utango_hook.model.arrays import Array, table
from utango_hook.model.features import terms as t
from utango_hook.model.features.vocabulary import bucket
from utango_hook.model.profiles import Profile

TERM_FEATURES = len(t.KINDS) + 10
_TERMS_PER_UNIT = 24
_MAX_TERMS = 1024
_CHANGED = t.ADDED | t.REMOVED


def term_arrays(
    profiles: list[Profile], terms: list[dict[t.Term, int]], usage: t.Usage
) -> dict[str, Array]:
    holders = defaultdict(list)
    for unit, found in enumerate(terms):
        for term, role in found.items():
            holders[term].append((unit, role))
    shared = [item for item in holders.items() if _is_evidence(item[1])]
    shared.sort(key=lambda item: _dullness(item[1]))
    del shared[min(64 + _TERMS_PER_UNIT * len(terms), _MAX_TERMS) :]
    rows = [_describe(term, held, profiles, usage) for term, held in shared]
    ids = [
        [bucket(b"".join(subwords(text)) if kind == t.NAME else text)] for (kind, text), _ in shared
    ]
    entries = [(unit, n, role) for n, (_, held) in enumerate(shared) for unit, role in held]
    # One blank term, since the runtime cannot multiply empty matrices.
    return {
        "term_features": table([*rows, [0] * TERM_FEATURES], TERM_FEATURES, np.float32),
        "term_tokens": table([*ids, [0]], 1),
        "entries": table([*entries, (0, len(shared), 0)], 3),
    }


def _is_evidence(held: list[tuple[int, int]]) -> bool:
    return len(held) > 1 and any(role & ~(t.CONTEXT | t.FOLDER) for _, role in held)


def _dullness(held: list[tuple[int, int]]) -> tuple[int, int]:
    changed = sum(bool(role & (_CHANGED | t.SCOPE | t.STEM)) for _, role in held)
    return -min(changed, 2), len(held)


def _describe(
    term: t.Term, held: list[tuple[int, int]], profiles: list[Profile], usage: t.Usage
) -> list[float]:
    kind, text = term
    is_name = kind == t.NAME
    return [
        *(kind == other for other in t.KINDS),
        1 / len(held),
        len(held) / len(profiles),
        1 / len({profiles[unit].unit.file for unit, _ in held}),
        log1p(len(text)) / 3,
        is_name and len(subwords(text)) > 1,
        is_name and text[:1].isupper(),
        is_name and not usage.before[text],
        is_name and not usage.after(text),
        is_name * log1p(usage.before[text]) / 4,
        is_name * log1p(usage.after(text)) / 4,
    ]
