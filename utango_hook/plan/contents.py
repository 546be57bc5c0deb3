"""What each file holds after each commit, derived from the lines taken so far."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from utango_hook.change.diff import Change, Line
from utango_hook.change.layers import chains, text_with
from utango_hook.change.paths import folder
from utango_hook.errors import UntangleError
from utango_hook.git.objects import Entry
from utango_hook.plan.groups import Plan, positions


class State(NamedTuple):
    """A file after one commit. With `content`, the entry's object id is yet to be made."""

    group: int
    file: int  # Where its first layer is listed.
    entry: Entry | None
    content: bytes | None = None


def states(change: Change, parts: Sequence[Iterable[Line]]) -> Iterator[State]:
    """Creation, rename and mode go with a file's first group, and deletion with its last."""
    shares: dict[int, dict[int, list[Line]]] = defaultdict(lambda: defaultdict(list))
    for group, lines in enumerate(parts):
        for line in lines:
            shares[line.file][group].append(line)
    for chain in chains(change):
        *earlier, last = sorted({group for index in chain for group in shares[index]})
        taken: set[Line] = set()
        for group in earlier:
            taken.update(line for index in chain for line in shares[index].get(group, ()))
            file = change.files[next(n for n in reversed(chain) if min(shares[n]) <= group)]
            is_replaced = not file.hunks and (file.new and file.new.oid) != (
                file.old and file.old.oid
            )
            has_lines = not is_replaced and any(change.files[index].hunks for index in chain)
            content = b"".join(text_with(change, chain, taken)) if has_lines else None
            yield State(group, chain[0], file.new or file.old, content)
        yield State(last, chain[0], change.files[chain[-1]].new)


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


def in_whole_lines(plan: Plan, whole: Change) -> Plan | None:
    """The same commits without interim versions, if whole lines can make them."""

    def contents(own: Plan) -> set[tuple[object, ...]]:
        found = states(own.change, [group.lines for group in own.in_effect_order()])
        return {
            (group, own.change.files[file].old, entry and entry[:2], content)
            for group, file, entry, content in found
        }

    flat = plan.on(whole)
    is_complete = all(group.lines for group in flat.groups)
    return flat if flat is plan or (is_complete and contents(flat) == contents(plan)) else None
