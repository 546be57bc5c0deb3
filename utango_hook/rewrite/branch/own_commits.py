"""The commits that a branch has added to the main one."""

from collections.abc import Collection, Sequence
from itertools import dropwhile, takewhile

from utango_hook.errors import UntangleError
from utango_hook.git.commits import Commit, read_commits
from utango_hook.git.head import current_branch
from utango_hook.git.ranges import main_names, range_between, remote_mainline
from utango_hook.git.refs import short_name
from utango_hook.git.repo import Repo

MAX_COMMITS = 500
_RECENT = 20


def own_commits(repo: Repo, base: str | None) -> list[Commit]:
    """Oldest first."""
    if not repo.resolve("HEAD"):
        raise UntangleError("there is no commit to absorb anything into yet; commit first")
    commits = range_between(repo, [base] if base else _bases(repo), "HEAD").commits
    if merges := [own for own in commits if len(own.parents) > 1]:
        merge = merges[-1].oid[:10]
        raise UntangleError(
            f"the branch has the merge {merge}, which a rebase would undo; add --base {merge} to "
            "use only the commits after it"
        )
    if len(commits) > MAX_COMMITS:
        raise UntangleError(
            f"the branch has over {MAX_COMMITS} commits; name a later one with --base"
        )
    return commits


def _bases(repo: Repo) -> list[str]:
    own = short_name(current_branch(repo))
    upstream = repo.ask("rev-parse", "--abbrev-ref", "@{upstream}")
    local = [
        name for name in main_names(repo) if name != own and repo.resolve(f"refs/heads/{name}")
    ]
    is_another = upstream and upstream.partition("/")[2] != own
    found = [*filter(None, [remote_mainline(repo), upstream if is_another else None]), *local]
    if not found and not upstream:
        raise UntangleError(
            "there is no main branch or upstream to tell where this branch begins; name the "
            "commit before it with --base"
        )
    return found or [str(upstream)]


def unpublished(repo: Repo, commits: Sequence[Commit]) -> set[str]:
    since = [f"^{commits[0].parent}"] if commits and commits[0].parent else []
    return set(repo.text("rev-list", "HEAD", *since, "--not", "--remotes", "--").split())


def recent_commits(repo: Repo) -> list[Commit]:
    """The newest that are safe to mend: the branch's own, unpublished and after any merge."""
    try:
        commits = own_commits(repo, None)
    except UntangleError:
        commits = (
            read_commits(repo, f"-{_RECENT}", "--first-parent", "HEAD")
            if repo.resolve("HEAD")
            else []
        )
    safe = unpublished(repo, commits) if commits else set()
    return list(takewhile(lambda c: len(c.parents) < 2 and c.oid in safe, reversed(commits)))[::-1]


def commits_back_to(repo: Repo, targets: Collection[str]) -> list[Commit]:
    """From the oldest of them to HEAD."""
    commits = read_commits(repo, f"-{MAX_COMMITS}", "--first-parent", "HEAD")
    commits = list(takewhile(lambda own: len(own.parents) < 2, reversed(commits)))[::-1]
    return list(dropwhile(lambda own: own.oid not in targets, commits)) or commits[-1:]
