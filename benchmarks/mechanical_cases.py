"""Cases that join a mechanical commit with the change of behaviour beside it, and their score."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from utango_hook.change.diff import NEW, OLD, Change
from utango_hook.change.reading import read_between
from utango_hook.errors import UntangleError
from utango_hook.git.repo import Repo
from utango_hook.git.trees import differences, with_entries
from utango_hook.graph.languages import is_source

_SAID = {
    "format": r"format|white ?space|indent|\bstyle\b|fmt\b|prettier|\bblack\b|wrap|spacing",
    "rename": r"renam",
    "move": r"\bmove|reorder",
    "comment": r"comment|typo|docstring|\bdocs?\b|spelling",
}
_COMMENT = rb'(?m)(?:^|\s)(?://|#(?![a-z[])).*|/\*[\s\S]*?\*/|^\s*r?"""[\s\S]*?"""'
_IMPORT = (
    rb"(?m)^\s*(?:(?:import|from|use|using|#include|package|mod)\b.*|\w* ?\"\S+\")$"
    rb"|\b(?:export|pub)\b"
)


class Joined(NamedTuple):
    repo: str
    kind: str
    mechanical: str
    logic: str
    first: str
    paths: list[str]

    def trees(self, repo: Repo) -> tuple[str, str]:
        def mixed(tree: str, other: str) -> str:
            return with_entries(
                repo, tree, [e for e in differences(repo, tree, other) if e.path in self.paths]
            )

        before, after = repo.tree_of(self.logic + "^"), repo.tree_of(self.logic)
        if self.first == "logic":
            return before, mixed(after, self.mechanical)
        return mixed(before, self.mechanical + "^"), after


def read_joined(file: Path) -> list[Joined]:
    rows = map(json.loads, file.read_text().splitlines())
    return [Joined(*(row[field] for field in Joined._fields)) for row in rows]


def size(change: Change) -> int:
    return sum(bool(change.text(line).strip()) for line in change.lines())


def kind_of(change: Change) -> str | None:
    """By a comparison of tokens that shares nothing with the product's checks."""

    def tokens(side: int, *dropped: bytes) -> list[bytes]:
        text = b"\n".join(b"".join(file.versions[side]) for file in change.files)
        for pattern in dropped:
            text = re.sub(pattern, b" ", text)
        return re.findall(rb"\w+|[^\s,;()'\"\\]", text.lower())

    if tokens(OLD) == tokens(NEW):
        return "format"
    old, new = tokens(OLD, _COMMENT), tokens(NEW, _COMMENT)
    if old == new:
        return "comment"
    swaps = {(a, b) for a, b in zip(old, new) if a != b}
    is_named = all(re.match(rb"[a-z_]", name) for pair in swaps for name in pair)
    if (
        len(old) == len(new)
        and is_named
        and len({a for a, _ in swaps}) == len(swaps) == len({b for _, b in swaps})
    ):
        return "rename"
    bags = [
        Counter(token for token in tokens(side, _COMMENT, _IMPORT) if token not in b"{}")
        for side in (OLD, NEW)
    ]
    return "move" if bags[OLD] == bags[NEW] else None


def is_parted(repo: Repo, trees: list[str], logic: Change) -> bool:
    commits = [read_between(repo, *pair) for pair in pairwise(trees)]
    real = sum(size(commit) for commit in commits if not kind_of(commit))
    return len(commits) > 1 and real <= 1.15 * size(logic) + 2


def mechanical_commits(repo: Repo) -> Iterator[tuple[str, str, Change]]:
    """Those whose subject and tokens agree on their kind, newest first."""
    for row in repo.text("log", "--no-merges", "--format=%H %s", "HEAD").split("\n"):
        oid, _, subject = row.partition(" ")
        if said := [kind for kind, words in _SAID.items() if re.search(words, subject.lower())]:
            try:
                change = read_between(repo, oid + "^", oid)
            except UntangleError:
                continue
            is_code = all(is_source(file.path) and file.hunks for file in change.files)
            if (
                is_code
                and 4 <= size(change) <= 400
                and len(change.files) < 12
                and (kind := kind_of(change)) in said
            ):
                yield kind, oid, change


def joined_cases(repo: Repo, name: str, each: int) -> Iterator[Joined]:
    """With the commit that touches those files before it, or the one that does after it."""
    counts = Counter[tuple[str, str]]()
    for kind, oid, change in mechanical_commits(repo):
        paths = [file.path for file in change.files if file.old_path == file.path]
        first = min(("logic", "mechanical"), key=lambda own: counts[kind, own])
        if counts[kind, first] >= each or len(paths) < len(change.files):
            continue
        span = ["-1", oid + "^"] if first == "logic" else ["--ancestry-path", f"{oid}..HEAD"]
        for logic in repo.text("rev-list", "--no-merges", *span, "--", *paths).split()[-1:]:
            with suppress(UntangleError):
                own = read_between(repo, logic + "^", logic)
                pair, ends = (own, change), (logic, oid + "^")
                if first == "mechanical":
                    pair, ends = (change, own), (oid, logic + "^")
                is_next = not read_between(repo, *ends, paths).files
                if (
                    is_next
                    and 2 <= size(own) <= 100
                    and not kind_of(own)
                    and _leaves_a_trace(*pair)
                ):
                    counts[kind, first] += 1
                    yield Joined(name, kind, oid, logic, first, paths)


def _leaves_a_trace(earlier: Change, later: Change) -> bool:
    """An edit to the lines that the other commit adds cannot be seen in their sum."""
    added = {earlier.text(line) for line in earlier.lines() if line.side == NEW}
    removed = [later.text(n) for n in later.lines() if n.side == OLD and later.has_word(n)]
    return 2 * sum(map(added.__contains__, removed)) <= len(removed)
