"""Files that no one edits for their own sake go with the change that caused them."""

import os
from bisect import bisect_left
from collections import Counter, defaultdict

from utango_hook.change import paths
from utango_hook.change.roles import Role
from utango_hook.graph.delta import Delta
from utango_hook.propose.lock_files import causes_of, is_refreshed, manifests_of

Held = dict[int, Counter[int]]  # How many lines of each file have each label.

_NEIGHBOURS = 32


def followers_labels(delta: Delta, held: Held) -> dict[int, int]:
    """Lock files follow their manifest; generated and ignored files the nearest change."""
    names = [file.path for file in delta.change.files]
    roles = [treatment.role for treatment in delta.treatments]
    own = [n for n in held if not delta.treatments[n].follows]
    if not (followers := set(range(len(names))).difference(own)):
        return {}
    causes, subjects = sorted(own or held), list(map(paths.subject, names))
    manifests = [cause for cause in causes if roles[cause] is Role.BUILD]
    namesakes = defaultdict(list)
    for cause in causes:
        namesakes[subjects[cause]].append(cause)

    def label_of(file: int) -> int:
        proposed = held.get(file, Counter()).keys()

        if roles[file] is Role.LOCK and (
            named := [m for m in manifests_of(delta.change, file) if m in held]
        ):
            pinning = [line.file for line in causes_of(delta.change, file) if line.file in held]
            return held[(pinning or named)[0]].most_common(1)[0][0]
        if proposed and not manifests and is_refreshed(delta.change, file):
            return held[file].most_common(1)[0][0]

        def closeness(cause: int) -> tuple[bool, bool, bool, int]:
            return (
                roles[file] is Role.LOCK and roles[cause] is Role.BUILD,
                subjects[cause] == subjects[file],
                not proposed.isdisjoint(held[cause]),
                len(os.path.commonprefix([names[file], names[cause]])),
            )

        pools = (causes, manifests, namesakes[subjects[file]])
        nearby = sorted({cause for pool in pools for cause in _around(file, pool)})
        labels = held[max(nearby, key=closeness)]
        return max(labels, key=lambda label: (label in proposed, labels[label]))

    return {file: label_of(file) for file in followers}


def _around(file: int, files: list[int]) -> list[int]:
    """Files are in the order of their paths, so the closest paths are among these."""
    at = bisect_left(files, file)
    return files[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]
