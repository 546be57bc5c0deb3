"""What new commits inherit from those they replace: messages, authors, dates and trailers."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from utango_hook.change import Line
from utango_hook.git.changes import read_between
from utango_hook.git.commits import Author
from utango_hook.git.repo import Repo
from utango_hook.git.target import Target
from utango_hook.provenance import concerns_of, edits_in, trace

# These identify one commit, or speak of it as a whole.
_NOT_COPIED = ("change-id:", "untangle:")


class Credit(NamedTuple):
    author: Author | None = None
    trailers: tuple[str, ...] = ()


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


def credits(repo: Repo, target: Target, parts: Sequence[frozenset[Line]]) -> list[Credit]:
    """A group goes to the author of most of its lines, and names the others."""
    if not target.commits:
        return [Credit()] * len(parts)
    origin = origins(repo, target)
    result = []
    for part in parts:
        worded = [line for line in part if target.change.has_word(line)] or part
        shares = Counter(origin[line] for line in sorted(worded))
        sources = [target.commits[index] for index, _ in shares.most_common()]
        people = Counter(str(target.commits[index].author) for index in shares.elements())
        main, *others = (person for person, _ in people.most_common())
        kept = [t for c in sources for t in c.trailers if not t.lower().startswith(_NOT_COPIED)]
        trailers = dict.fromkeys([*kept, *(f"Co-authored-by: {person}" for person in others)])
        author = next(commit.author for commit in sources if str(commit.author) == main)
        result.append(Credit(author, tuple(trailers)))
    return result
