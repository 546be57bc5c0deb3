"""Lifting the steps out of a change, one kind after another."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple

from utango_hook.change.diff import Change, FileChange
from utango_hook.change.layers import cut
from utango_hook.change.roles import classify
from utango_hook.mechanical.hints import HINTS
from utango_hook.mechanical.kinds import COMMENTS, FORMAT, IMPORTS, KINDS, Mentions
from utango_hook.mechanical.worth import Bar, size_of

MAX_FILE_BYTES = 1 << 20
MAX_TOTAL_BYTES = 16 << 20
_SMALL = 200  # Lines of a change that is searched whatever the hints say.
_FEW = 6


class Step(NamedTuple):
    kind: str
    change: Change
    subject: str


def lifted(
    change: Change,
    bars: Mapping[str, Bar],
    mentions: Mentions,
    ignored: Callable[[Change], Collection[int]],
) -> tuple[list[Step], Change]:
    """The steps that their bars admit, and the rest."""
    steps = []
    for kind in (kind for kind in KINDS if kind in bars):
        files = _eligible(change, ignored(change))
        if (least := bars[kind].least_beside(change)) or size_of(change) > _SMALL:
            if kind in (FORMAT, IMPORTS, COMMENTS):  # These need no other file.
                sizes = {index: HINTS[kind]([change.files[index]]) for index in files}
                files = [n for n in files if sizes[n] or change.files[n].size < _FEW]
                size = sum(sizes.values())
            else:
                size = HINTS[kind]([change.files[index] for index in files])
            if size < max(least, 1):
                continue
        rules = import_module(f"{__package__}.{kind}")
        with suppress(RecursionError):
            for interims in rules.candidates(change, files, mentions):
                first, rest = cut(change, interims)
                if (
                    first.files
                    and bars[kind].admits(first, rest)
                    and (subject := rules.check(first, mentions))
                ):
                    steps.append(Step(kind, first, subject))
                    change = rest
                    break
    return steps, change


def recognised(change: Change, mentions: Mentions) -> Step | None:
    """The step that a whole change is, if it is one."""
    if len(_eligible(change, ())) < len(change.files):
        return None
    size = size_of(change)
    for kind in (FORMAT, *(kind for kind in KINDS if kind != FORMAT)):
        with suppress(RecursionError):
            if _is_likely(kind, change.files, size) and (
                subject := import_module(f"{__package__}.{kind}").check(change, mentions)
            ):
                return Step(kind, change, subject)
    return None


def may_be_a_step(files: Sequence[FileChange], size: int) -> bool:
    """Whether `size` of those files' changed lines could be one, judging by their text."""
    return any(_is_likely(kind, files, size) for kind in KINDS)


def _is_likely(kind: str, files: Sequence[FileChange], size: int) -> bool:
    return 2 * HINTS[kind](files) >= size


def _eligible(change: Change, ignored: Collection[int]) -> list[int]:
    found, room = [], MAX_TOTAL_BYTES
    for index, (file, treatment) in enumerate(zip(change.files, classify(change, ignored))):
        size = file.text_bytes
        is_text = file.hunks or (file.old and file.new and file.old.oid == file.new.oid)
        if (
            is_text
            and treatment.is_read
            and not treatment.follows
            and size <= min(MAX_FILE_BYTES, room)
        ):
            found.append(index)
            room -= size
    return found
