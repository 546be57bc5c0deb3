"""Making a plan's commits. Nothing that the user can see changes until the one ref move."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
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
from utango_hook.git.refs import Move, local_refs, short_name
from utango_hook.git.repo import GitError, Repo
from utango_hook.git.trailers import signed_off, with_trailers
from utango_hook.launcher import command
from utango_hook.plan.groups import Plan
from utango_hook.rewrite.records import exclusively
from utango_hook.rewrite.replaced_commits import Credit, credits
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


class Done(NamedTuple):
    """The plan's commits, without the replayed ones, and what else the user has to know."""

    commits: list[Commit]
    notes: list[str]


class _Wanted(NamedTuple):
    repo: Repo  # Its environment names the author.
    tree: str
    message: bytes
    succeeds: tuple[Commit, ...]


def commit_plan(source: Source, plan: Plan, options: Options) -> Done:
    with exclusively(source.repo):
        return _Split(source, options).make(plan)


class _Split:
    def __init__(self, source: Source, options: Options) -> None:
        repo = source.repo
        self.repo, self.source, self.options = repo, source, options
        self.hooks, self.rules = Hooks(repo), MessageRules(repo)
        self.replaced = source.replaced(options.force)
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
        wanted = self._wanted(plan, trees)
        try:
            made = list(self._written(wanted))
            source.require_current(trees[-1])
            places = self._places(made, trees[:count])
            moves, notes = self._stacked(places)
            source.finish([Move(source.branch, source.head, made[-1]), *moves], made[0], index)
        except GitError as error:
            raise UntangleError(f"{error}; nothing was committed") from None
        self._announce(made, wanted, dict.fromkeys(self.replaced.oids, made[count - 1]) | places)
        commits = read_commits(self.repo, f"-{count}", made[count - 1])
        return Done(commits, [*notes, *self._lost_signatures()])

    def _wanted(self, plan: Plan, trees: list[str]) -> list[_Wanted]:
        source, replaced = self.source, self.replaced.regrouped
        groups = (plan.on(source.change) if replaced else plan).committed
        people = credits(self.repo, source.change, replaced, groups)
        with self._guarded(
            trees[len(groups) - 1], "pre-commit", "prepare-commit-msg", "commit-msg"
        ) as shown:
            if not self.options.no_verify and self.hooks.has("pre-commit"):
                source.run_pre_commit(self.hooks, self._by(None).using(**shown), trees[-1])
            pieces = [
                self._piece(t, g.message, own, shown) for t, g, own in zip(trees, groups, people)
            ]
        return pieces + [
            _Wanted(self._by(c.author), c.tree, self.rules.encoding.encode(c.message), (c,))
            for c in self.replaced.later
        ]

    def _places(self, made: list[str], trees: list[str]) -> dict[str, str]:
        """A replaced commit's place in history goes to the new one that has its tree."""
        by_tree = dict(zip(trees, made))
        places = {c.oid: by_tree[c.tree] for c in self.replaced.regrouped if c.tree in by_tree}
        return places | {c.oid: new for c, new in zip(self.replaced.later, made[len(trees) :])}

    def _announce(self, made: list[str], wanted: list[_Wanted], rewritten: dict[str, str]) -> None:
        with self._guarded(None, "post-commit", "post-rewrite"):
            for commit in wanted:
                self.hooks.run(commit.repo, "post-commit")
            if rewritten:
                heirs = {c.oid: new for new, own in zip(made, wanted) for c in own.succeeds}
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
        parent = self.source.base
        for repo, tree, message, succeeds in wanted:
            extra = self.headers[succeeds[0].oid].extra if succeeds else b""
            yield (parent := write_commit(repo, tree, [parent], message, self.signing, extra))

    def _stacked(self, places: dict[str, str]) -> tuple[list[Move], list[str]]:
        """The other branches that move along, and a word on them and on those that stay."""
        if not self.replaced.oids:
            return [], []
        refs = local_refs(self.repo, "--contains", self.replaced.oids[0])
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

    def _lost_signatures(self) -> Iterator[str]:
        signed = sum(headers.is_signed for headers in self.headers.values())
        if signed and self.signing == UNSIGNED:
            yield f"Dropped {counted(signed, 'signature')}. To sign, undo this and add -S."


def _listing(pairs: dict[str, str]) -> bytes:
    return "".join(f"{old} {new}\n" for old, new in pairs.items()).encode()


def _copy_notes(repo: Repo, listing: bytes) -> None:
    """Left to itself, git copies none until notes.rewriteRef names them."""
    if not repo.config(r"^notes\.rewriteref$"):
        repo = repo.configured({"notes.rewriteRef": "refs/notes/*"})
    repo.run("notes", "copy", "--for-rewrite=rebase", stdin=listing)
