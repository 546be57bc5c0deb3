"""Judging a range, commit by commit or as a whole."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from utango_hook.change import NEW, OLD, Change
from utango_hook.check.ranges import Range
from utango_hook.errors import UntangleError
from utango_hook.git.changes import read_between
from utango_hook.git.commits import Commit
from utango_hook.git.proposal import analyse, proposer_for
from utango_hook.git.repo import Repo
from utango_hook.git.settings import Settings
from utango_hook.parallel import in_parallel
from utango_hook.plan.groups import Group

_COMMITS_PER_WORKER = 6
_EXEMPT_SUBJECTS = {"fixup": ("fixup!", "squash!", "amend!"), "revert": ('Revert "', 'Reapply "')}


class Spot(NamedTuple):
    """Lines of the range's last commit, which is the version that reviewers see."""

    path: str
    first: int
    last: int


class Concern(NamedTuple):
    message: str
    reasons: tuple[str, ...]
    files: list[str]
    spot: Spot


class Verdict(NamedTuple):
    """`target` is what `--commit` takes. Only a tangled verdict has concerns."""

    target: str
    subject: str
    skipped: str | None = None
    probability: float = 0.0
    concerns: tuple[Concern, ...] = ()

    @property
    def name(self) -> str:
        return "..".join(oid[:10] for oid in self.target.split(".."))


class _Job(NamedTuple):
    verdict: Verdict
    base: str | None
    tip: str


def judge_range(repo: Repo, found: Range, settings: Settings, squash: bool) -> Iterator[Verdict]:
    jobs = [_Job(Verdict(c.oid, c.subject, _exemption(c)), c.parent, c.oid) for c in found.commits]
    if squash and len(jobs) > 1:
        accepted = "accepted" if any(map(_is_accepted, found.commits)) else None
        whole = Verdict(f"{found.base}..{found.tip}", f"{len(jobs)} commits, squashed", accepted)
        jobs = [_Job(whole, found.base, found.tip)]
    judge = partial(_judge, repo, settings, found.tip)
    return in_parallel(judge, jobs, "Checking commits", _COMMITS_PER_WORKER)


def _exemption(commit: Commit) -> str | None:
    if len(commit.parents) != 1:
        return "merge" if commit.parents else "first commit"
    if _is_accepted(commit):
        return "accepted"
    return next(
        (why for why, starts in _EXEMPT_SUBJECTS.items() if commit.subject.startswith(starts)), None
    )


def _is_accepted(commit: Commit) -> bool:
    return any("".join(line.lower().split()) == "untangle:skip" for line in commit.trailers)


def _judge(repo: Repo, settings: Settings, last: str, job: _Job) -> Verdict:
    verdict, base, tip = job
    if verdict.skipped:
        return verdict
    try:
        change = read_between(repo, base, tip)
    except UntangleError as error:
        raise UntangleError(f"{verdict.name}: {error}") from None
    analysis = analyse(repo, base, change, settings)
    verdict = verdict._replace(probability=analysis.probability)
    if not analysis.is_alarming(settings.sensitivity):
        return verdict
    plan = proposer_for(repo, base, analysis, settings).plan()
    if not plan.tangled:
        return verdict
    spots = [_spot(change, group) for group in plan.groups]
    later = read_between(repo, tip, last, [spot.path for spot in spots])
    concerns = (
        Concern(group.subject, group.reasons, group.paths(change), _followed(spot, later))
        for group, spot in zip(plan.groups, spots, strict=True)
    )
    return verdict._replace(concerns=tuple(concerns))


def _spot(change: Change, group: Group) -> Spot:
    """The group's first run of added lines or, without any, the place of its first removal."""
    line = min(group.lines, key=lambda n: (n.side != NEW, not change.has_word(n), n))
    file = change.files[line.file]
    if line.side != NEW:
        number = file.follow(line.number)[0] if line.side == OLD else 1
        number = max(min(number, len(file.versions[NEW])), 1)
        return Spot(file.path, number, number)
    last = line.number
    while line._replace(number=last + 1) in group.lines:
        last += 1
    return Spot(file.path, line.number, last)


def _followed(spot: Spot, later: Change) -> Spot:
    for file in later.files:
        if file.old_path == spot.path and file.hunks:
            first, last = (
                max(min(file.follow(n)[0], len(file.versions[NEW])), 1) for n in spot[1:]
            )
            return Spot(file.path, first, max(first, last))
    return spot
