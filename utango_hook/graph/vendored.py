"""Copies of other projects, which change wholesale and are not worth a graph."""

import re
from collections import Counter

from utango_hook.change import Change

_MAX_HAND_EDITED_LINES = 2000
_TREE = r"(?i)(.*?/)??(_?vendor(ed)?|node_modules|bower_components|(third|3rd)[-_]?party)(?=/)"


def vendored_trees(change: Change) -> dict[int, str]:
    """For each file in such a tree, the tree's folder. A small patch to one is ordinary work."""
    sizes = [file.size for file in change.files]
    if sum(sizes) <= _MAX_HAND_EDITED_LINES:
        return {}
    matches = enumerate(re.match(_TREE, file.path) for file in change.files)
    trees = {index: match[0] for index, match in matches if match}
    totals = Counter[str]()
    for index, tree in trees.items():
        totals[tree] += sizes[index]
    return {index: tree for index, tree in trees.items() if totals[tree] > _MAX_HAND_EDITED_LINES}
