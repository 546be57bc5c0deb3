"""What kind of change each unit is, by itself."""

import os
from collections import Counter
from math import log1p

import numpy as np

from utango_hook.change.diff import NEW, OLD
from utango_hook.change.roles import Role
from utango_hook.change.words import is_name, names
from utango_hook.graph.delta import Delta
from utango_hook.graph.nodes import Kind
from utango_hook.model.arrays import Array, table
from utango_hook.model.features.terms import Usage
from utango_hook.model.features.vocabulary import bag
from utango_hook.model.profiles import Profile

BAGS, BAG_TOKENS = 4, 12
UNIT_FEATURES = 27 + len(Role) + len(Kind)


def unit_arrays(
    delta: Delta, profiles: list[Profile], usage: Usage, edits: list[set[int]]
) -> dict[str, Array]:
    siblings = Counter(profile.unit.file for profile in profiles)
    by_file = {file: _of_file(delta, file, count, edits) for file, count in siblings.items()}
    rows, bags = [], []
    for profile in profiles:
        file = delta.change.files[profile.unit.file]
        position = profile.span[0] / (len(file.versions[NEW]) + 1)
        rows.append([*_of_edit(profile, usage), position, *by_file[profile.unit.file]])
        place = [scope.name for scope in profile.scopes[:1]] + [os.fsencode(file.path)[-40:]]
        sources = (*profile.net, profile.kept, names(b" ".join(place)))
        bags.append([word for source in sources for word in bag(source, BAG_TOKENS)])
    return {
        "unit_features": table(rows, UNIT_FEATURES, np.float32),
        "unit_tokens": table(bags, BAGS * BAG_TOKENS),
    }


def _of_edit(profile: Profile, usage: Usage) -> list[float]:
    removed, added = ([name for name in side if is_name(name)] for side in profile.net)
    kinds = Counter(node.kind for node in profile.nodes)
    counts = (
        *map(len, profile.lines),
        *(side.total() for side in (*profile.net, profile.kept)),
        len(removed),
        len(added),
        sum(not usage.before[name] for name in added),
        sum(not usage.after(name) for name in removed),
        len(profile.scopes),
    )
    letters = [Counter(b"".join(side)) for side in (removed, added)]
    return [
        *(log1p(count) / 3 for count in counts),
        *(kinds[kind] / len(profile.nodes) for kind in Kind),
        profile.is_formatting,
        not profile.lines[OLD],
        not profile.lines[NEW],
        profile.function is not None,
        bool(removed) and all(name[:1].isdigit() for name in removed + added),
        # Near 1 for a corrected spelling or a changed case.
        2 * (letters[OLD] & letters[NEW]).total() / (sum(map(Counter.total, letters)) + 1),
    ]


def _of_file(delta: Delta, index: int, units: int, edits: list[set[int]]) -> list[float]:
    file = delta.change.files[index]
    role = delta.treatments[index].role
    ages = [age for age, edited in enumerate(edits) if index in edited]
    return [
        *(role is other for other in Role),
        not file.old,
        not file.new,
        file.old_path not in (None, file.path),
        not file.hunks,
        log1p(units) / 3,
        log1p(len(file.versions[OLD])) / 6,
        log1p(len(ages)) / 3,
        1 / (1 + log1p(ages[0])) if ages else 0,
        bool(ages) and ages[0] == 0,
        len(delta.change.files) == 1,
    ]


def line_counts(arrays: dict[str, Array]) -> Array:
    """Each unit's changed lines, read back from its first two features; a whole file has one."""
    return np.asarray(np.maximum(np.expm1(3 * arrays["unit_features"][:, :2]).sum(axis=1), 1))
