"""Terms that units share: names, sub-words, whole lines and edits, each with the role it plays."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from utango_hook.change import paths
from utango_hook.change.diff import NEW, OLD, FileChange
from utango_hook.change.words import is_name, names, names_on, subwords, tokens
from utango_hook.graph.delta import Delta
from utango_hook.graph.nodes import Kind
from utango_hook.model.profiles import Profile

NAME, WORD, LINE, EDIT, SHAPE = KINDS = range(5)
ROLES = [1 << bit for bit in range(11)]
REMOVED, ADDED, KEPT, DEFINED, CALLED, SCOPE, OUTER, STEM, FOLDER, CONTEXT, PROSE = ROLES

_MAX_EDITED_LINES = 30
_MIN_LINE_BYTES = 8

Term = tuple[int, bytes]


class Usage(NamedTuple):
    """How often each name occurs in the changed files."""

    by_file: list[Counter[bytes]]  # In the old version, or in a new file.
    before: Counter[bytes]
    growth: Counter[bytes]

    def after(self, name: bytes) -> int:
        return max(self.before[name] + self.growth[name], 0)


def usage_of(delta: Delta, profiles: list[Profile]) -> Usage:
    by_file = []
    before: Counter[bytes] = Counter()
    for index, file in enumerate(delta.change.files):
        is_read = delta.treatments[index].is_read
        lines = file.versions[OLD] or file.versions[NEW] if is_read else []
        by_file.append(Counter(names_on(lines)))
        if file.versions[OLD]:
            before.update(by_file[-1])
    growth: Counter[bytes] = Counter()
    for profile in profiles:
        growth.update(profile.net[NEW])
        growth.subtract(profile.net[OLD])
    return Usage(by_file, before, growth)


def terms_of(profile: Profile, file: FileChange) -> dict[Term, int]:
    """Each term's roles, as bits."""
    roles: dict[bytes, int] = defaultdict(int)
    for role, found in _names_by_role(profile, file):
        for name in found:
            roles[name] |= role
    terms: dict[Term, int] = defaultdict(int)
    for name, role in roles.items():
        terms[NAME, name] = role
        if role != CONTEXT:
            for word in subwords(name):
                terms[WORD, word] |= role & ~CONTEXT
    for role, lines in zip((REMOVED, ADDED), profile.lines):
        for line in lines:
            if len(squeezed := b"".join(line.split())) >= _MIN_LINE_BYTES:
                terms[LINE, squeezed] |= role
    for term in _edits(profile):
        terms[term] |= REMOVED | ADDED
    return terms


def _names_by_role(profile: Profile, file: FileChange) -> Iterable[tuple[int, Iterable[bytes]]]:
    yield REMOVED, filter(is_name, profile.net[OLD])
    yield ADDED, filter(is_name, profile.net[NEW])
    yield KEPT, filter(is_name, profile.kept)
    for node in profile.nodes:
        yield DEFINED, node.defines[:8]
        yield CALLED, node.calls[:8]
    if all(node.kind in (Kind.COMMENT, Kind.BLOCK, Kind.ITEM) for node in profile.nodes):
        yield PROSE, filter(is_name, profile.net[OLD] | profile.net[NEW])
    for role, scope in zip((SCOPE, OUTER, OUTER), profile.scopes):
        yield role, names(scope.name)
    stem, old_stem = (names(os.fsencode(paths.stem(p))) for p in (file.path, file.old_path or ""))
    yield STEM, stem
    if stem != old_stem:
        yield ADDED | DEFINED, stem
        yield REMOVED | DEFINED, old_stem
    elif not file.new:
        yield REMOVED | DEFINED, stem
    yield FOLDER, names(os.fsencode(" ".join(file.path.split("/")[-3:-1])))
    yield CONTEXT, names(profile.context)


def _edits(profile: Profile) -> Iterable[Term]:
    old, new = profile.lines
    if not old or not new:
        return
    edits = [profile.net]
    if 1 < len(old) == len(new) <= _MAX_EDITED_LINES:
        for removed, added in zip(old, new):
            before, after = Counter(tokens(removed)), Counter(tokens(added))
            edits.append((before - after, after - before))
    for edit in edits:
        yield EDIT, b">".join(b" ".join(sorted(side)) for side in edit)
        yield (
            SHAPE,
            b">".join(
                b" ".join(sorted({b"x" if is_name(token) else token for token in side}))
                for side in edit
            ),
        )
