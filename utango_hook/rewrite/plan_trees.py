"""The trees of a plan's commits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from utango_hook.change.diff import Change, Line
from utango_hook.git.repo import Repo
from utango_hook.git.trees import REMOVED, edited_trees, write_blobs
from utango_hook.plan.contents import check_collisions, steps


def build_trees(
    repo: Repo, base: str | None, change: Change, parts: Sequence[Iterable[Line]]
) -> list[str]:
    """The tree after each part."""
    check_collisions(change, parts)
    found = list(steps(change, parts))
    blobs = iter(write_blobs(repo, [step.content for step in found if step.content is not None]))
    edits = defaultdict(list)
    paths = change.old_paths
    for group, file, entry, content in found:
        old = change.files[file].old
        if old and paths[file] == old.path and not (entry and entry.path == old.path):
            edits[group].append(old._replace(mode=REMOVED))
        if entry:
            edits[group].append(entry if content is None else entry._replace(oid=next(blobs)))
        paths[file] = entry.path if entry else None
    return list(edited_trees(repo, base, [edits[group] for group in range(len(parts))]))
