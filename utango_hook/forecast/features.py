"""What the forecast knows of a definition beside its text."""

from collections.abc import Iterable
from itertools import repeat
from math import log, log1p
from typing import TYPE_CHECKING, NamedTuple

from utango_hook import paths
from utango_hook.forecast.tracking import Revision, follow

if TYPE_CHECKING:  # A forecast from the cache loads no parser.
    from utango_hook.forecast.definitions import Definition

DAY = 24 * 3600
YEAR = 365 * DAY
# The columns that the thesis's conventional model and the past-changes baseline read.
SIZE, CONVENTIONAL, OWN_PAST, EVERYTHING = slice(1), slice(3), slice(3, 8), slice(None)
FEATURES = 22
_SHORTEST_PAST = 120 * DAY
_WINDOWS = (30 * DAY, 120 * DAY, YEAR, 2 * YEAR)


class Past(NamedTuple):
    """`churn` has each commit's time and the share of the source files that it edited."""

    churn: list[tuple[int, float]]
    files: dict[str, list[Revision]]


def features_of(
    path: str, definitions: "list[Definition]", past: Past, now: int
) -> list[list[float]]:
    """The first is the logarithm of the token count, which is the exposure."""
    revisions = past.files.get(path, [])
    # A young or busy repository's history was read less far back; its counts are scaled up.
    covered = max(now - min((time for time, _ in past.churn), default=now), _SHORTEST_PAST)

    def within(window: int, events: Iterable[tuple[int, float]]) -> float:
        return sum(size for time, size in events if now - time <= window) * max(window / covered, 1)

    def activity(times: list[int]) -> list[float]:
        counts = [log1p(within(window, zip(times, repeat(1)))) for window in _WINDOWS]
        return [*counts, log1p(max(now - max(times, default=now - 3 * YEAR), 0) / DAY) / 4]

    trails = [follow(found.first, found.last, revisions) for found in definitions]
    neighbours = within(YEAR, ((time, 1) for trail in trails for time in trail.times))
    shared = [
        *activity([revision.time for revision in revisions]),
        *(log(0.05 + within(window, past.churn) * YEAR / window) / 2 for window in _WINDOWS[1:3]),
        float(paths.role(path) is paths.Role.TEST),
        log1p(len(definitions)) / 2,
        log(0.1 + neighbours / max(len(trails), 1)) / 2,
        float(any(revision.is_last for revision in revisions)),
    ]
    return [
        [
            log(found.tokens),
            log1p(found.branches),
            log1p(found.loops),
            *activity(trail.times),
            float(found.is_class),
            float(trail.ends),
            log(1 + found.last - found.first) / 2,
            *shared,
        ]
        for found, trail in zip(definitions, trails, strict=True)
    ]
