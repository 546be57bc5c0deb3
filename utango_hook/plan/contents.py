"""What each file holds after each commit, derived from the lines taken so far."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from utango_hook.change.diff import NEW, OLD, Change, FileChange, Line
from utango_hook.change.pairing import places
from utango_hook.change.paths import folder
from utango_hook.errors import UntangleError
from utango_hook.git.objects import Entry
from utango_hook.plan.groups import positions


class Step(NamedTuple):
    """One commit's effect on one file. With `content`, the entry's object id is yet to be made."""

    group: int
    file: int
    entry: Entry | None
    content: bytes | None = None


def content_with(file: FileChange, taken: Callable[[int, int], bool]) -> bytes:
    """The file with those (side, number) lines removed or added, and the rest as they were."""
    old, new = file.versions
    lines: list[bytes] = []
    position = 0
    for hunk in file.hunks:
        lines += old[position : hunk.removed.start - 1]
        position = hunk.removed.stop - 1
        states = {taken(side, number) for side in (OLD, NEW) for number in hunk[side]}
        if len(states) == 1:
            side = NEW if True in states else OLD
            lines += file.versions[side][hunk[side].start - 1 : hunk[side].stop - 1]
            continue
        for removed, added in places(file, hunk):
            if removed and not taken(OLD, removed):
                lines.append(old[removed - 1])
            if added and taken(NEW, added):
                lines.append(new[added - 1])
    lines += old[position:]
    return joined_lines(lines, old[:1] + new[:1])


def joined_lines(lines: list[bytes], models: list[bytes]) -> bytes:
    """A last line without an ending gets one like the `models`' when another line follows it."""
    ending = b"\r\n" if any(line.endswith(b"\r\n") for line in models) else b"\n"
    ended = (line if line.endswith(b"\n") else line + ending for line in lines[:-1])
    return b"".join([*ended, *lines[-1:]])


def steps(change: Change, parts: Sequence[Iterable[Line]]) -> Iterator[Step]:
    """Creation, rename and mode go with a file's first group, and deletion with its last."""
    group_of = positions(parts)
    groups = defaultdict(set)
    for line, group in group_of.items():
        groups[line.file].add(group)
    for index, file in enumerate(change.files):
        *earlier, last = sorted(groups[index])
        for group in earlier:
            content = content_with(
                file,
                lambda side, number: group_of[Line(index, side, number)] <= group,  # noqa: B023
            )
            yield Step(group, index, file.new or file.old, content)
        yield Step(last, index, file.new)


def collisions(change: Change) -> Iterator[tuple[int, int]]:
    """Pairs of files (leaving, arriving) where one's path is a folder of the other's."""
    moving = [(i, f) for i, f in enumerate(change.files) if not f.new or f.old_path != f.path]
    leaving = {file.old.path: index for index, file in moving if file.old}
    arriving = {file.new.path: index for index, file in moving if file.new}
    for path, index in arriving.items():
        yield from ((leaving[folder], index) for folder in _folders(path) if folder in leaving)
    for path, index in leaving.items():
        yield from ((index, arriving[folder]) for folder in _folders(path) if folder in arriving)


def check_collisions(change: Change, parts: Sequence[Iterable[Line]]) -> None:
    """The index would silently drop one of two paths that cannot exist together."""
    groups = defaultdict(list)
    for line, group in positions(parts).items():
        groups[line.file].append(group)
    for leaving, arriving in collisions(change):
        gone = (min if change.files[leaving].new else max)(groups[leaving])
        if gone > min(groups[arriving]):
            raise UntangleError(
                f"{change.files[leaving].old_path} and {change.files[arriving].path} cannot exist "
                "together, as one is a folder of the other; put them in one group"
            )


def _folders(path: str) -> Iterator[str]:
    while path := folder(path):
        yield path
