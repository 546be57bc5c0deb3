"""Putting groups in an order that works: definitions before uses, and valid syntax throughout."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, reduce
from itertools import accumulate, pairwise
from operator import or_
from typing import NamedTuple

from utango_hook.change.diff import Change, Line, file_lines, hunk_lines
from utango_hook.change.layers import chains
from utango_hook.graph.syntax_errors import syntax_errors
from utango_hook.plan.contents import states
from utango_hook.plan.groups import positions

Parts = list[frozenset[Line]]


class Need(NamedTuple):
    """`first` lands before `then` or with it, because of `name`."""

    first: Line
    then: Line
    name: str


def workable(change: Change, parts: Parts, needs: list[Need]) -> Parts:
    """Each round leaves fewer groups in some hunk or file, so this ends."""
    breaks = _syntax_check(change)
    while True:
        parts = ordered(parts, needs)
        broken = {file: group for group, file in _broken(change, parts, breaks)}
        if not broken:
            return parts
        group_of = positions(parts)
        for file, group in broken.items():
            _repair(change, file, group, group_of)
        parts = _regrouped(group_of)


def ordered(parts: Parts, needs: Iterable[Need]) -> Parts:
    """Groups that need each other are merged; otherwise the given order is kept where it can be."""
    group_of = positions(parts)
    before = [{index} for index in range(len(parts))]
    for need in needs:
        before[group_of[need.then]].add(group_of[need.first])
    for middle, earlier in enumerate(before):
        for required in before:
            if middle in required:
                required |= earlier
    result: Parts = []
    done: set[int] = set()
    for wanted in before:
        # A group's requirements have fewer requirements than it has, unless they need it too.
        for index in sorted(wanted, key=lambda index: (len(before[index]), index)):
            if cycle := before[index] - done:
                result.append(frozenset().union(*(parts[member] for member in cycle)))
                done |= cycle
    return result


def unmet(parts: Sequence[Iterable[Line]], needs: Iterable[Need]) -> list[Need]:
    group_of = positions(parts)
    return [need for need in needs if group_of[need.first] > group_of[need.then]]


def best_place(lines: frozenset[Line], parts: Parts, needs: Iterable[Need]) -> int:
    """The last place among the parts at which `lines` leave the fewest needs unmet."""
    group_of = positions(parts)
    gains = [0] * len(parts)  # Of coming after each part, and not before it.
    for first, then, _ in needs:
        if then in lines and first in group_of:
            gains[group_of[first]] += 1
        elif first in lines and then in group_of:
            gains[group_of[then]] -= 1
    return max((gain, at) for at, gain in enumerate(accumulate(gains, initial=0)))[1]


def broken_files(change: Change, parts: Parts) -> list[tuple[int, int]]:
    """The (group, file) pairs where a commit has a syntax error that neither version has."""
    return list(_broken(change, parts, _syntax_check(change)))


def _syntax_check(change: Change) -> Callable[[int, bytes], bool]:
    @cache
    def found_in(index: int, content: bytes) -> Counter[object]:
        old, new = change.files[index].versions
        return syntax_errors(change.files[index].path, content, b"".join(new + old))

    def breaks(index: int, content: bytes) -> bool:
        versions = (b"".join(lines) for lines in change.files[index].versions if lines)
        found = found_in(index, content)
        return bool(found and found - reduce(or_, (found_in(index, text) for text in versions)))

    return breaks


def _broken(
    change: Change, parts: Parts, breaks: Callable[[int, bytes], bool]
) -> Iterator[tuple[int, int]]:
    for group, file, _, content in states(change, parts):
        if content is not None and breaks(file, content):
            yield group, file


def _repair(change: Change, file: int, group: int, group_of: dict[Line, int]) -> None:
    """Rejoin the hunks that were cut at this commit or, failing that, its share of the file."""
    hunks = [hunk_lines(file, hunk) for hunk in change.files[file].hunks]
    spans = [(lines, {group_of[line] for line in lines}) for lines in hunks]
    pieces = [lines for lines, groups in spans if min(groups) <= group < max(groups)]
    if not pieces:
        following = min(other for _, groups in spans for other in groups if other > group)
        pieces = [[n for lines in hunks for n in lines if group_of[n] in (group, following)]]
    for lines in pieces:
        [(largest, _)] = Counter(group_of[line] for line in lines).most_common(1)
        group_of.update(dict.fromkeys(lines, largest))


def _regrouped(group_of: dict[Line, int]) -> Parts:
    members: dict[int, list[Line]] = {group: [] for group in sorted(set(group_of.values()))}
    for line, group in group_of.items():
        members[group].append(line)
    return [frozenset(lines) for lines in members.values()]


def dependencies(change: Change, parts: Parts, needs: Iterable[Need]) -> list[set[int]]:
    """For each part, the earlier ones without which it would not work, or not apply."""
    group_of, found = positions(parts), [set[int]() for _ in parts]
    together = [[need.first, need.then] for need in needs]
    for chain in chains(change):
        files = [(index, change.files[index]) for index in chain]
        if len(chain) > 1 or files[0][1].old_path != files[0][1].path or not files[0][1].new:
            together.append([line for own in files for line in file_lines(*own)])
        together += [hunk_lines(index, hunk) for index, file in files for hunk in file.hunks]
    for lines in together:
        for earlier, later in pairwise(sorted({group_of[line] for line in lines})):
            found[later].add(earlier)
    for own in found:
        own.update(*(found[earlier] for earlier in list(own)))
    return found
