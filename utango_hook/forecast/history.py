"""How files changed along the first-parent line, following renames."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import sqrt
from typing import NamedTuple

from utango_hook.change.paths import folder
from utango_hook.forecast.features import YEAR, Past
from utango_hook.forecast.tracking import Revision
from utango_hook.git.diffs import hunks_of_commits, records_of_commits
from utango_hook.git.objects import Hunk, Pair
from utango_hook.git.repo import Repo
from utango_hook.graph.languages import is_source

_PAST_COMMITS, _PAST_SECONDS = 1000, 4 * YEAR


class Step(NamedTuple):
    time: int
    commit: str
    parent: str


def mainline(repo: Repo, *selection: str) -> list[Step]:
    """Newest first. A merge stands for all that it brought in."""
    listing = repo.text("rev-list", "--first-parent", "--parents", "--timestamp", *selection, "--")
    rows = map(str.split, listing.split("\n"))
    return [Step(int(row[0]), row[1], row[2]) for row in rows if len(row) > 2]


def read_past(repo: Repo, tip: str, now: int, paths: Iterable[str]) -> Past:
    steps = [s for s in mainline(repo, f"-{_PAST_COMMITS}", tip) if now - s.time <= _PAST_SECONDS]
    names = repo.text("ls-tree", "-r", "-z", "--name-only", tip).split("\0")
    sources = Counter(map(folder, filter(is_source, names)))
    commits, total = with_files(repo, steps), max(sources.total(), 1)
    past = Past([], [], defaultdict(list), revisions(repo, commits, paths, backwards=True))
    for step, files in commits:
        edited = Counter(folder(f.path) for f in files if f.old and is_source(f.path))
        size = edited.total()
        past.churn.append((step.time, size / total))
        past.growth.append((step.time, sum(not f.old and is_source(f.path) for f in files) / total))
        # A sweep over many files says little about any one folder.
        for name, count in edited.items():
            past.folders[name].append((step.time, count / sqrt(size) / max(sources[name], 1)))
    return past


def with_files(repo: Repo, steps: list[Step]) -> list[tuple[Step, list[Pair]]]:
    return list(zip(steps, records_of_commits(repo, [step[1:] for step in steps]), strict=True))


def revisions(
    repo: Repo, commits: list[tuple[Step, list[Pair]]], paths: Iterable[str], backwards: bool
) -> dict[str, list[Revision]]:
    """`paths` are those before the first commit, in the direction of the walk."""
    origins = {path: path for path in paths}
    found: list[tuple[str, Step, Pair, bool]] = []
    for step, files in commits:
        renamed = {}
        for file in files:
            near, far = (file.new, file.old) if backwards else (file.old, file.new)
            if near and (origin := origins.pop(near.path, None)):
                found.append((origin, step, file, far is None))
                renamed.update({far.path: origin} if far else {})
        origins.update(renamed)
    edits = [(step, file) for _, step, file, is_last in found if not is_last]
    names = {entry.path for _, file in edits for entry in file[:2] if entry}
    hunks = hunks_of_commits(repo, list({step[1:] for step, _ in edits}), names)
    result = defaultdict(list)
    for origin, step, file, is_last in found:
        own = hunks.get(file.blobs, ())
        own = tuple(Hunk(added, removed) for removed, added in own) if backwards else own
        result[origin].append(Revision(step.time, own, is_last))
    return result
