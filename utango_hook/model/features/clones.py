"""Clones: changes that make the same edit in different places (UTango 5)."""

from collections import Counter, defaultdict

from utango_hook.change.words import is_name

_MIN_ONE_SIDED_NAMES = 3


def clone_sets(edits: list[tuple[Counter[bytes], Counter[bytes]]]) -> list[list[int]]:
    """Each edit is its removed and added tokens. Moved code is an edit and its reverse."""
    found = defaultdict(list)
    for index, sides in enumerate(edits):
        removed, added = (sum(map(is_name, side)) for side in sides)
        if (removed and added) or removed + added >= _MIN_ONE_SIDED_NAMES:
            found[frozenset(map(frozenset, sides))].append(index)
    return [members for members in found.values() if len(members) > 1]
