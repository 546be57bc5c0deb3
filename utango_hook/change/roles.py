"""What each file of a change is, and how it is treated. Each file is classified here, once."""

import re
from collections import Counter
from collections.abc import Collection
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from utango_hook.change.diff import Change


class Role(IntEnum):
    SOURCE = 0
    TEST = 1
    DOC = 2
    CHANGELOG = 3
    BUILD = 4
    CI = 5
    SETTINGS = 6
    LOCK = 7
    GENERATED = 8


_ROLES = (
    (Role.LOCK, r"(\.lock|\.lockb|\.lockfile|[-.]lock\.(json|yaml)|/go\.sum|shrinkwrap\.json)$"),
    (
        Role.GENERATED,
        r"\.(snap|golden|map|min\.js|min\.css|pb\.go|pb\.cc|pb\.h|g\.cs|designer\.cs)$|_pb2\.pyi?$"
        r"|/__snapshots__/|[._]generated\.|\.(approved|verified)\.",
    ),
    (
        Role.CHANGELOG,
        r"/(change(s|log)|history|news|release.?notes)(\.(md|rst|txt|adoc))?$"
        r"|/(changelog|changelog\.d|\.changeset|news|newsfragments)/",
    ),
    (Role.CI, r"/\.(github/workflows|circleci|ci)/|/\.?(travis|gitlab-ci|appveyor|azure-pipe)"),
    (
        Role.BUILD,
        r"/(makefile[.\w]*|cmakelists\.txt|pom\.xml|package\.json|composer\.json|cargo\.toml"
        r"|go\.mod|pyproject\.toml|setup\.(py|cfg)|gemfile|pipfile|dockerfile|meson\.build"
        r"|requirements[-\w]*\.(txt|in))$|\.(gradle|kts|csproj|sln|props|cmake|mk|ac|m4|gemspec)$",
    ),
    (Role.TEST, r"[/._-](tests?|specs?|testdata|testing|fixtures)[/._-]|tests?\.(java|cs|kt|php)$"),
    (Role.DOC, r"\.(md|mdx|rst|adoc|txt|[1-8])$|/(docs?|documentation)/|/(readme|license|authors)"),
    (Role.SETTINGS, r"\.(json|ya?ml|toml|ini|cfg|xml|properties|conf|config)$|/\.[^/]+$"),
)
MAX_UNITS = 160

_FOLLOWERS = (Role.LOCK, Role.GENERATED)
_MAX_READ_BYTES = 24 << 20
_MAX_HAND_EDITED_LINES = 2000
_TREE = r"(?i)(.*?/)??(_?vendor(ed)?|node_modules|bower_components|(third|3rd)[-_]?party)(?=/)"


class Treatment(NamedTuple):
    """How a file takes part in a split."""

    role: Role
    is_read: bool = True  # Its lines become part of the graph.
    follows: bool = False  # It goes with the change that caused it, and not where the model says.
    bundle: str | None = None  # The folder or file whose lines are all placed as one.
    is_sketched: bool = False  # It is one unit, so its functions' statements need no graph.

    @property
    def is_judged(self) -> bool:
        return self.is_read or self.bundle is not None


def classify(change: Change, ignored: Collection[int] = ()) -> list[Treatment]:
    bundles = _vendored_trees(change, ignored)
    unread = _beyond_the_budget(change, {*ignored, *bundles})
    sketched = _most_fragmented(change, {*ignored, *bundles, *unread})

    def treatment(index: int, path: str) -> Treatment:
        if index in bundles:
            return Treatment(Role.GENERATED, is_read=False, bundle=bundles[index])
        role, is_ignored = role_of(path), index in ignored
        if index in unread:
            return Treatment(role, False, role in _FOLLOWERS, bundle=path)
        follows = is_ignored or role in _FOLLOWERS
        return Treatment(role, not is_ignored, follows, is_sketched=index in sketched)

    return [treatment(index, file.path) for index, file in enumerate(change.files)]


@lru_cache(1 << 14)
def role_of(path: str) -> Role:
    rooted = "/" + path.lower()
    return next((role for role, pattern in _ROLES if re.search(pattern, rooted)), Role.SOURCE)


def _beyond_the_budget(change: Change, skipped: set[int]) -> set[int]:
    """The largest files, where parsing them all would take minutes."""
    sizes = sorted(
        (file.text_bytes, index) for index, file in enumerate(change.files) if index not in skipped
    )
    totals = accumulate(size for size, _ in sizes)
    return {index for (_, index), total in zip(sizes, totals) if total > _MAX_READ_BYTES}


def _most_fragmented(change: Change, skipped: set[int]) -> set[int]:
    """Scoring pairs is quadratic, so these files become one unit each."""
    counts = [(len(f.hunks) or 1, n) for n, f in enumerate(change.files) if n not in skipped]
    excess, found = sum(count for count, _ in counts) - MAX_UNITS, set()
    for count, index in sorted(counts, reverse=True):
        if excess > 0:
            found.add(index)
            excess -= count - 1
    return found


def _vendored_trees(change: Change, ignored: Collection[int]) -> dict[int, str]:
    """The folder of each file in a copy of another project. A small patch is ordinary work."""
    sizes = [file.size * (index not in ignored) for index, file in enumerate(change.files)]
    if sum(sizes) <= _MAX_HAND_EDITED_LINES:
        return {}
    matches = enumerate(re.match(_TREE, file.path) for file in change.files)
    trees = {index: match[0] for index, match in matches if match and index not in ignored}
    totals = Counter[str]()
    for index, tree in trees.items():
        totals[tree] += sizes[index]
    return {index: tree for index, tree in trees.items() if totals[tree] > _MAX_HAND_EDITED_LINES}
