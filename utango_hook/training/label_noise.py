"""Signs that commits are not the concerns that their history makes them seem."""

import re
from collections.abc import Collection, Sequence
from itertools import combinations, permutations

from utango_hook.change.paths import subject
from utango_hook.change.roles import Role, role_of
from utango_hook.change.words import subwords_in

_MANY_PURPOSES = re.compile(
    r"\b(and|also|plus|misc\w*|various|several|wip|merge[ds]?|revert\w*|fixup|squash|review)\b"
    r"|[;&]| \+ |, |\b(fix|bug|feature)\w*\b.*\b(fix|bug|feature)\w*\b",
    re.IGNORECASE,
)
_ASIDES = re.compile(
    r"(?im)(^|[.,] )\W*(also|additionally|in addition|plus)\b"
    r"|\bwhile (we.re |i.m )?(at it|t?here)\b|\bunrelated\b|\bdrive.by\b|\bin passing\b"
)
_LISTED = re.compile(r"(?m)^[-*] \S")
_MENDS = re.compile(
    r"(?i)\b(previous|last|prior) (commit|change|patch)|\b(oops|forgot\w*|feedback|suggestions?)\b"
    r"|\b(follow.?up|amend\w*|address\w* comments|nits?)\b|^(more|further|another)\b"
)
_ESCORTS = {Role.TEST, Role.DOC, Role.CHANGELOG, Role.GENERATED, Role.LOCK}
_SAME_WORDS = 0.6
_SHORT_WORD = 4


def has_one_purpose(subject: str) -> bool:
    return bool(subject) and not _MANY_PURPOSES.search(subject)


def admits_an_aside(body: str) -> bool:
    return bool(_ASIDES.search(body)) or len(_LISTED.findall(body)) > 2


def are_one_concern(subjects: Sequence[str], paths: Sequence[Collection[str]]) -> bool:
    """A change and its test, docs or fix-up, or one sweep in steps."""
    words = [subwords_in(own.rpartition(": ")[2]) for own in subjects]
    if any(map(_MENDS.search, subjects[1:])) or any(
        len(a & b) >= _SAME_WORDS * len(a | b) for a, b in combinations(words, 2)
    ):
        return True
    is_escort = [{*map(role_of, own)} <= _ESCORTS for own in paths]
    return any(
        {*map(subject, paths[a])} & {*map(subject, paths[b])}
        or sum(len(word) >= _SHORT_WORD for word in words[a] & words[b]) > 1
        for a, b in permutations(range(len(paths)), 2)
        if is_escort[a] and not is_escort[b]
    )
