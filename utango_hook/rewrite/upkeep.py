"""Before a command: bring stored records up to date, and let go of those that are spent."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from utango_hook.errors import UntangleError
from utango_hook.git.commits import read_commits
from utango_hook.git.repo import Repo
from utango_hook.rewrite.records import (
    STAGE,
    BusyError,
    Record,
    exclusively,
    objects_between,
    record_names,
    write_record,
)
from utango_hook.rewrite.rescue import patches_of, rescue_notices, save_patches
from utango_hook.rewrite.saved_plan import adopt_planned_tree
from utango_hook.rewrite.split_record import record_split, tidy_splits
from utango_hook.rewrite.stage.staging import forget_spent_stage, new_record


def tidy_records(repo: Repo) -> list[str]:
    """Gives what the user has to know about edits that were saved for them."""
    refs = repo.text("for-each-ref", "--format=%(refname)", "refs/untangle/").split()
    adopt_planned_tree(repo)
    if refs or record_names(repo, ""):
        with suppress(BusyError), exclusively(repo):
            for ref in refs:
                _migrate(repo, ref)
            tidy_splits(repo)
            forget_spent_stage(repo)
            return list(rescue_notices(repo))
    return []


def _migrate(repo: Repo, ref: str) -> None:
    """Format 1 kept records as commits under refs/untangle/WORKTREE/KIND, for any push to take."""
    _, _, worktree, kind = [*ref.split("/"), ""][:4]
    folders = dict(_git_dirs(repo))
    owner = repo._replace(git_dir=folders.get(worktree) or f"{repo.common_dir}/untangle/{worktree}")
    if kind == "saved":
        save_patches(owner, patches_of(repo, "diff-tree", ref + "^", ref))
    elif kind == "split":
        record_split(owner, {**_read(repo, ref), "others": [], "prepared": {}})
    elif kind == "stage":
        old = _read(repo, ref)
        trees, messages = old["trees"], old["messages"]
        base = repo.resolve(f"{old['keeper']}~{len(messages)}")
        record = new_record(repo, trees, messages, base, old["branch"])
        record |= {key: old[key] for key in ("step", "staged", "time")}
        record["offered"] = messages[old["step"] - 1].strip() + "\n"
        write_record(owner, STAGE, record, objects_between(repo, trees))
    else:
        return
    repo.run("update-ref", "-d", ref)


def _git_dirs(repo: Repo) -> Iterator[tuple[str, str]]:
    yield "main", repo.common_dir
    for folder in Path(repo.common_dir).glob("worktrees/*"):
        yield sha256(os.fsencode(folder.name)).hexdigest()[:12], str(folder)


def _read(repo: Repo, ref: str) -> Record:
    [commit] = read_commits(repo, "-1", ref)
    try:
        return dict(json.loads(commit.message.partition("\n\n")[2]))
    except ValueError, TypeError:
        raise UntangleError(f"{ref} is damaged; remove it with `git update-ref -d {ref}`") from None
