"""Whether one name can stand for another without changing what any name means."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from itertools import islice

from utango_hook.change import paths
from utango_hook.change.diff import NEW, OLD, Change, split_lines
from utango_hook.change.roles import Role, role_of
from utango_hook.graph.languages import is_source
from utango_hook.mechanical.bindings import LOCAL, MEMBER, TOP, Bindings, Occurrence
from utango_hook.mechanical.edits import edits_to, with_edits
from utango_hook.mechanical.kinds import Mentions
from utango_hook.mechanical.parsed import Parsed, lineage, parsed_versions
from utango_hook.mechanical.renamed_files import Renames
from utango_hook.mechanical.substitutions import substitutions

Sites = dict[int, list[tuple[Occurrence, bytes]]]  # For each file, with what is written there.

# Something other than the code at hand calls these by name.
_SPECIAL = (
    rb"__\w+__|__construct|main|init|initialize|constructor"
    rb"|set_?[uU]p\w*|tear_?[dD]own\w*|_|render|default"
)
_OVERRIDE = rb"@[oO]verride|\boverride\b|^\s*impl\b.*\bfor\b"
_TEST = rb"(?i)test|bench|example|fuzz"
_MAX_OCCURRENCES = 3000


def substituted(source: bytes, sites: Iterable[tuple[Occurrence, bytes]]) -> bytes:
    pieces: list[bytes] = []
    position = 0
    for site, text in sorted(sites, key=lambda own: own[0].start):
        pieces += source[position : site.start], text
        position = site.end
    return b"".join([*pieces, source[position:]])


class Renaming:
    def __init__(
        self, change: Change, files: Collection[int], renames: Renames, mentions: Mentions
    ) -> None:
        self._mentions = mentions
        self._files = {
            n: own
            for n in files
            if is_source((own := change.files[n]).path) and own.old and own.hunks
        }
        self._sources = {index: b"".join(file.versions[OLD]) for index, file in self._files.items()}
        every = [path for file in change.files for path in (file.path, file.old_path) if path]
        homes = [
            own for path in every for own in (paths.stem(path), paths.base_name(paths.folder(path)))
        ]
        self._modules = {b"exports", b"crate", b"super", *map(os.fsencode, filter(None, homes))}
        self._stems = {
            tuple(os.fsencode(paths.stem(path)) for path in pair) for pair in renames.items()
        }
        self.votes: dict[tuple[bytes, bytes], list[tuple[int, int]]] = defaultdict(list)
        for index, file in self._files.items():
            for pair, numbers in substitutions(file).items():
                self.votes[pair] += [(index, number) for number in numbers]
        self._versions = cache(lambda index: parsed_versions(self._files[index]))

    def sites_for(self, old: bytes, new: bytes) -> Sites | None:
        """Where the symbols that the change renames occur. None unless that is sound."""
        holders = [index for index, source in self._sources.items() if old in source]
        size = sum(self._sources[index].count(old) for index in holders)
        if (
            not all(map(self._versions, holders))
            or size > _MAX_OCCURRENCES
            or self._is_special(old, new)
        ):
            return None
        found = {index: self._bindings(index, OLD).of(old) for index in holders}
        on_line = defaultdict(set)
        for index, own in found.items():
            for site in own:
                on_line[index, site.node.start_point[0] + 1].add(site.symbol)
        voted = [on_line[line] for line in self.votes[old, new]]
        is_file = (old, new) in self._stems
        if not is_file and any(b"mod %s;" % old in self._sources[index] for index in holders):
            return None  # In Rust, that names a file.
        defined = {site.symbol for own in found.values() for site in own if site.defines}
        defined |= {(TOP, old)} if is_file else set()
        kept = {
            s.symbol for n, own in found.items() for s in own if not self._is_on_changed_line(n, s)
        }
        symbols = set().union(*voted) & defined - kept
        if not symbols or any(own and symbols.isdisjoint(own) for own in voted):
            return None
        sites = {
            n: [(site, self._written(n, site, new)) for site in own if site.symbol in symbols]
            for n, own in found.items()
        }
        sites = {index: own for index, own in sites.items() if own}
        is_sound = all(self._is_made(index, own, new) for index, own in sites.items())
        return (
            sites
            if is_sound
            and self._captures_nothing(sites, old, new)
            and self._is_all(sites, old, is_file)
            else None
        )

    def _parsed(self, index: int, side: int) -> Parsed:
        versions = self._versions(index)
        assert versions
        return versions[side]

    def _bindings(self, index: int, side: int) -> Bindings:
        return Bindings(self._parsed(index, side), self._modules)

    def _is_on_changed_line(self, index: int, site: Occurrence) -> bool:
        row = site.node.start_point[0] + self._sources[index].count(
            b"\n", site.node.start_byte, site.start
        )
        return not self._files[index].follow(row + 1)[1]

    def _is_special(self, old: bytes, new: bytes) -> bool:
        return any(re.fullmatch(_SPECIAL, name) for name in (old, new))

    def _written(self, index: int, site: Occurrence, new: bytes) -> bytes:
        """A shorthand keeps its key, unless that is how a module hands out its names."""
        holder = site.node.parent and site.node.parent.parent
        text = self._parsed(index, OLD).text(holder) if holder and site.shorthand else b""
        is_export = site.symbol[0] == TOP and re.match(rb"module\.exports|\{[^=]*= require\(", text)
        return site.name + b": " + new if site.shorthand and not is_export else new

    def _is_made(self, index: int, sites: list[tuple[Occurrence, bytes]], new: bytes) -> bool:
        """The change itself drops the old name in all those places, and nothing forbids it."""
        file, old, parsed = self._files[index], sites[0][0].name, self._parsed(index, OLD)
        before, after = (
            len(self._bindings(index, side).of(old)) if file.new else 0 for side in (OLD, NEW)
        )
        dropped = sum(text == new for _, text in sites)
        for site in (site for site, _ in sites if site.defines and site.symbol[0] in (TOP, MEMBER)):
            row, owners = site.node.start_point[0], [*islice(lineage(site.node), 5)][1:]
            heads = [
                *parsed.lines[max(row - 1, 0) : row + 1],
                *(parsed.lines[own.start_point[0]] for own in owners if own.type == "impl_item"),
            ]
            is_test = (
                bool(re.match(_TEST, old)) != bool(re.match(_TEST, new))
                and role_of(file.path) is Role.TEST
            )
            if is_test or any(re.search(_OVERRIDE, line) for line in heads):
                return False
            if (
                parsed.dialect == "go"
                and site.symbol[0] == MEMBER
                and old[:1].isupper() != new[:1].isupper()
            ):
                return False  # Encoders and interfaces see only exported members.
        return after <= before - dropped

    def _captures_nothing(self, sites: Sites, old: bytes, new: bytes) -> bool:
        """Occurrences that meant one thing still do, and no others."""
        meanings = set()
        is_local = all(site.symbol[0] == LOCAL for own in sites.values() for site, _ in own)
        others = [] if is_local else [n for n, source in self._sources.items() if new in source]
        for index in {*sites, *filter(self._versions, others)}:
            file, own = self._files[index], sites.get(index, [])
            lines = split_lines(substituted(self._sources[index], own))
            if not (versions := parsed_versions(with_edits(file, edits_to(file, lines)))):
                return False
            before, after = (
                sorted(
                    (
                        site
                        for name in (old, new)
                        for site in Bindings(parsed, self._modules).of(name)
                    ),
                    key=lambda site: site.start,
                )
                for parsed in versions
            )
            expanded = {site.start for site, text in own if text != new}
            following = iter(after)
            for site in before:
                if site.start in expanded:
                    next(following, None)
                if not (other := next(following, None)):
                    return False
                meanings.add((site.symbol, other.symbol))
        return len(meanings) == len({a for a, _ in meanings}) == len({b for _, b in meanings})

    def _is_all(self, sites: Sites, old: bytes, is_file: bool) -> bool:
        """No string, and no file outside the change, seems to need the old name."""
        shared = [
            (n, s) for n, own in sites.items() for s, _ in own if s.symbol[0] in (TOP, MEMBER)
        ]
        if not shared or is_file:
            return True
        quoted = (
            rb"""["'.:]"""
            + re.escape(old)
            + rb"""(?:["']|(?<=[ (]:"""
            + re.escape(old)
            + rb""")\b)"""
        )
        for index, source in self._sources.items():
            renamed = substituted(source, sites.get(index, []))
            if len(re.findall(quoted, renamed)) > len(
                re.findall(quoted, b"".join(self._files[index].versions[NEW]))
            ):
                return False
        homes = {self._files[index].old_path or "" for index, site in shared if site.defines}
        return not any(self._mentions(old, path) for path in homes)
