"""The trees of a plan's commits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from utango_hook.change.diff import Change, Line
from utango_hook.git.repo import Repo
from utango_hook.git.trees import REMOVED, edited_trees, write_blobs
from utango_hook.plan.contents import check_collisions, states


def build_trees(
    repo: Repo, base: str | None, change: Change, parts: Sequence[Iterable[Line]]
) -> list[str]:
    """The tree after each part."""
    check_collisions(change, parts)
    found = list(states(change, parts))
    blobs = iter(write_blobs(repo, [state.content for state in found if state.content is not None]))
    edits = defaultdict(list)
    current = [file.old for file in change.files]
    for group, file, entry, content in found:
        if (old := current[file]) and not (entry and entry.path == old.path):
            edits[group].append(old._replace(mode=REMOVED))
        if entry:
            edits[group].append(
                entry := entry if content is None else entry._replace(oid=next(blobs))
            )
        current[file] = entry
    return list(edited_trees(repo, base, [edits[group] for group in range(len(parts))]))
