"""Giving each replaced commit's message to the group that it describes best."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from utango_hook.change import Change, Line
from utango_hook.plan.groups import Group
from utango_hook.trailers import joined
from utango_hook.words import names, subwords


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
                share[commit] > 0,
                sum(1 + 2 * (w in subject) for w in words & vocabulary if spread[w] == 1) / 3
                + share[commit] / total,
            )
            for share, vocabulary in zip(shares, vocabularies, strict=True)
        ]
        best = fits.index(max(fits))
        received[best].append((-shares[best][commit], message.strip("\n")))
    return tuple(
        group._replace(message=_joined(received[index]) or group.message)
        for index, group in enumerate(groups)
    )


def _joined(ranked: list[tuple[int, str]]) -> str:
    """The message of the commit that made most of the group leads, unless it is a fixup."""
    ranked.sort(key=lambda item: (item[1].startswith(("fixup!", "squash!", "amend!")), item[0]))
    return joined(message for _, message in ranked)


def _vocabulary(group: Group, change: Change) -> set[bytes]:
    described = " ".join([group.message, *group.paths(change)]).encode(errors="replace")
    return _words(b" ".join([described, *map(change.text, group.lines)]))


def _words(text: bytes) -> set[bytes]:
    found = {word for name in set(names(text)) for word in subwords(name) if len(word) > 2}
    return found - {b"the", b"and", b"for", b"with", b"from", b"when", b"not", b"add", b"use"}
