"""What the commit that is being made holds."""

import os
from typing import NamedTuple

from utango_hook.change.diff import Change
from utango_hook.change.reading import read_staged
from utango_hook.errors import UntangleError
from utango_hook.git.head import read_state
from utango_hook.git.repo import Repo
from utango_hook.hook.amending import is_amending


class Pending(NamedTuple):
    """`amended` is the commit that this one replaces."""

    base: str
    change: Change
    amended: str | None


def read_pending(repo: Repo) -> Pending | None:
    """None for a commit that is not judged."""
    head, operation = read_state(repo)
    if head is None or operation:
        return None
    if not os.path.exists(repo.index_file):
        raise UntangleError(f"the index {repo.index_file} is missing; run this from `git commit`")
    if not is_amending(repo, head):
        return Pending(head, read_staged(repo, head), None)
    if not (base := repo.resolve(head + "^")) or repo.resolve(head + "^2"):
        return None
    return Pending(base, read_staged(repo, base), head)
