"""What the forecast knows of a definition beside its text."""

from collections.abc import Iterable
from itertools import repeat
from math import exp, log, log1p
from typing import TYPE_CHECKING, NamedTuple

from utango_hook.change import paths
from utango_hook.change.roles import Role, role_of
from utango_hook.forecast.tracking import Revision, follow

if TYPE_CHECKING:  # A forecast from the cache loads no parser.
    from utango_hook.forecast.definitions import Definition

DAY = 24 * 3600
YEAR = 365 * DAY
# The columns that the thesis's conventional model and the past-changes baseline read.
SIZE, CONVENTIONAL, OWN_PAST = slice(1), slice(3), slice(3, 8)
LOCAL, PACE = slice(-2), slice(-2, None)  # The last two are the whole repository's.
FEATURES = 24
_SHORTEST_PAST = 120 * DAY
_WINDOWS = (30 * DAY, 120 * DAY, YEAR, 2 * YEAR)

Churn = list[tuple[int, float]]  # Each commit's time, and its edits per source file.


class Past(NamedTuple):
    churn: Churn
    growth: Churn  # In new files.
    folders: dict[str, Churn]
    files: dict[str, list[Revision]]

    def of(self, wanted: list[str]) -> Past:
        folders = {folder: self.folders.get(folder, []) for folder in map(paths.folder, wanted)}
        return self._replace(folders=folders, files={p: self.files.get(p, []) for p in wanted})


def features_of(
    path: str, definitions: list[Definition], past: Past, now: int
) -> list[list[float]]:
    """The first is the logarithm of the token count, which is the exposure."""
    revisions, nearby = past.files.get(path, []), past.folders.get(paths.folder(path), [])
    # A young or busy repository's history was read less far back; its counts are scaled up.
    covered = max(now - min((time for time, _ in past.churn), default=now), _SHORTEST_PAST)

    def within(window: int, events: Iterable[tuple[int, float]]) -> float:
        return sum(size for time, size in events if now - time <= window) * max(window / covered, 1)

    def pace(churn: Churn, memory: int, floor: float = 0.05) -> float:
        """Edits a year, in which older ones count for less."""
        faded = sum(size * exp(min(time - now, 0) / memory) for time, size in churn)
        return log(floor + faded * YEAR / memory / (1 - exp(-covered / memory))) / 2

    def activity(times: list[int]) -> list[float]:
        counts = [log1p(within(window, zip(times, repeat(1)))) for window in _WINDOWS]
        return [*counts, log1p(max(now - max(times, default=now - 3 * YEAR), 0) / DAY) / 4]

    trails = [follow(found.first, found.last, revisions) for found in definitions]
    neighbours = within(YEAR, ((time, 1) for trail in trails for time in trail.times))
    shared = [
        *activity([revision.time for revision in revisions]),
        float(role_of(path) is Role.TEST),
        log1p(len(definitions)) / 2,
        log(0.1 + neighbours / max(len(trails), 1)) / 2,
        float(any(revision.is_last for revision in revisions)),
        pace(nearby, YEAR // 2),
        pace(nearby, 2 * YEAR),
        pace(past.churn, 2 * YEAR),
        pace(past.growth, 2 * YEAR, floor=0.02),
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
