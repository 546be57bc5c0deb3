"""The step that only changes the layout."""

import re
from collections.abc import Collection, Iterator
from hashlib import sha256

from utango_hook.change.alignment import hunks_between, kept_apart_from
from utango_hook.change.diff import NEW, OLD, Change, FileChange, split_lines
from utango_hook.change.layers import ended_lines
from utango_hook.change.paths import extension
from utango_hook.change.roles import Role, role_of
from utango_hook.change.words import essence
from utango_hook.mechanical.comparison import compared
from utango_hook.mechanical.edits import Edit, accepted, edits_of, edits_to, interim, with_edits
from utango_hook.mechanical.forced_layout import is_forced
from utango_hook.mechanical.kinds import Interims, Mentions, edits_in_place, place_of_files
from utango_hook.mechanical.layout import Layout
from utango_hook.mechanical.parsed import dialect_of, parsed_versions
from utango_hook.mechanical.prose import is_prose, paragraphs

_ENOUGH_EVIDENCE = 2
_LARGE = 1000  # Changed lines.
_passed: set[bytes] = set()  # A step is checked when it is made, and again before it is accepted.
# In these a carriage return is no part of the line's end.
_MINDS_LINE_ENDS = (
    r"(?i)\.(sh|bash|zsh|mk|am|bat|cmd|patch|diff|csv|eml|http|snap|golden)$|makefile|/[^./]*$"
)


def candidates(change: Change, files: Collection[int], _: Mentions) -> Iterator[Interims]:
    found = {n: edits for n in files if (edits := layout_edits(change.files[n]))}
    yield {
        index: interim(change.files[index], edits)
        for index, edits in found.items()
        if not is_forced(change.files[index], edits)
    }


def layout_edits(file: FileChange) -> list[Edit]:
    if not (file.old and file.new and all(file.versions)):
        return []
    if file.size > _LARGE and (versions := parsed_versions(file)):
        layout = Layout(file, *versions, is_hasty=True)
        if layout.evidence > _LARGE / 100:
            edits = edits_to(file, split_lines(layout.text(True)))
            if is_layout(with_edits(file, edits)):
                return edits
    best: list[Edit] = []
    for edits in _options(file):
        if len(passed := accepted(file, edits, is_layout)) == len(edits) > 0 and not best:
            return passed
        best = max(best, passed, key=lambda own: sum(len(edit.lines) for edit in own))
    return best


def _options(file: FileChange) -> Iterator[list[Edit]]:
    """The boldest first. Without evidence of a formatter, only whole hunks are taken."""
    old, new = file.versions
    if not (versions := parsed_versions(file)):
        yield edits_to(file, _with_new_spacing(old, new, is_prose(file.path)))
    elif (layout := Layout(file, *versions)).evidence:
        for with_changed in [True, False] if layout.evidence >= _ENOUGH_EVIDENCE else [False]:
            yield edits_to(file, split_lines(layout.text(with_changed)))
        return
    yield [
        edit
        for edit in edits_of(file.hunks, new)
        if essence(b"".join(old[row] for row in edit.rows)) == essence(b"".join(edit.lines))
    ]


def _with_new_spacing(old: list[bytes], new: list[bytes], is_text: bool) -> list[bytes]:
    """Line ends for every line and, in prose, each paragraph that has the same words."""
    ending = b"\r\n" if new[0].endswith(b"\r\n") else b"\n"
    if not old[0].endswith(ending) or (ending == b"\n" and old[0].endswith(b"\r\n")):
        old = [re.sub(rb"\r?\n", ending, line) for line in old]
    if not is_text:
        return old
    result, hunks = list(old), hunks_between([n.rstrip() for n in old], [n.rstrip() for n in new])
    for a, b in kept_apart_from(
        [[n for h in hunks for n in h[side]] for side in (OLD, NEW)], (len(old), len(new))
    ):
        result[a] = new[b]
    for rows, lines in reversed(edits_of(hunks, new)):
        if b" ".join(old[rows.start : rows.stop]).split() == b" ".join(lines).split():
            result[rows.start : rows.stop] = lines
    return ended_lines(result, new[:1])


def is_layout(file: FileChange) -> bool:
    if dialect_of(file.path):
        texts = (extension(file.path).encode(errors="replace"), *map(b"".join, file.versions))
        if (key := b"".join(sha256(text).digest() for text in texts)) not in _passed:
            remarks = (versions := parsed_versions(file)) and compared(*versions)
            _passed.update([key] if remarks and remarks.are_same else ())
        return key in _passed
    if is_prose(file.path):
        return paragraphs(file.path, file.versions[OLD]) == paragraphs(
            file.path, file.versions[NEW]
        )
    old, new = (b"".join(lines).replace(b"\r\n", b"\n") for lines in file.versions)
    is_data = role_of(file.path) is Role.TEST or re.search(_MINDS_LINE_ENDS, "/" + file.path)
    return old == new and not is_data and not old.startswith(b"#!")


def check(change: Change, _: Mentions) -> str | None:
    if not all(edits_in_place(file) and is_layout(file) for file in change.files):
        return None
    versions = [map(b"".join, file.versions) for file in change.files]
    if all(old.replace(b"\r\n", b"\n") == new.replace(b"\r\n", b"\n") for old, new in versions):
        return f"Convert the line ends of {place_of_files(change)}"
    return f"Reformat {place_of_files(change)}"
