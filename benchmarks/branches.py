"""How often `--commit A..B` leaves alone the pull requests that landed as they were."""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from utango_hook.errors import UntangleError
from utango_hook.git.commits import Commit, read_commits
from utango_hook.git.repo import Repo
from utango_hook.git.scratch import throwaway_objects
from utango_hook.parallel import in_parallel
from utango_hook.propose.earlier.history import is_throwaway
from utango_hook.rewrite.branch.tidying import tidied
from utango_hook.settings import Settings
from utango_hook.training.examples import open_clone


def landed(repo: Repo) -> Iterator[list[Commit]]:
    """Branches of 2 to 12 commits, newest first, whose tip a merge on the main branch took in."""
    tips = set(repo.text("for-each-ref", "--format=%(objectname)", "refs/pull").split())
    for row in repo.text(
        "rev-list", "--merges", "--first-parent", "--parents", "HEAD"
    ).splitlines():
        _, main, tip, *_ = row.split()
        commits = read_commits(repo, "-13", tip, "^" + main) if tip in tips else []
        if 2 <= len(commits) <= 12 and all(len(own.parents) == 1 for own in commits):
            yield commits


def tally(clones: Path, count: int, name: str) -> Counter[str]:
    found = Counter[str]()
    with throwaway_objects(open_clone(clones, name)) as repo:
        for commits in islice(landed(repo), count):
            try:
                groups = tidied(repo, commits, Settings()).groups
            except UntangleError:
                continue  # The clone lacks a large file.
            is_alone = [(g.origins, g.message) for g in groups] == [
                ((c.oid,), c.message) for c in commits
            ]
            throwaways = [own.subject for own in commits if is_throwaway(own.message)]
            why = "left alone" if is_alone else "had a throwaway" if throwaways else "had a tangle"
            found.update(["branches", why])
            if not is_alone:
                print(name, commits[-1].oid[:10], why, *throwaways, sep="; ")
    return found


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", metavar="REPO")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--each", type=int, default=40, help="branches of each repository")
    options = parser.parse_args()
    found = in_parallel(partial(tally, options.clones, options.each), options.repos, "Tidying")
    print(dict(sum(found, Counter[str]())))
