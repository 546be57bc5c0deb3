"""What new commits inherit from those they replace: messages, authors, dates and trailers."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from utango_hook.change import Line
from utango_hook.git.changes import read_between
from utango_hook.git.commits import Commit, Person
from utango_hook.git.repo import Repo
from utango_hook.git.target import Target
from utango_hook.plan.groups import Group
from utango_hook.provenance import concerns_of, edits_in, trace
from utango_hook.trailers import is_change_id

# These identify one commit, or speak of it as a whole.
_NOT_COPIED = ("change-id:", "untangle:")


class Credit(NamedTuple):
    """`succeeds` are the replaced commits whose notes and identity go to this one."""

    author: Person | None = None
    trailers: tuple[str, ...] = ()
    succeeds: tuple[Commit, ...] = ()


def origins(repo: Repo, target: Target) -> dict[Line, int]:
    """For each changed line, which of the target's commits made it."""
    change, commits = target.change, target.commits
    if len(commits) == 1:
        return dict.fromkeys(change.lines(), 0)
    chain = [edits_in(read_between(repo, commit.parent, commit.oid)) for commit in commits]
    last_edit = {edit.new_path: index for index, edits in enumerate(chain) for edit in edits}
    traced = concerns_of(change, trace(chain)[0])
    # A line without words counts for the commit of the line before it.
    found, previous = {}, (-1, 0)
    for line in change.lines():
        is_same_file = previous[0] == line.file
        fallback = previous[1] if is_same_file else last_edit.get(change.files[line.file].path, 0)
        found[line] = traced.get(line, fallback)
        previous = (line.file, found[line]) if line in traced else previous
    return found


def credits(repo: Repo, target: Target, groups: Sequence[Group]) -> list[Credit]:
    """A group goes to the author of most of its lines, and names the others."""
    if not target.commits:
        return [Credit()] * len(groups)
    origin = origins(repo, target)
    shares = []
    for group in groups:
        worded = [line for line in group.lines if target.change.has_word(line)] or group.lines
        shares.append(Counter(target.commits[origin[line]].oid for line in sorted(worded)))
    commits = {commit.oid: commit for commit in target.commits}
    heirs = {oid: _heir(commit, groups, shares) for oid, commit in commits.items()}
    result = []
    for index, (group, share) in enumerate(zip(groups, shares, strict=True)):
        sources = [commits[oid] for oid, _ in share.most_common()]
        people = Counter(str(commits[oid].author) for oid in share.elements())
        main, *others = (person for person, _ in people.most_common())
        succeeds = [commit for oid, commit in commits.items() if heirs[oid] == index]
        succeeds.sort(key=lambda commit: commit.subject != group.subject)
        trailers = [
            *(t for c in sources for t in c.trailers if not t.lower().startswith(_NOT_COPIED)),
            *(f"Co-authored-by: {person}" for person in others),
            *(t for commit in succeeds for t in commit.trailers if is_change_id(t)),
        ]
        author = next(commit.author for commit in sources if str(commit.author) == main)
        result.append(Credit(author, tuple(trailers), tuple(succeeds)))
    return result


def _heir(commit: Commit, groups: Sequence[Group], shares: list[Counter[str]]) -> int:
    """The group that has most of the commit's message or, failing that, of its lines."""
    lines = set(commit.message.split("\n")) - {""}

    def claim(index: int) -> tuple[bool, int, int]:
        kept = lines.intersection(groups[index].message.split("\n"))
        return any(map(is_change_id, kept)), len(kept), shares[index][commit.oid]

    return max(range(len(groups)), key=claim)
