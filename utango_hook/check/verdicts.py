"""Judging a range, commit by commit or as a whole."""

import re
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from utango_hook.change.diff import NEW, Change, FileChange, Line
from utango_hook.change.reading import read_between
from utango_hook.errors import UntangleError
from utango_hook.forecast.outlook import for_marks
from utango_hook.forecast.ranking import Touched, mark, touched_by
from utango_hook.git.commits import Commit
from utango_hook.git.diffs import pathspec
from utango_hook.git.ranges import Range
from utango_hook.git.refs import pushed_to
from utango_hook.git.repo import Repo
from utango_hook.parallel import in_parallel
from utango_hook.propose.verdict import verdict_on, warning_on
from utango_hook.settings import Settings

_COMMITS_PER_WORKER = 6
_FORECAST_FILES = 96
_NEARBY_SPOTS = 200
_IN_CI = ("GITHUB_ACTIONS", "GITLAB_CI")  # What runs there was pushed, whatever refs it has.
_EXEMPT = {"fixup": "(fixup|squash|amend)!", "revert": r"(?i)(\S+: )?(revert|reapply)\b"}


class Spot(NamedTuple):
    """Lines of the range's last commit, which is the version that reviewers see."""

    path: str
    first: int
    last: int

    def __str__(self) -> str:
        return f"{self.path}:{self.first}" + f"-{self.last}" * (self.last > self.first)


class Concern(NamedTuple):
    message: str
    reasons: tuple[str, ...]
    files: list[str]
    spot: Spot
    touched: Touched  # As `spot`, in the range's last commit.
    forecast: str | None = None
    kind: str | None = None


class Verdict(NamedTuple):
    """`target` is what `--commit` takes. Only a tangled verdict has concerns."""

    target: str
    subject: str
    skipped: str | None = None
    probability: float = 0.0
    concerns: tuple[Concern, ...] = ()
    is_pushed: bool = False
    remark: str = ""
    to_review: tuple[Spot, ...] = ()  # Where steps hide them, the lines that change behaviour.

    @property
    def name(self) -> str:
        return "..".join(oid[:10] for oid in self.target.split(".."))


class _Job(NamedTuple):
    verdict: Verdict
    base: str | None
    tip: str


def judge_range(
    repo: Repo, found: Range, settings: Settings, squash: bool, with_odds: bool
) -> list[Verdict]:
    jobs = [_Job(Verdict(c.oid, c.subject, _exemption(c)), c.parent, c.oid) for c in found.commits]
    if squash and len(jobs) > 1 and found.base:
        accepted = "accepted" if any(map(_is_accepted, found.commits)) else None
        whole = Verdict(f"{found.base}..{found.tip}", f"{len(jobs)} commits, squashed", accepted)
        jobs = [_Job(whole, found.base, found.tip)]
    judge = partial(_judge, repo, settings, with_odds, found.tip)
    verdicts = list(in_parallel(judge, jobs, "Checking commits", _COMMITS_PER_WORKER))
    parts = [concern.touched for verdict in verdicts for concern in verdict.concerns]
    forecasts = for_marks(repo, found.tip, parts, settings.model, _FORECAST_FILES)

    def marked(concern: Concern) -> Concern:
        return concern._replace(forecast=mark(forecasts, concern.touched))

    def finished(verdict: Verdict) -> Verdict:
        first = found.commits[0].oid if squash else verdict.target
        is_pushed = any(map(repo.environment.get, _IN_CI)) or bool(pushed_to(repo, first))
        return verdict._replace(concerns=tuple(map(marked, verdict.concerns)), is_pushed=is_pushed)

    return [finished(verdict) if verdict.concerns else verdict for verdict in verdicts]


def _exemption(commit: Commit) -> str | None:
    if len(commit.parents) != 1:
        return "merge" if commit.parents else "first commit"
    if _is_accepted(commit):
        return "accepted"
    return next((why for why, start in _EXEMPT.items() if re.match(start, commit.subject)), None)


def _is_accepted(commit: Commit) -> bool:
    return any("".join(line.lower().split()) == "untangle:skip" for line in commit.trailers)


def _judge(repo: Repo, settings: Settings, with_odds: bool, last: str, job: _Job) -> Verdict:
    verdict, base, tip = job
    if verdict.skipped:
        return verdict
    try:
        change = read_between(repo, base, tip)
    except UntangleError as error:
        raise UntangleError(
            f"{verdict.name}: {error}; or accept it with `Untangle: skip`"
        ) from None
    plan = (verdict_on if with_odds else warning_on)(repo, base, change, settings)
    verdict = verdict._replace(probability=plan.probability if plan else 0.0)
    if not plan or not plan.tangled:
        return verdict
    later = read_between(repo, tip, last, pathspec([file.path for file in change.files]))
    edited = {file.old_path: file for file in later.files if file.hunks}

    def followed(path: str, numbers: Iterable[int]) -> list[int]:
        return sorted(_line_in(edited[path], n) if path in edited else n for n in numbers)

    def moved_on(spot: Spot) -> Spot:
        return Spot(spot.path, *followed(spot.path, spot[1:]))

    concerns, to_review = [], []
    for group, flat in zip(plan.groups, plan.on(change).groups, strict=True):
        paths = group.paths(plan.change)
        spots = list(map(moved_on, _spots(change, flat.lines))) or [Spot(paths[0], 1, 1)]
        touched = {p: followed(p, lines) for p, lines in touched_by(change, flat.lines).items()}
        concerns.append(
            Concern(group.subject, group.reasons, paths, spots[0], touched, None, group.kind)
        )
        to_review += [] if group.kind or not any(own.kind for own in plan.groups) else spots
    return verdict._replace(
        concerns=tuple(concerns), remark=plan.remark, to_review=tuple(sorted(set(to_review)))
    )


def _spots(change: Change, lines: frozenset[Line]) -> list[Spot]:
    """Each run of added lines, and then the place of each removal that has none beside it."""
    spots: list[Spot] = []
    for line in (
        sorted(filter(change.has_word, lines), key=lambda n: (n.side != NEW, n))
        or sorted(lines)[:1]
    ):
        file = change.files[line.file]
        number = line.number if line.side == NEW else _line_in(file, line.number)
        if line.side == NEW and spots and spots[-1][::2] == (file.path, number - 1):
            spots[-1] = spots[-1]._replace(last=number)
        elif line.side == NEW or not any(
            s.path == file.path and s.first - 3 < number < s.last + 3
            for s in spots[-_NEARBY_SPOTS:]
        ):
            spots.append(Spot(file.path, number, number))
    return spots


def _line_in(file: FileChange, old_number: int) -> int:
    """The nearest line of the new version."""
    return max(min(file.follow(old_number)[0], len(file.versions[NEW])), 1)
