"""Which commits a pull request holds."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.git.commits import Commit, read_commits
from utango_hook.git.repo import Repo
from utango_hook.git.target import require_parent, resolve_commit

_FETCH = "fetch the history first (`fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab)"
_MAINLINES = ("origin/HEAD", "origin/main", "origin/master", "@{upstream}", "main", "master")


class Range(NamedTuple):
    """`base` is the merge base."""

    base: str | None
    tip: str
    commits: list[Commit]


def find_range(repo: Repo, given: str | None) -> Range:
    start, dots, end = (given or _detected(repo)).replace("...", "..").partition("..")
    if not dots:
        [commit] = read_commits(repo, "-1", resolve_commit(repo, start))
        require_parent(repo, commit)
        return Range(commit.parent, commit.oid, [commit])
    ends = [repo.resolve(f"{name or 'HEAD'}^{{commit}}") for name in (start, end)]
    first, tip = ends
    if not first or not tip:
        missing = end if first else start
        raise UntangleError(
            f"`{missing}` is not a commit in this clone; check its name or {_FETCH}"
        )
    if not (base := repo.ask("merge-base", first, tip)):
        raise UntangleError(f"{start} and {end or 'HEAD'} have no merge base here; {_FETCH}")
    commits = read_commits(repo, tip, "^" + first)
    for commit in commits:
        require_parent(repo, commit)
    return Range(base, tip, commits)


def _detected(repo: Repo) -> str:
    variables = repo.environment
    if start := variables.get("PRE_COMMIT_FROM_REF"):
        return f"{start}..{variables.get('PRE_COMMIT_TO_REF', '')}"
    if variables.get("GITHUB_ACTIONS") and (event := variables.get("GITHUB_EVENT_PATH")):
        return _on_github(repo, Path(event))
    if variables.get("GITLAB_CI"):
        return _on_gitlab(repo, variables)
    for name in _MAINLINES:
        if repo.resolve(name):
            return f"{name}..HEAD"
    raise UntangleError(
        "there is no main branch or upstream to compare with; give a range, as A..B"
    )


def _on_github(repo: Repo, file: Path) -> str:
    """HEAD is a test merge there, so both ends come from the event."""
    try:
        event = json.loads(file.read_bytes())
        if pull := event.get("pull_request"):
            return f"{pull['base']['sha']}..{pull['head']['sha']}"
        if queue := event.get("merge_group"):
            return f"{queue['base_sha']}..{queue['head_sha']}"
        return _pushed(repo, event["before"], event["after"], event["repository"]["default_branch"])
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UntangleError(
            f"{file} is not a pull request or a push; give a range, as A..B"
        ) from None


def _on_gitlab(repo: Repo, variables: Mapping[str, str]) -> str:
    tip = variables.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or variables.get("CI_COMMIT_SHA", "")
    if base := variables.get("CI_MERGE_REQUEST_DIFF_BASE_SHA"):
        return f"{base}..{tip}"
    default = variables.get("CI_DEFAULT_BRANCH", "HEAD")
    return _pushed(repo, variables.get("CI_COMMIT_BEFORE_SHA", ""), tip, default)


def _pushed(repo: Repo, before: str, after: str, default_branch: str) -> str:
    """A new or force-pushed branch has no `before`, and is compared with the default branch."""
    mainline = f"origin/{default_branch}"
    if not before.strip("0"):
        return f"{mainline}..{after}"
    is_gone = not repo.resolve(before + "^{commit}") and repo.resolve(mainline) not in (None, after)
    return f"{mainline if is_gone else before}..{after}"
