"""The check that accepts a move: the same definitions, in which every name means what it did."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from utango_hook.change.alignment import Pairs
from utango_hook.change.diff import NEW, OLD, Change, FileChange
from utango_hook.change.pairing import heaviest_chain
from utango_hook.change.paths import base_name, extension, folder, stem
from utango_hook.change.roles import role_of
from utango_hook.change.words import names
from utango_hook.graph.languages import is_source
from utango_hook.graph.nodes import Kind
from utango_hook.graph.syntax_errors import is_rejected
from utango_hook.mechanical.imported import module_named, module_of_file
from utango_hook.mechanical.kinds import Mentions, edits_in_place
from utango_hook.mechanical.outline import EXPORT, Item, names_in, outlines, outside_of
from utango_hook.mechanical.parsed import Parsed, is_comment, parsed_versions
from utango_hook.text import shortlist

_KNOWS_ITS_FILE = (
    rb"__(?:name|file|dirname|filename|FILE|DIR|dir)_*\b|import\.meta"
    rb"|\bglobal \w|\bsuper::|\bgetLogger\("
)
_HAVE_MODULES = ("python", "javascript", "rust")
_READ_IN_ORDER = ("python", "javascript", "ruby", "c")

Origin = tuple[tuple[str, ...], bytes]  # A module, and a name in it.


class Outline(NamedTuple):
    versions: tuple[Parsed, Parsed]
    items: tuple[list[Item], list[Item]]


def outlined(file: FileChange) -> Outline | None:
    versions = parsed_versions(file) if file.hunks and is_source(file.path) else None
    return Outline(versions, outlines(*versions)) if versions else None


def stationary(old: list[Item], new: list[Item], key: Callable[[Item], Hashable]) -> Pairs:
    """As many lines as possible stay, and so do the items that cannot move."""
    holders = defaultdict(list)
    for at in reversed(range(len(new))):
        holders[key(new[at])].append(at)
    return heaviest_chain(
        (a, b, len(item.rows) if item.name or item.imported else 1000.0)
        for a, item in enumerate(old)
        for b in holders[key(item)][:50]
    )


def check(change: Change, _: Mentions) -> str | None:
    files = [
        outlined(file) if edits_in_place(file) or not (file.old and file.new) else None
        for file in change.files
    ]
    outlines = [own for own in files if own]
    if len(outlines) < len(files) or not all(map(_keeps_its_frame, outlines)):
        return None
    leaving, arriving = ([*_unsettled(outlines, side)] for side in (OLD, NEW))
    if not leaving or not all(item.name and _is_whole(item) for _, item in leaving):
        return None
    sources = {item.fingerprint: own for own, item in leaving}
    if len(sources) < len(leaving) or Counter(i.fingerprint for _, i in arriving) != Counter(
        sources.keys()
    ):
        return None
    travelled = {item.name: own for own, item in arriving if sources[item.fingerprint] is not own}
    for target, item in arriving:
        source = sources[item.fingerprint]
        if (
            sum(
                other.key == item.key
                for own in (source.items[OLD], target.items[NEW])
                for other in own
            )
            > 2
        ):
            return None
        if source is not target and not _can_travel(
            item, source.versions[OLD], target.versions[NEW]
        ):
            return None
        if not _means_the_same([item], source, target, travelled):
            return None
    for own in outlines:
        staying = [i for i in own.items[NEW] if all(i is not moved for _, moved in arriving)]
        if not _means_the_same(staying, own, own, travelled) or not _loads_as_before(
            own, travelled
        ):
            return None
        if not _imports_only_what_is_needed(own, outlines, travelled):
            return None
    what = shortlist(
        [item.name.decode(errors="replace") for _, item in arriving],
        2 if len(arriving) == 2 else 1,
        " and ",
    )
    targets = {base_name(own.versions[NEW].path) for own, _ in arriving}
    where = targets.pop() if len(targets) == 1 else f"{len(targets)} files"
    return f"Move {what} {'to' if travelled else 'within'} {where}"


def _is_whole(item: Item) -> bool:
    """Where macros confuse the grammar, its brackets show whether it found the right end."""
    is_balanced = item.text.count(b"{") == item.text.count(b"}") > 0
    return is_balanced or not item.node.has_error


def _keeps_its_frame(outline: Outline) -> bool:
    """What lies around the items is as it was. A file that comes or goes has only namespaces."""
    old, new = map(outside_of, outline.versions, outline.items)
    if all(parsed.lines for parsed in outline.versions):
        after = outline.versions[NEW]
        return old == new and not (
            is_rejected(after.path, after.source)
            or after.root.has_error > outline.versions[OLD].root.has_error
        )
    return len(old + new) < 40 and not outline.versions[NEW].root.has_error


def _unsettled(outlines: list[Outline], side: int) -> Iterator[tuple[Outline, Item]]:
    for own in outlines:
        is_whole = not all(parsed.lines for parsed in own.versions)
        code = [
            [i for i in items if not i.imported and not (is_whole and i.is_preamble)]
            for items in own.items
        ]
        stays = {
            pair[side] for pair in stationary(code[OLD], code[NEW], lambda item: item.fingerprint)
        }
        yield from ((own, item) for at, item in enumerate(code[side]) if at not in stays)


def _can_travel(item: Item, source: Parsed, target: Parsed) -> bool:
    def package(parsed: Parsed) -> list[bytes]:
        return re.findall(
            rb"(?m)^(?:package [\w.]+|namespace [\w.\\]+;|//go:build .*|// \+build .*)",
            parsed.source,
        )

    is_far = folder(source.path) != folder(target.path)
    if (
        source.dialect != target.dialect
        or package(source) != package(target)
        or role_of(source.path) is not role_of(target.path)
    ):
        return False
    if source.dialect == "go" and (is_far or item.name == b"init"):
        return False
    is_relative = is_far and re.search(rb"""from \.|(?:require\w*|import)[ (]+['"]""", item.text)
    return not (
        is_relative or re.search(_KNOWS_ITS_FILE, item.text) or (b"export default" in item.text)
    )


def _origins(parsed: Parsed, items: list[Item]) -> dict[bytes, Origin]:
    """Where each name that the file binds comes from. Without modules, only imports tell."""
    found: dict[bytes, Origin] = {}
    is_unit = parsed.dialect == "c" and not extension(parsed.path).startswith("h")
    for item in items:
        for own in item.imported:
            found[own.binds] = module_named(own.module, parsed.path), own.name
        is_private = is_unit and re.match(rb"static\b|struct\b|enum\b|#", parsed.text(item.node))
        if (parsed.dialect in _HAVE_MODULES or is_private) and not item.imported:
            name = item.home[0] if item.home and not is_private else item.name
            for own_name in (
                [name]
                if name
                else re.findall(
                    rb"^\W*(?:\w+\W+)*?(\w+)\s*(?:=|;|\[| \S+$)", parsed.text(item.node)[:200]
                )
                if is_private or b"=" in item.text
                else ()
            ):
                found.setdefault(own_name, (module_of_file(parsed.path), own_name))
    found.pop(b"", None)
    return found


def _means_the_same(
    items: list[Item], source: Outline, target: Outline, travelled: dict[bytes, Outline]
) -> bool:
    old, new = source.versions[OLD], target.versions[NEW]
    before, after = _origins(old, source.items[OLD]), _origins(new, target.items[NEW])
    used = names_in(items) | (
        set(names(b" ".join(outside_of(new, target.items[NEW])))) if source is target else set()
    )
    has_glob = (
        any(own.name == b"*" for item in target.items[NEW] for own in item.imported)
        and new.dialect == "rust"
    )
    for name in used & (before.keys() | after.keys()):
        was, now = before.get(name), after.get(name)
        if was and was[1] in travelled and was != now:
            was = module_of_file(travelled[was[1]].versions[NEW].path), was[1]
        if not (_is_same(was, now) or (has_glob and not (was and now))):
            return False
    return True


def _is_same(was: Origin | None, now: Origin | None) -> bool:
    """An absolute import may leave out the folders above its package."""
    if not was or not now:
        return was == now
    size = min(len(was[0]), len(now[0]))
    return was[1] == now[1] and (not size or was[0][-size:] == now[0][-size:])


def _loads_as_before(outline: Outline, travelled: dict[bytes, Outline]) -> bool:
    """No name is now needed before its definition, and statements with effects keep their order."""
    if outline.versions[NEW].dialect not in _READ_IN_ORDER:
        return True

    def survey(side: int) -> tuple[set[bytes], list[bytes]]:
        parsed, seen, early, effects = outline.versions[side], set[bytes](), set(), []
        for item in outline.items[side]:
            text = _run_on_loading(parsed, item)
            if item.name in seen and item.node.type != "function_declaration":
                early.add(item.name)
            is_plain = parsed.kind(item.node) in (
                Kind.FUNCTION,
                Kind.TYPE,
            ) or item.node.type.endswith("definition")
            effects += [item.name] * bool(
                item.name and not is_plain and re.search(rb"=[^>]*\w\(", text)
            )
            seen.update(set(names(text)) - {item.name})
        return early, effects

    (was_early, before), (is_early, after) = survey(OLD), survey(NEW)
    return is_early <= was_early and [n for n in before if n in after] == [
        n for n in after if n in before
    ]


def _run_on_loading(parsed: Parsed, item: Item) -> bytes:
    """Its text without the bodies of functions. A C compiler needs those in order too."""
    if item.imported or is_comment(item.node):
        return b""
    pieces, pending = [], [item.node]
    while pending:
        node = pending.pop()
        is_function = parsed.kind(node) is Kind.FUNCTION or (
            parsed.syntax and node.type in parsed.syntax.closures and node.type != "do_block"
        )
        body = node.child_by_field_name("body") if is_function and parsed.dialect != "c" else None
        if body or parsed.dialect == "c" or not node.child_count:
            pieces.append(
                b""
                if is_comment(node)
                else parsed.source[node.start_byte : body.start_byte if body else node.end_byte]
            )
        else:
            pending += reversed(node.children)
    return b" ".join(pieces).replace(b" (", b"(")


def _imports_only_what_is_needed(
    outline: Outline, outlines: list[Outline], travelled: dict[bytes, Outline]
) -> bool:
    """An import that comes or goes has to do with what travels. So has a new mark for export."""
    old, new = ({own for item in items for own in item.imported} for items in outline.items)
    if not travelled:
        before, after = (sorted(item.text.rstrip() for item in items) for items in outline.items)
        return before == after and [i.text for i in outline.items[OLD] if i.imported] == [
            i.text for i in outline.items[NEW] if i.imported
        ]
    moved = [
        item for own in travelled.values() for item in own.items[NEW] if item.name in travelled
    ]
    related = names_in(moved) | travelled.keys()
    homes = {os.fsencode(stem(own.versions[side].path)) for own in outlines for side in (OLD, NEW)}
    known = {own for other in outlines for item in other.items[OLD] for own in item.imported}
    used = names_in(outline.items[NEW])
    exported = [
        {
            item.key
            for item in items
            if item.name and EXPORT.search(outline.versions[side].text(item.node)[:40])
        }
        for side, items in enumerate(outline.items)
    ]
    present = {item.key for item in outline.items[NEW]}
    if (exported[OLD] & present) - exported[NEW] or any(
        name not in related for _, name in exported[NEW] - exported[OLD]
    ):
        return False
    for own in new - old:
        is_named = own.binds in related or own.name in travelled or own.binds in homes
        is_copied = not own.binds.strip(b"*") and (
            own in known or homes & set(names(own.module)) or own.module == b"super"
        )
        if not (is_named or is_copied or own.module == b"__future__"):
            return False
        if outline.versions[NEW].dialect == "go" and own.binds and own.binds not in used:
            return False
    is_gone = not outline.versions[NEW].lines
    return is_gone or all(own.binds in related or own.name in travelled for own in old - new)
