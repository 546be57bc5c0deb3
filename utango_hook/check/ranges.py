"""Which commits a pull request or a push holds, and the main branch does not."""

import json
from pathlib import Path

from utango_hook.errors import UntangleError
from utango_hook.git.head import current_branch
from utango_hook.git.ranges import (
    FETCH,
    Range,
    main_names,
    newest_commits,
    range_between,
    remote_mainline,
    resolve_commit,
)
from utango_hook.git.refs import short_name
from utango_hook.git.repo import Repo

_MOST_OF_A_FIRST_PUSH = 250


def detect_range(repo: Repo) -> Range:
    variables = repo.environment
    if start := variables.get("PRE_COMMIT_FROM_REF"):
        tip, mainline = variables.get("PRE_COMMIT_TO_REF") or "HEAD", remote_mainline(repo)
        # Commits that were named by hand may well lie on the main branch.
        is_named = "PRE_COMMIT_REMOTE_NAME" not in variables
        if not mainline or (is_named and repo.is_ancestor(resolve_commit(repo, tip), mainline)):
            return range_between(repo, [start], tip)
        return range_between(repo, [start, mainline], tip)
    if first_pushed := variables.get("PRE_COMMIT_LOCAL_BRANCH"):
        return newest_commits(repo, first_pushed, _MOST_OF_A_FIRST_PUSH)
    if variables.get("GITHUB_ACTIONS") and (event := variables.get("GITHUB_EVENT_PATH")):
        return _on_github(repo, Path(event))
    return _on_gitlab(repo) if variables.get("GITLAB_CI") else _of_checkout(repo)


def _of_checkout(repo: Repo) -> Range:
    own = short_name(current_branch(repo))
    upstream = repo.ask("rev-parse", "--abbrev-ref", "@{upstream}") or ""
    has_own_upstream = upstream.partition("/")[2] == own
    local = [name for name in main_names(repo) if repo.resolve(f"refs/heads/{name}")]
    others = [
        name for name in (*[upstream] * (not has_own_upstream), *local) if name not in ("", own)
    ]
    start = remote_mainline(repo) or next(iter(others), upstream)
    branches = repo.text(
        "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"
    ).split()
    if not start and (own in local or len(branches) == 1):
        return newest_commits(repo, "HEAD", _MOST_OF_A_FIRST_PUSH)
    if not start:
        raise UntangleError(
            "there is no main branch or upstream to compare with; give a range, as A..B"
        )
    found = range_between(repo, [start], "HEAD")
    is_single_branch = not any("*" in value for _, value in repo.config(r"^remote\..*\.fetch$"))
    if not found.commits and start == upstream and (is_single_branch or own not in local):
        raise UntangleError(
            f"this clone can only compare {own} with itself; give a range, as A..B, or fetch the "
            f"main branch and {FETCH}"
        )
    return found


def _on_github(repo: Repo, file: Path) -> Range:
    """HEAD is a test merge there, so both ends come from the event."""
    try:
        event = json.loads(file.read_bytes())
        default = event.get("repository", {}).get("default_branch")
        if pull := event.get("pull_request"):
            # `base.sha` can be far behind the base branch. The test merge's first parent is not.
            base, tip = pull["base"], pull["head"]["sha"]
            newer = [f"origin/{name}" for name in (base.get("ref"), default) if name]
            newer += ["HEAD^1"] if repo.resolve("HEAD^2") == tip else []
            return _without(repo, base["sha"], tip, [n for n in newer if repo.resolve(n)])
        if queue := event.get("merge_group"):
            return range_between(repo, [queue["base_sha"]], queue["head_sha"])
        return _pushed(repo, event["before"], event["after"], event.get("ref"), default)
    except ValueError, KeyError, TypeError, AttributeError:
        raise UntangleError(
            f"{file} is not a pull request or a push; give a range, as A..B"
        ) from None


def _on_gitlab(repo: Repo) -> Range:
    get = repo.environment.get
    tip = get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or get("CI_COMMIT_SHA") or "HEAD"
    default = get("CI_DEFAULT_BRANCH", "HEAD")
    if not (base := get("CI_MERGE_REQUEST_DIFF_BASE_SHA")):
        return _pushed(repo, get("CI_COMMIT_BEFORE_SHA", ""), tip, get("CI_COMMIT_BRANCH"), default)
    branches = (get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", default), default)
    newer = [*(f"origin/{name}" for name in branches), get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")]
    known = [name for name in newer if name and repo.resolve(name + "^{commit}")]
    return range_between(repo, [base, *known], tip)


def _pushed(repo: Repo, before: str, after: str, branch: str | None, default: str) -> Range:
    """A new branch has no `before`, and that of a force-pushed one may be gone."""
    mainline = f"origin/{default}"
    has_mainline, is_new = repo.resolve(mainline), not before.strip("0")
    if short_name(branch) == default if branch else has_mainline == after:
        first_push = newest_commits(repo, after, _MOST_OF_A_FIRST_PUSH) if is_new else None
        return first_push or range_between(repo, [before], after)
    if is_new or (has_mainline and not repo.resolve(before + "^{commit}")):
        return range_between(repo, [mainline], after)
    return _without(repo, before, after, [mainline] if has_mainline else [])


def _without(repo: Repo, start: str, tip: str, mainlines: list[str]) -> Range:
    found = range_between(repo, [start, *mainlines], tip)
    if not mainlines and any(len(commit.parents) > 1 for commit in found.commits):
        raise UntangleError(
            f"this branch has merges, and the clone lacks the main branch to tell whose commits "
            f"they bring; {FETCH}"
        )
    return found
