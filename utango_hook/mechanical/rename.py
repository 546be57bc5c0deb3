"""The step that only gives definitions or files new names."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import product

from utango_hook.change import paths
from utango_hook.change.alignment import hunks_between
from utango_hook.change.diff import NEW, OLD, Change, FileChange, split_lines
from utango_hook.change.layers import Interim, cut_file, ended_lines
from utango_hook.change.paths import extension
from utango_hook.change.roles import role_of
from utango_hook.graph.languages import is_source
from utango_hook.mechanical.bindings import Occurrence
from utango_hook.mechanical.comparison import Remarks, compared
from utango_hook.mechanical.edits import with_edits
from utango_hook.mechanical.format import layout_edits
from utango_hook.mechanical.hints import HINTS, MAX_RENAMES
from utango_hook.mechanical.kinds import FORMAT, Interims, Mentions
from utango_hook.mechanical.parsed import parsed_versions
from utango_hook.mechanical.prose import is_prose
from utango_hook.mechanical.remarks import remark_start
from utango_hook.mechanical.renamed_files import (
    Renames,
    follows_a_rename,
    is_left_behind,
    renames_in,
    still_imports,
)
from utango_hook.mechanical.renaming import Renaming, Sites, substituted
from utango_hook.text import shortlist

_MOST_REWRAPPED = 60  # Lines that are left of a file's change.


def candidates(change: Change, files: Collection[int], mentions: Mentions) -> Iterator[Interims]:
    """First with the files' new paths and with the layout that the new names bring."""
    renames = renames_in(Change(tuple(change.files[index] for index in files)))
    for moved in [renames, {}] if renames else [{}]:
        renaming = Renaming(change, files, moved, mentions)
        pairs, sites = _sound_pairs(renaming)
        interims = {
            index: Interim(path, lines)
            for index in files
            if (file := change.files[index]).old
            and (path := moved.get(file.old.path, file.old.path))
            and (
                (lines := _renamed(file, sites.get(index, []), pairs, moved))
                or path != file.old.path
            )
        }
        if any(is_left_behind(file, interims.get(n), moved) for n, file in enumerate(change.files)):
            continue
        yield {index: _rewrapped(change.files[index], own) for index, own in interims.items()}
        yield dict(interims)


def _sound_pairs(renaming: Renaming) -> tuple[dict[bytes, bytes], Sites]:
    """The likeliest first, each only if it is sound together with those before it."""
    pairs: dict[bytes, bytes] = {}
    sites: Sites = defaultdict(list)
    for old, new in sorted(renaming.votes, key=lambda pair: -len(renaming.votes[pair]))[
        :MAX_RENAMES
    ]:
        is_free = not {old, new} & {*pairs, *pairs.values()}
        if is_free and (found := renaming.sites_for(old, new)):
            pairs[old] = new
            for index, own in found.items():
                sites[index] += own
    return pairs, sites


def _renamed(
    file: FileChange,
    sites: list[tuple[Occurrence, bytes]],
    pairs: dict[bytes, bytes],
    moved: Renames,
) -> list[bytes] | None:
    old, new = file.versions
    lines = split_lines(substituted(b"".join(old), sites))
    final = {line.strip() for line in new}
    if pairs:
        versions = parsed_versions(file)
        for row in (number - 1 for number in file.numbers(OLD)):
            start = 0 if is_prose(file.path) else versions and remark_start(versions[OLD], row)
            if isinstance(start, int):
                start += len(lines[row]) - len(old[row])
                mention = in_words(lines[row][start:], pairs)
                if (
                    any(mention.strip() in line for line in final)
                    if len(final) < 5000
                    else mention.strip() in final
                ):
                    lines[row] = lines[row][:start] + mention
    for hunk in file.hunks if moved else ():
        for number in hunk.removed:
            others = (new[other - 1] for other in hunk.added[:50])
            found = (
                line for line in others if follows_a_rename(file, lines[number - 1], line, moved)
            )
            lines[number - 1] = next(found, lines[number - 1])
    return ended_lines(lines, old[:1]) if lines != old else None


def in_words(text: bytes, pairs: dict[bytes, bytes]) -> bytes:
    return re.sub(rb"\w+", lambda word: pairs.get(word[0], word[0]), text)


def _rewrapped(file: FileChange, renamed: Interim) -> Interim:
    """With the layout edits that touch a renamed line, since the new names caused those."""
    first, rest = cut_file(file, renamed)
    if not (first and rest and first.hunks and rest.hunks and is_source(file.path)):
        return renamed
    rows = {number - 1 for number in first.numbers(NEW)}
    if not any(rows.intersection(range(h.removed.start - 2, h.removed.stop)) for h in rest.hunks):
        return renamed
    edits = layout_edits(rest) if rest.size < _MOST_REWRAPPED and HINTS[FORMAT]([rest]) else []
    if any(rows.isdisjoint(range(own.rows.start - 1, own.rows.stop + 1)) for own in edits):
        return renamed
    return renamed._replace(lines=with_edits(rest, edits).versions[NEW])


def check(change: Change, mentions: Mentions) -> str | None:
    if not all(file.old and file.new and file.old.mode == file.new.mode for file in change.files):
        return None
    renames = renames_in(change)
    renaming = Renaming(change, range(len(change.files)), renames, mentions)
    pairs, sites = _sound_pairs(renaming)
    for index, file in enumerate(change.files):
        if not _is_explained(file, sites.get(index, []), pairs, renames):
            return None
        if file.old_path in renames and _must_share_its_name(file, pairs):
            return None
    stems = {tuple(os.fsencode(paths.stem(path)) for path in pair) for pair in renames.items()}
    named = [
        f"{old.decode(errors='replace')} to {new.decode(errors='replace')}"
        for old, new in pairs.items()
    ]
    moved = [
        (a, b)
        for a, b in renames.items()
        if tuple(os.fsencode(paths.stem(p)) for p in (a, b)) not in pairs.items() & stems
    ]
    if not named and moved and all(paths.base_name(a) == paths.base_name(b) for a, b in moved):
        folder = paths.common_folder(renames.values()) or "other folders"
        return f"Move {shortlist([paths.base_name(b) for _, b in moved], 1)} to {folder}"
    named += [" to ".join(map(paths.base_name, pair)) for pair in moved]
    is_short = len(named) == 2 and len("".join(named)) < 56
    return f"Rename {' and '.join(named) if is_short else shortlist(named, 1)}" if named else None


def _must_share_its_name(file: FileChange, pairs: dict[bytes, bytes]) -> bool:
    """A Java or PHP class is found by its file's name, and a test by its file's role."""
    old, new = (os.fsencode(paths.stem(path)) for path in (file.old_path or "", file.path))
    is_class = extension(file.path) in ("java", "php") and old[:1].isupper()
    return (is_class and pairs.get(old, old) != new) or role_of(file.old_path or "") is not role_of(
        file.path
    )


def _is_explained(
    file: FileChange,
    sites: list[tuple[Occurrence, bytes]],
    pairs: dict[bytes, bytes],
    renames: Renames,
) -> bool:
    """Whether the new names and paths, and nothing else, turn the old version into the new."""
    if not file.hunks:
        return bool(
            file.old and file.new and file.old.oid == file.new.oid and file.old.path in renames
        )
    old, new = file.versions
    if (file.old_path != file.path and file.old_path not in renames) or still_imports(
        file, new, renames
    ):
        return False
    lines = split_lines(substituted(b"".join(old), sites))
    for hunk in file.hunks if renames else ():
        for a, b in product(hunk.removed[:50], hunk.added[:50]):
            if follows_a_rename(file, lines[a - 1], new[b - 1], renames):
                lines[a - 1] = new[b - 1]
    if lines == new:
        return True
    if is_prose(file.path):
        return in_words(b"".join(lines), pairs) == in_words(b"".join(new), pairs)
    versions = parsed_versions(
        FileChange(file.new, file.new, hunks_between(lines, new), (lines, new))
    )
    if not (remarks := versions and compared(*versions)):
        return False
    return Remarks(*([in_words(text, pairs) for text in side] for side in remarks)).are_same
