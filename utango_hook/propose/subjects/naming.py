"""What a subject calls the things and places that changed."""

import re
from collections import Counter
from collections.abc import Iterable

from utango_hook.change import paths
from utango_hook.change.paths import base_name
from utango_hook.change.roles import Role
from utango_hook.change.words import is_distinctive
from utango_hook.graph.nodes import Kind, Node
from utango_hook.propose.subjects.facts import Facts

KEYWORDS = set(
    b"and not self this null None nil NULL undefined true false True False return else let var "
    b"const new len err typeof instanceof isinstance final public private static void function "
    b"def func fn async await yield class struct string int bool error test tests testing it "
    b"describe expect assert name version uses".split()
)
_NUMBER_OR_HASH = re.compile(rb"\d|[0-9a-f]{12,}$")


def place_of(facts: Facts) -> str:
    """The narrowest name that covers most of the edit."""
    pieces = [p for p in facts.main if any(node.kind is not Kind.IMPORT for node in p.nodes)]
    for depth in (0, -1) if facts.role in (Role.SOURCE, Role.TEST) else ():
        found = Counter(p.scopes[depth].name for p in pieces if p.scopes)
        for name, count in found.most_common(1):
            if 2 * count > len(pieces):
                return decoded(name)
    return file_names(facts)


def file_names(facts: Facts) -> str:
    if len(facts.files) > 2:
        folder = paths.common_folder(file.path for file in facts.files)
        return paths.topic(f"{folder}/index") if folder else f"{len(facts.files)} files"
    name = paths.topic if facts.role in (Role.SOURCE, Role.TEST) else base_name
    return in_brief(name(file.path) for file in facts.files)


def owner_of(facts: Facts, node: Node) -> str:
    scope = next(iter(facts.scopes(node.parent)), None) if node.parent else None
    path = facts.analysis.change.files[node.file].path
    if scope:
        return decoded(scope.name).partition("<")[0]
    return paths.topic(path) if facts.role is Role.SOURCE else base_name(path)


def most_telling(facts: Facts, found: Iterable[bytes]) -> str | None:
    worthy = [name for name in found if len(name) > 2 and not _NUMBER_OR_HASH.match(name)]
    worthy = [name for name in worthy if name not in KEYWORDS and facts.quoting.allows(name)]
    return decoded(max(worthy, key=is_distinctive)) if worthy else None


def in_brief(items: Iterable[str]) -> str:
    first, *rest = dict.fromkeys(items)
    if len(rest) == 1 and len(first + rest[0]) < 44:
        return f"{first} and {rest[0]}"
    return f"{first} and {len(rest)} more" if rest else first


def decoded(name: bytes) -> str:
    return name.decode(errors="replace")
