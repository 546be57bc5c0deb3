"""The step that only changes comments and doc strings."""

from collections.abc import Collection, Iterator
from difflib import SequenceMatcher

from tree_sitter import Node

from utango_hook.change.diff import NEW, OLD, Change, FileChange
from utango_hook.change.roles import Role, role_of
from utango_hook.change.words import is_distinctive, names_on
from utango_hook.git.objects import Hunk
from utango_hook.graph.nodes import Kind
from utango_hook.mechanical.comparison import compared
from utango_hook.mechanical.edits import accepted, edits_of, interim
from utango_hook.mechanical.kinds import Interims, Mentions, edits_in_place, place_of_files
from utango_hook.mechanical.parsed import Parsed, is_comment, parsed_versions, rows_of
from utango_hook.mechanical.remarks import is_doc_string, remark_at, remark_start


def candidates(change: Change, files: Collection[int], _: Mentions) -> Iterator[Interims]:
    found = {n: _comment_hunks(change.files[n]) for n in files}
    code = [
        (file, hunk)
        for index, file in enumerate(change.files)
        if role_of(file.path) in (Role.SOURCE, Role.TEST, Role.BUILD)
        for hunk in set(file.hunks).difference(found.get(index, ()))
    ]
    gone, come = (set[bytes]().union(*(_words(*own, side) for own in code)) for side in (OLD, NEW))
    topics = {word for word in gone ^ come if is_distinctive(word) or word.isdigit()}
    interims: Interims = {}
    for index, hunks in found.items():
        file = change.files[index]
        others = set(file.hunks).difference(hunks)
        apart = [hunk for hunk in hunks if not _describes(file, hunk, others, topics)]
        if edits := accepted(file, edits_of(apart, file.versions[NEW]), _keeps_code):
            interims[index] = interim(file, edits)
    yield interims


def _words(file: FileChange, hunk: Hunk, side: int) -> list[bytes]:
    return names_on([file.versions[side][number - 1] for number in hunk[side]])


def _comment_hunks(file: FileChange) -> list[Hunk]:
    if not (file.old and file.new) or not (versions := parsed_versions(file)):
        return []

    def code(side: int, hunk: Hunk) -> list[bytes]:
        lines = (
            file.versions[side][n - 1][: remark_start(versions[side], n - 1)].rstrip()
            for n in hunk[side]
        )
        return [line for line in lines if line]

    return [
        h
        for h in file.hunks
        if any(_words(file, h, s) for s in (OLD, NEW)) and code(OLD, h) == code(NEW, h)
    ]


def _describes(file: FileChange, hunk: Hunk, others: set[Hunk], topics: set[bytes]) -> bool:
    """Whether the edit goes with the code that changes. A respelt word never does."""
    old, new = (_words(file, hunk, side) for side in (OLD, NEW))
    gone, come = (b" ".join(w for w in a if w not in b) for a, b in ((old, new), (new, old)))
    if topics.intersection(set(old) ^ set(new)):
        return True
    if (
        len(old) + len(new) < 400
        and SequenceMatcher(None, gone.lower(), come.lower()).ratio() > 0.75
    ):
        return False
    side = NEW if hunk.added else OLD
    versions = parsed_versions(file)
    assert versions
    remark = next(
        filter(None, (remark_at(versions[side], n - 1) for n in reversed(hunk[side]))), None
    )
    if not remark:
        return False
    subject: Node | None = remark
    while subject and (is_comment(subject) or subject.type == "attribute_item"):
        subject = subject.next_named_sibling
    if is_doc_string(versions[side], remark):
        subject = remark.parent and remark.parent.parent
    rows = range(remark.start_point[0] - 1, rows_of(subject or remark).stop)
    if subject and versions[side].kind(subject) is Kind.TYPE:
        rows = range(rows.start, subject.start_point[0] + 1)
    return any(
        own[side].start - 1 < rows.stop and max(own[side].stop - 1, own[side].start) > rows.start
        for own in others
    )


def _without_doc_strings(parsed: Parsed, _: Node, parts: list[Node]) -> list[Node]:
    return parts[1:] if parts and is_doc_string(parsed, parts[0]) else parts


def _keeps_code(file: FileChange) -> bool:
    return bool((versions := parsed_versions(file)) and compared(*versions, _without_doc_strings))


def check(change: Change, _: Mentions) -> str | None:
    if not all(edits_in_place(file) and _keeps_code(file) for file in change.files):
        return None
    sides = {line.side for line in change.lines() if change.has_word(line)}
    verb = "Reword" if len(sides) != 1 else "Add" if NEW in sides else "Remove"
    return f"{verb} comments in {place_of_files(change)}"
