"""What the forecast knows of a definition beside its text."""

from math import log, log1p
from typing import NamedTuple

from utango_hook import paths
from utango_hook.forecast.definitions import Definition
from utango_hook.forecast.tracking import Revision, follow

DAY = 24 * 3600
YEAR = 365 * DAY
# The columns that the thesis's conventional model and the past-changes baseline read.
SIZE, CONVENTIONAL, OWN_PAST, EVERYTHING = slice(1), slice(3), slice(3, 8), slice(None)
FEATURES = 23
_WINDOWS = (30 * DAY, 120 * DAY, YEAR, 2 * YEAR)


class Past(NamedTuple):
    """The stretch of history that was read: its commits' times, and each file's revisions."""

    times: list[int]
    files: dict[str, list[Revision]]


def features_of(
    path: str, definitions: list[Definition], past: Past, now: int
) -> list[list[float]]:
    """The first is the logarithm of the token count, which is the exposure."""
    revisions = past.files.get(path, [])
    covered = log1p(max(now - min(past.times, default=now), 0) / DAY)

    def activity(times: list[int]) -> list[float]:
        counts = [log1p(sum(now - time <= window for time in times)) for window in _WINDOWS]
        return [*counts, log1p(max(now - max(times, default=now - 3 * YEAR), 0) / DAY) / 4]

    trails = [follow(found.first, found.last, revisions) for found in definitions]
    shared = [
        *activity([revision.time for revision in revisions]),
        *(count / 3 for count in activity(past.times)[:3]),
        covered / 4,
        float(paths.role(path) is paths.Role.TEST),
        log1p(len(definitions)) / 2,
        log1p(sum(len(trail.times) for trail in trails) / max(len(trails), 1)),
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
