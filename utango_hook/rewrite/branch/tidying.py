"""A better version of a range: focused commits stay, and throwaway ones join what they mend."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from utango_hook.change.diff import file_lines
from utango_hook.change.layers import stacked
from utango_hook.change.reading import read_between, read_each
from utango_hook.git.commits import Commit
from utango_hook.git.replay import ConflictError
from utango_hook.git.repo import Repo
from utango_hook.git.trailers import joined
from utango_hook.git.trees import differences
from utango_hook.plan.groups import Group, Plan, merged
from utango_hook.propose.adviser import Adviser
from utango_hook.propose.context import context_for
from utango_hook.propose.earlier.history import History, families, is_throwaway, worth_keeping
from utango_hook.propose.earlier.placing import Placing
from utango_hook.propose.layering import Layering
from utango_hook.propose.verdict import warning_on
from utango_hook.propose.wishes import Wish, proposal_for
from utango_hook.rewrite.branch.absorbing import settle
from utango_hook.rewrite.branch.folding import fold, scratch_commits, with_fixups
from utango_hook.rewrite.plan_trees import build_trees
from utango_hook.rewrite.replaced_commits import with_messages
from utango_hook.settings import Settings
from utango_hook.text import counted


class _Piece(NamedTuple):
    """A commit as it will be, and the old commits that went into it."""

    tree: str
    message: str
    origins: tuple[str, ...]
    is_throwaway: bool = False


def tidied(repo: Repo, commits: Sequence[Commit], settings: Settings) -> Plan:
    """Each commit of the plan is a layer."""
    return _Tidying(repo, commits, settings).plan()


class _Tidying:
    def __init__(self, repo: Repo, commits: Sequence[Commit], settings: Settings) -> None:
        self._repo, self._commits, self._settings = repo, commits, settings
        self._base = commits[0].parent
        self._context = context_for(repo, self._base, settings)

    def plan(self) -> Plan:
        pieces: list[_Piece] = []
        for piece in self._with_fixups_folded():
            pieces = self._followed_by(pieces, piece)
        pieces = [own for pair in zip(self._trees(pieces), pieces) for own in self._split(*pair)]
        layers = read_each(self._repo, self._chain(pieces))
        change = stacked(dict(enumerate(layers, -len(layers))))
        groups: list[Group] = []
        for number, piece in enumerate(pieces, -len(layers)):
            files = [(n, file) for n, file in enumerate(change.files) if file.layer == number]
            lines = frozenset(line for own in files for line in file_lines(*own))
            groups.append(
                Group(lines, piece.message, (self._fate(piece, pieces),), origins=piece.origins)
            )
        return Plan(change, tuple(_without_empty(groups)))

    def _fate(self, piece: _Piece, pieces: list[_Piece]) -> str:
        if others := len(piece.origins) - 1:
            return f"it takes in {counted(others, 'other commit')}"
        if sum(own.origins == piece.origins for own in pieces) > 1:
            return f"a part of {piece.origins[0][:10]}"
        return (
            "kept as it is"
            if any(c.message == piece.message for c in self._commits)
            else "its message said nothing"
        )

    def _trees(self, pieces: list[_Piece]) -> list[str]:
        return [self._repo.tree_of(self._base), *(piece.tree for piece in pieces)]

    def _chain(self, pieces: list[_Piece]) -> list[Commit]:
        made = scratch_commits(self._repo, self._base, [piece.tree for piece in pieces])
        return [own._replace(message=piece.message) for own, piece in zip(made, pieces)]

    def _with_fixups_folded(self) -> list[_Piece]:
        """One that conflicts in its own commit is then placed like any other throwaway."""
        commits, heads = self._commits, list(range(len(self._commits)))
        found = fold(self._repo, commits, heads)
        for at, head in enumerate(families(commits)):
            if head != at:
                with suppress(ConflictError):
                    found = fold(
                        self._repo, commits, tried := [*heads[:at], head, *heads[at + 1 :]]
                    )
                    heads = tried
        return [
            _Piece(
                tree,
                message := _message([own, *absorbed]),
                (own.oid, *(c.oid for c in absorbed)),
                is_throwaway(message),
            )
            for own, absorbed, tree in found
        ]

    def _followed_by(self, pieces: list[_Piece], piece: _Piece) -> list[_Piece]:
        """Work in progress joins what finishes it, and a later correction what it corrects."""
        if pieces and pieces[-1].is_throwaway:
            trees = pairwise([*self._trees(pieces)[-2:], piece.tree])
            earlier, later = ({e.path for e in differences(self._repo, *pair)} for pair in trees)
            if earlier & later:
                *pieces, last = pieces
                piece = _joined(piece, last)
        if not piece.is_throwaway or all(own.is_throwaway for own in pieces):
            return [*pieces, piece]
        return self._absorbed(pieces, piece)

    def _absorbed(self, pieces: list[_Piece], piece: _Piece) -> list[_Piece]:
        repo, chain = self._repo, self._chain(pieces)
        if not (change := read_between(repo, chain[-1].oid, piece.tree)).files:
            return pieces

        def trees_of(plan: Plan) -> list[str]:
            return build_trees(repo, chain[-1].oid, change, [group.lines for group in plan.groups])

        history = History(chain, read_each(repo, chain))
        placing = Placing(
            Adviser(self._context, change, Layering((), change, ())).proposer, history
        )
        settle(repo, placing, history, change, trees_of)
        plan = Plan(change, tuple(placing.groups()))
        found = with_fixups(
            repo, [own._replace(message="") for own in chain], plan.committed, trees_of(plan)
        )
        is_left = len(plan.committed) < len(plan.groups)
        mended = [
            (_joined(old, piece) if new.absorbed else old)._replace(tree=new.tree)
            for old, new in zip(pieces, found, strict=True)
        ]
        return mended + [piece] * is_left

    def _split(self, before: str, piece: _Piece) -> Iterator[_Piece]:
        """A commit with a message of its own is split only if the hook would warn of it."""
        change = read_between(self._repo, before, piece.tree)
        is_accepted = "untangle:skip" in "".join(piece.message.lower().split())
        plan = None
        if piece.is_throwaway and change.files:
            plan = proposal_for(self._context, change, Wish())[1]
        elif not is_accepted:
            plan = warning_on(self._repo, self._base, change, self._settings)
        if not plan:
            yield piece
            return
        trees = build_trees(self._repo, before, plan.change, [group.lines for group in plan.groups])
        groups = with_messages(
            plan.on(change).groups, change, [piece.message], dict.fromkeys(change.lines(), 0)
        )
        yield from (piece._replace(tree=tree, message=g.message) for tree, g in zip(trees, groups))


def _message(family: list[Commit]) -> str:
    """As under `git rebase --autosquash`, an `amend!` commit brings a new message."""
    amended = [
        own.message.partition("\n\n")[2] for own in family[1:] if own.message.startswith("amend! ")
    ]
    others = (own.message for own in family[1:] if not own.message.startswith("amend! "))
    return _with_notes([family[0].message, *filter(None, amended)][-1], others)


def _with_notes(message: str, throwaways: Iterable[str]) -> str:
    notes = list(filter(None, map(worth_keeping, throwaways)))
    return joined([message, *notes]) if notes else message


def _joined(main: _Piece, throwaway: _Piece) -> _Piece:
    origins = tuple(dict.fromkeys(main.origins + throwaway.origins))
    return main._replace(message=_with_notes(main.message, [throwaway.message]), origins=origins)


def _without_empty(groups: list[Group]) -> list[Group]:
    """The message of a commit that changes nothing goes to its neighbour."""
    found = [group for group in groups if group.lines]
    for at, group in enumerate(groups):
        if found and not group.lines and not is_throwaway(group.message):
            heir = max(sum(bool(own.lines) for own in groups[:at]) - 1, 0)
            found[heir] = merged([found[heir], group])
    return found
