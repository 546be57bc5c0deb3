"""Definitions at a snapshot, with how often they changed in the year after it."""

import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from utango_hook.change.diff import split_lines
from utango_hook.change.roles import Role, role_of
from utango_hook.errors import UntangleError
from utango_hook.forecast.definitions import Definition, definitions_in
from utango_hook.forecast.features import DAY, YEAR, features_of
from utango_hook.forecast.history import Step, mainline, read_past, revisions, with_files
from utango_hook.forecast.outlook import source_files
from utango_hook.forecast.tracking import follow
from utango_hook.git.diffs import MAX_FILE_BYTES
from utango_hook.git.repo import GitError, Repo
from utango_hook.training.cases import CorpusRepo

# Every training label is complete by this day, and every other snapshot is taken on it or later.
_DIVIDE = "2023-07-01"
_TRAINING_SNAPSHOTS = 9  # A year apart.
_PER_FILE = 12


class Sample(NamedTuple):
    repo: str
    split: str
    path: str
    definition: Definition
    features: list[float]
    changes: int
    snapshot: str


def mine_samples(source: CorpusRepo, clone: Path, most: int, seed: int) -> list[Sample]:
    repo = Repo.find(str(clone))
    steps = mainline(repo, source.head)
    draw = random.Random(f"{seed} {source.repo}")
    times = _snapshot_times(source, steps[0].time) if steps else []
    samples: list[Sample] = []
    for now in times:
        try:
            samples += _at(repo, source, steps, now, most // len(times), draw)
        except GitError:
            continue  # A blob that the clone lacks would make the labels too low.
    return samples


def read_samples(folder: Path) -> list[Sample]:
    files = sorted(folder.glob("*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    if not rows or not all(isinstance(row, list) for row in rows):
        raise UntangleError(f"no samples in {folder}; run `git untangle mine --forecast` first")
    return [Sample(*row)._replace(definition=Definition(*row[3])) for row in rows]


def _snapshot_times(source: CorpusRepo, newest: int) -> list[int]:
    def seconds(day: str) -> int:
        return int(datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp())

    if source.use in ("validation", "test"):
        return [t for t in (seconds(_DIVIDE), seconds(_DIVIDE) + YEAR) if t + YEAR <= newest]
    end = min(newest, seconds(_DIVIDE), seconds(source.train_before or _DIVIDE) - DAY)
    return [end - YEAR * (1 + number) for number in range(_TRAINING_SNAPSHOTS)]


def _at(
    repo: Repo, source: CorpusRepo, steps: list[Step], now: int, most: int, draw: random.Random
) -> Iterator[Sample]:
    start = next((n for n, step in enumerate(steps) if step.time <= now), None)
    if start is None:
        return
    snapshot = steps[start].commit
    end = next(n for n, step in enumerate(steps) if step.time <= now + YEAR)
    files = dict(_some_files(repo, snapshot, most, draw))
    past = read_past(repo, snapshot, now, files)
    future = revisions(repo, with_files(repo, steps[end:start][::-1]), files, backwards=False)
    split = source.use if source.use in ("validation", "test") else "train"
    for path, definitions in files.items():
        described = list(zip(definitions, features_of(path, definitions, past, now), strict=True))
        for found, features in draw.sample(described, min(len(described), _PER_FILE)):
            changes = len(follow(found.first, found.last, future.get(path, [])).times)
            yield Sample(source.repo, split, path, found, features, changes, snapshot)


def _some_files(
    repo: Repo, snapshot: str, most: int, draw: random.Random
) -> Iterator[tuple[str, list[Definition]]]:
    entries = source_files(repo, snapshot)
    draw.shuffle(entries)
    for entry in entries:
        if most > 0 and role_of(entry.path) is not Role.GENERATED:
            [content] = repo.objects([entry.oid])
            if len(content) <= MAX_FILE_BYTES and (
                found := definitions_in(entry.path, split_lines(content))
            ):
                most -= min(len(found), _PER_FILE)
                yield entry.path, found
