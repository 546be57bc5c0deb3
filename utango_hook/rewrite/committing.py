"""Making a plan's commits. Nothing that the user can see changes until the one ref move."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import filterfalse
from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.git.commits import (
    UNSIGNED,
    Commit,
    Person,
    as_author,
    current_person,
    read_commits,
    read_headers,
    write_commit,
)
from utango_hook.git.hooks import Hooks
from utango_hook.git.messages import MessageRules
from utango_hook.git.refs import Move, local_refs, new_branch_names, require_unpublished, short_name
from utango_hook.git.repo import GitError, Repo
from utango_hook.git.trailers import signed_off, with_trailers
from utango_hook.launcher import command
from utango_hook.plan.groups import Group, Plan
from utango_hook.rewrite.branch.folding import Folded, is_scratch
from utango_hook.rewrite.records import exclusively
from utango_hook.rewrite.replaced_commits import Credit, Replaced, credits
from utango_hook.rewrite.rescue import unstaged_edits_saved
from utango_hook.rewrite.sources.source import Source
from utango_hook.text import counted, shortlist

_MOST_NAMED = 12


class Options(NamedTuple):
    """`sign` is an option of `git commit-tree`, or None to follow commit.gpgsign."""

    sign: str | None = None
    signoff: bool = False
    no_verify: bool = False
    force: bool = False
    branches: str | None = None  # The prefix of a branch for each new commit.


class Done(NamedTuple):
    """The plan's commits, without the replayed ones, and what else the user has to know."""

    commits: list[Commit]
    notes: list[str]


class _Wanted(NamedTuple):
    repo: Repo  # Its environment names the author.
    tree: str
    message: bytes
    succeeds: tuple[Commit, ...]


def commit_plan(
    source: Source, plan: Plan, options: Options, folded: Sequence[Folded] = ()
) -> Done:
    """With `folded`, those commits take the place of the branch's own and of the plan's."""
    with exclusively(source.repo):
        if folded:
            return _Folding(source, options, folded).make(plan)
        return _Split(source, options, source.base, source.replaced(options.force)).make(plan)


class _Split:
    def __init__(
        self, source: Source, options: Options, base: str | None, replaced: Replaced
    ) -> None:
        repo = source.repo
        self.repo, self.source, self.options = repo, source, options
        self.base, self.replaced = base, replaced
        self.hooks, self.rules = Hooks(repo), MessageRules(repo)
        self.headers = read_headers(repo, self.replaced.oids)
        # `commit-tree` ignores the setting.
        self.signing = options.sign or ("-S" if repo.is_enabled("commit.gpgsign") else UNSIGNED)

    def make(self, plan: Plan) -> Done:
        source, count = self.source, len(plan.committed)
        trees = source.checked_trees(plan)
        index = source.index_move(plan, trees)
        if not count:
            source.finish([Move(source.branch, source.head, source.head)], None, index)
            return Done(
                [], [f"Unstaged it; your files are untouched. To take this back: {command()} undo"]
            )
        names = new_branch_names(self.repo, self.options.branches, self._count(plan))
        wanted = self._wanted(plan, trees)
        try:
            made = list(self._written(wanted))
            source.require_current(trees[-1])
            own = made[: self._count(plan)]
            places = self._places(plan, made, trees[:count])
            rewritten = dict.fromkeys(self.replaced.oids, own[-1]) | places
            rewritten = {old: new for old, new in rewritten.items() if old not in made}
            moves, notes = self._stacked(list(rewritten), places)
            moves += [Move(f"refs/heads/{name}", None, oid) for name, oid in zip(names, own)]
            first = next((oid for oid in made if oid not in self.replaced.oids), made[-1])
            source.finish([Move(source.branch, source.head, made[-1]), *moves], first, index)
        except GitError as error:
            raise UntangleError(f"{error}; nothing was committed") from None
        self._announce(made, wanted, rewritten)
        notes += [f"Branches: {shortlist(names, _MOST_NAMED)}."] * bool(names)
        commits = read_commits(self.repo, f"-{len(own)}", "--first-parent", own[-1])
        return Done(commits, [*notes, *self._lost_signatures(rewritten)])

    def _count(self, plan: Plan) -> int:
        """How many commits are made, without those that are only replayed after them."""
        return len(plan.committed)

    def _wanted(self, plan: Plan, trees: list[str]) -> list[_Wanted]:
        groups = (plan.on(self.source.change) if self.replaced.regrouped else plan).committed
        pieces = self._pieces(list(zip(groups, trees)), trees[len(groups) - 1], trees[-1])
        return pieces + [self._replayed(commit, commit.tree) for commit in self.replaced.later]

    def _pieces(self, groups: list[tuple[Group, str]], committed: str, last: str) -> list[_Wanted]:
        source = self.source
        people = credits(self.repo, source.change, self.replaced.regrouped, [g for g, _ in groups])
        with self._guarded(committed, "pre-commit", "prepare-commit-msg", "commit-msg") as shown:
            if not self.options.no_verify and self.hooks.has("pre-commit"):
                source.run_pre_commit(self.hooks, self._by(None).using(**shown), last)
            return [self._piece(t, g.message, own, shown) for (g, t), own in zip(groups, people)]

    def _replayed(self, commit: Commit, tree: str, *absorbed: Commit) -> _Wanted:
        message = self.rules.encoding.encode(commit.message)
        return _Wanted(self._by(commit.author), tree, message, (commit, *absorbed))

    def _places(self, plan: Plan, made: list[str], trees: list[str]) -> dict[str, str]:
        """A replaced commit's place in history goes to its successor, or the one with its tree."""
        by_tree = dict(zip(trees, made))
        places = {g.origins[0]: new for g, new in zip(plan.committed, made) if g.origins}
        places |= {c.oid: by_tree[c.tree] for c in self.replaced.regrouped if c.tree in by_tree}
        return places | {c.oid: new for c, new in zip(self.replaced.later, made[len(trees) :])}

    def _announce(self, made: list[str], wanted: list[_Wanted], rewritten: dict[str, str]) -> None:
        with self._guarded(None, "post-commit", "post-rewrite"):
            for commit in wanted:
                self.hooks.run(commit.repo, "post-commit")
            if rewritten:
                heirs = {
                    c.oid: new
                    for new, own in zip(made, wanted)
                    for c in own.succeeds
                    if c.oid in rewritten
                }
                _copy_notes(self.repo, _listing(heirs))
                self.hooks.after_rewrite(self.repo, _listing(rewritten))

    @contextmanager
    def _guarded(self, tree: str | None, *hooks: str) -> Iterator[dict[str, str]]:
        """Gives the variables for hooks that are to see `tree` as staged, or else the index."""
        with ExitStack() as stack:
            shown = {}
            if any(map(self.hooks.has, hooks)) and not self.repo.is_bare:
                shown = stack.enter_context(self.source.shown_to_hooks(tree)) if tree else {}
                stack.enter_context(unstaged_edits_saved(self.repo.using(**shown)))
            yield shown

    def _by(self, author: Person | None) -> Repo:
        encoding = self.rules.encoding
        return as_author(
            self.repo, author or current_person(self.repo, "AUTHOR", encoding), encoding
        )

    def _piece(self, tree: str, message: str, credit: Credit, shown: dict[str, str]) -> _Wanted:
        kept = next((c.oid for c in credit.succeeds if message.startswith(c.subject)), None)
        message = with_trailers(message.replace("\r\n", "\n"), credit.trailers)
        if self.options.signoff:
            committer = current_person(self.repo, "COMMITTER", self.rules.encoding)
            message = signed_off(message, str(committer))
        repo, verify = self._by(credit.author), not self.options.no_verify
        content = self.rules.cleaned(
            self.hooks.message(repo.using(**shown), self.rules.tidied(message), kept, verify)
        )
        if not re.sub(rb"(?m)^Signed-off-by: .*", b"", content).strip():
            raise UntangleError(
                "a message is empty after your hooks and commit.cleanup, so nothing was committed; "
                "reword it"
            )
        return _Wanted(repo, tree, content, credit.succeeds)

    def _written(self, wanted: list[_Wanted]) -> Iterator[str]:
        parent = self.base
        for repo, tree, message, succeeds in wanted:
            extra = self.headers[succeeds[0].oid].extra if succeeds else b""
            old = succeeds[0] if succeeds and not self.options.sign else None
            if old and (old.tree, old.parent, self.rules.encoding.encode(old.message)) == (
                tree,
                parent,
                message,
            ):
                yield (parent := old.oid)
            else:
                yield (parent := write_commit(repo, tree, [parent], message, self.signing, extra))

    def _stacked(
        self, rewritten: list[str], places: dict[str, str]
    ) -> tuple[list[Move], list[str]]:
        """The other branches that move along, and a word on them and on those that stay."""
        if not rewritten:
            return [], []
        refs = local_refs(self.repo, "--contains", rewritten[0])
        refs = [ref for ref in refs if ref.name != self.source.branch]
        movable = [ref for ref in refs if ref.is_movable and ref.commit in places]
        moved = movable if self.repo.is_enabled("rebase.updateRefs") else []
        notes = [
            f"{what}: {shortlist([short_name(ref.name) for ref in own], _MOST_NAMED)}."
            for what, own in (
                ("Moved along", moved),
                ("Still on the old commits", [ref for ref in refs if ref not in moved]),
            )
            if own
        ]
        if movable and not moved:
            notes.append("With `git config rebase.updateRefs true`, stacked branches move along.")
        return [Move(ref.name, ref.commit, places[ref.commit]) for ref in moved], notes

    def _lost_signatures(self, rewritten: Iterable[str]) -> Iterator[str]:
        signed = sum(self.headers[oid].is_signed for oid in rewritten)
        if signed and self.signing == UNSIGNED:
            yield f"Dropped {counted(signed, 'signature')}. To sign, undo this and add -S."


class _Folding(_Split):
    """The branch from its first mended commit on, and then the groups that are no fix-ups."""

    def __init__(self, source: Source, options: Options, folded: Sequence[Folded]) -> None:
        start = next(at for at, own in enumerate(folded) if own.absorbed)
        self._mended = [own for own in folded[start:] if not is_scratch(own.commit)]
        self._new_trees = [own.tree for own in folded if is_scratch(own.commit)]
        old = [c for own in self._mended for c in (own.commit, *own.absorbed) if not is_scratch(c)]
        if not options.force:
            require_unpublished(source.repo, old[0].oid, source.branch)
        super().__init__(source, options, old[0].parent, Replaced((), old))

    def _count(self, plan: Plan) -> int:
        return len(self._mended) + len(self._new_trees)

    def _wanted(self, plan: Plan, trees: list[str]) -> list[_Wanted]:
        new = list(zip((group for group in plan.committed if not group.target), self._new_trees))
        pieces = self._pieces(new, trees[len(plan.committed) - 1], trees[-1])
        return [
            self._replayed(commit, tree, *filterfalse(is_scratch, absorbed))
            for commit, absorbed, tree in self._mended
        ] + pieces

    def _places(self, plan: Plan, made: list[str], trees: list[str]) -> dict[str, str]:
        families = ((own.commit, *own.absorbed) for own in self._mended)
        return {
            c.oid: new for family, new in zip(families, made) for c in family if not is_scratch(c)
        }


def _listing(pairs: dict[str, str]) -> bytes:
    return "".join(f"{old} {new}\n" for old, new in pairs.items()).encode()


def _copy_notes(repo: Repo, listing: bytes) -> None:
    """Left to itself, git copies none until notes.rewriteRef names them."""
    if not repo.config(r"^notes\.rewriteref$"):
        repo = repo.configured({"notes.rewriteRef": "refs/notes/*"})
    repo.run("notes", "copy", "--for-rewrite=rebase", stdin=listing)
