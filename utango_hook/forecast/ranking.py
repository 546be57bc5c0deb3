"""Forecasts, and which of them a change touches."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from utango_hook.change.diff import OLD, WHOLE, Change, Line

_CHANGE_PRONE = 2.0  # Expected changes in a year.

Touched = dict[str, list[int]]  # Sorted line numbers of each file's new version.


class Forecast(NamedTuple):
    path: str
    name: str
    kind: str
    first: int
    last: int
    tokens: int
    expected: float

    @property
    def is_prone(self) -> bool:
        return self.kind == "function" and self.expected >= _CHANGE_PRONE

    def is_in(self, touched: Touched) -> bool:
        numbers = touched.get(self.path, [])
        return bisect_left(numbers, self.first) < bisect_left(numbers, self.last + 1)


def touched_by(change: Change, lines: Iterable[Line]) -> Touched:
    numbers = defaultdict(set)
    for index, side, number in filter(change.has_word, lines):
        file = change.files[index]
        if file.new and side != WHOLE:
            numbers[file.path].add(file.follow(number)[0] if side == OLD else number)
    return {path: sorted(found) for path, found in numbers.items()}


def mark(forecasts: Iterable[Forecast], touched: Touched) -> str | None:
    """Names the most change-prone of the touched functions, if any is."""
    prone = (found for found in forecasts if found.is_prone and found.is_in(touched))
    worst = max(prone, key=lambda found: found.expected, default=None)
    return f"change-prone: {worst.name}, {worst.expected:.0f} changes a year" if worst else None


def marker(change: Change, forecasts: list[Forecast]) -> Callable[[frozenset[Line]], str | None]:
    """`mark` for any part of a change, looking only at the few lines that can earn one."""
    prone = [found for found in forecasts if found.is_prone]
    telling = {line for line in change.lines() if prone and mark(prone, touched_by(change, [line]))}
    return lambda lines: mark(prone, touched_by(change, telling & lines))
