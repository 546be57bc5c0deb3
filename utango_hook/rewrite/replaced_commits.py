"""What new commits inherit from those they replace: messages, authors, dates and trailers."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from utango_hook.change.blame import concerns_of, edits_in, trace
from utango_hook.change.diff import Change, Line
from utango_hook.change.reading import read_between
from utango_hook.change.words import names, subwords
from utango_hook.git.commits import Commit, Person
from utango_hook.git.repo import Repo
from utango_hook.git.trailers import is_change_id, joined
from utango_hook.plan.groups import Group
from utango_hook.propose.claims import claim
from utango_hook.propose.earlier.history import is_throwaway, worth_keeping

# These identify one commit, or speak of it as a whole.
_NOT_COPIED = ("change-id:", "untangle:")


class Replaced(NamedTuple):
    """`regrouped` are the commits whose change is split, and `later` those replayed after them."""

    regrouped: Sequence[Commit] = ()
    later: Sequence[Commit] = ()

    @property
    def oids(self) -> list[str]:
        return [commit.oid for commit in (*self.regrouped, *self.later)]


class Credit(NamedTuple):
    """`succeeds` are the replaced commits whose notes and identity go to this one."""

    author: Person | None = None
    trailers: tuple[str, ...] = ()
    succeeds: tuple[Commit, ...] = ()


def origins(repo: Repo, change: Change, commits: Sequence[Commit]) -> dict[Line, int]:
    """For each changed line, which of the commits made it."""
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


def credits(
    repo: Repo, change: Change, old: Sequence[Commit], groups: Sequence[Group]
) -> list[Credit]:
    """A group goes to the author of most of its lines, and names the others."""
    if not old:
        return [Credit()] * len(groups)
    origin = origins(repo, change, old)
    shares = []
    for group in groups:
        worded = [line for line in group.lines if change.has_word(line)] or group.lines
        made = Counter(old[origin[line]].oid for line in sorted(worded))
        if known := [oid for oid in group.origins if any(oid == own.oid for own in old)]:
            made = Counter({oid: 1 + len(known) * (oid == known[0]) for oid in known})
        shares.append(made or Counter([old[0].oid]))  # A step may have no whole line of its own.
    commits = {commit.oid: commit for commit in old}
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


def with_messages(
    groups: Sequence[Group], change: Change, messages: Sequence[str], origins: dict[Line, int]
) -> tuple[Group, ...]:
    """Every message is kept whole. A group that gets none keeps its draft."""
    shares = [Counter(origins[line] for line in group.lines) for group in groups]
    vocabularies = [_vocabulary(group, change) for group in groups]
    spread = Counter(word for vocabulary in vocabularies for word in vocabulary)
    received = defaultdict(list)
    for commit, message in enumerate(messages):
        subject, words = (
            _words(text.encode(errors="replace")) for text in (message.partition("\n")[0], message)
        )
        total = sum(share[commit] for share in shares) or 1
        fits = [
            (
                not group.kind or claim(group.kind, group.subject, [message]) is not None,
                share[commit] > 0,
                sum(1 + 2 * (w in subject) for w in words & vocabulary if spread[w] == 1) / 3
                + share[commit] / total,
            )
            for group, share, vocabulary in zip(groups, shares, vocabularies, strict=True)
        ]
        best = fits.index(max(fits))
        received[best].append(
            (is_throwaway(message), -shares[best][commit], worth_keeping(message))
        )
    return tuple(
        group._replace(message=_joined(received[index], group.message))
        for index, group in enumerate(groups)
    )


def _joined(ranked: list[tuple[bool, int, str]], draft: str) -> str:
    """The message of the commit that made most of the group leads, unless it is a throwaway."""
    is_led = not all(is_thrown for is_thrown, _, _ in ranked)
    return joined(
        [
            *[draft] * (not is_led),
            *(message for _, _, message in sorted(ranked, key=lambda own: own[:2])),
        ]
    )


def _vocabulary(group: Group, change: Change) -> set[bytes]:
    described = " ".join([group.message, *group.paths(change)]).encode(errors="replace")
    return _words(b" ".join([described, *map(change.text, group.lines)]))


def _words(text: bytes) -> set[bytes]:
    found = {word for name in set(names(text)) for word in subwords(name) if len(word) > 2}
    return found - {b"the", b"and", b"for", b"with", b"from", b"when", b"not", b"add", b"use"}
