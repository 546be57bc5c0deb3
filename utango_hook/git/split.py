"""Making a plan's commits. Nothing that the user can see changes until the one ref move."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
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
from utango_hook.git.heritage import Credit, credits
from utango_hook.git.hooks import Hooks
from utango_hook.git.messages import MessageRules, read_prepared, set_prepared
from utango_hook.git.records import exclusively
from utango_hook.git.refs import Move, local_refs, require_unpublished, short_name
from utango_hook.git.repo import GitError, Repo
from utango_hook.git.rescue import unstaged_edits_saved
from utango_hook.git.target import Target, checked_trees, require_unchanged
from utango_hook.git.undo import move_undoably
from utango_hook.plan.groups import Plan
from utango_hook.text import counted, shortlist
from utango_hook.trailers import signed_off, with_trailers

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


def split(repo: Repo, target: Target, plan: Plan, options: Options) -> Done:
    with exclusively(repo):
        return _Split(repo, target, options).make(plan)


class _Split:
    def __init__(self, repo: Repo, target: Target, options: Options) -> None:
        self.repo, self.target, self.options = repo, target, options
        self.hooks, self.rules = Hooks(repo), MessageRules(repo)
        self.descendants = require_rewritable(repo, target, options.force)
        self.replaced = [*target.commits, *self.descendants]
        self.headers = read_headers(repo, [commit.oid for commit in self.replaced])
        # `commit-tree` ignores the setting.
        self.signing = options.sign or ("-S" if repo.is_enabled("commit.gpgsign") else UNSIGNED)

    def make(self, plan: Plan) -> Done:
        repo, target = self.repo, self.target
        groups = [group for group in plan.groups if group.commit]
        if target.commits and len(groups) < len(plan.groups):
            raise UntangleError(
                "every group of an existing commit must be committed; drop `commit: false`"
            )
        trees = checked_trees(repo, target, plan)
        with self._guarded("pre-commit", "prepare-commit-msg", "commit-msg"):
            if not target.commits and not self.options.no_verify and self.hooks.has("pre-commit"):
                self.hooks.require(self._by(None), "pre-commit")
                require_unchanged(repo, target, trees[-1], "your pre-commit hook changed")
            pieces = zip(trees, groups, credits(repo, target, groups))
            wanted = [self._piece(tree, group.message, credit) for tree, group, credit in pieces]
        wanted += [
            _Wanted(self._by(c.author), c.tree, self.rules.encoding.encode(c.message), (c,))
            for c in self.descendants
        ]
        try:
            made = list(self._written(wanted))
            require_unchanged(repo, target, trees[-1])
            # A replaced commit's place in history goes to the new one that has its tree.
            old = [commit.oid for commit in self.replaced]
            places = {c.oid: n for c in target.commits for n, t in zip(made, trees) if t == c.tree}
            places |= zip(old[len(target.commits) :], made[len(groups) :], strict=True)
            moves, notes = self._stacked(places)
            prepared = {} if target.commits else read_prepared(repo)
            moves = [Move(target.branch, target.head, made[-1]), *moves]
            move_undoably(repo, moves, made[0], prepared)
        except GitError as error:
            raise UntangleError(f"{error}; nothing was committed") from None
        if prepared:
            set_prepared(repo, {})
        with self._guarded("post-commit", "post-rewrite"):
            for commit in wanted:
                self.hooks.run(commit.repo, "post-commit")
            if target.commits:
                heirs = {c.oid: new for new, own in zip(made, wanted) for c in own.succeeds}
                _copy_notes(repo, _listing(heirs))
                ends = dict.fromkeys(old, made[len(groups) - 1]) | places
                self.hooks.after_rewrite(repo, _listing(ends))
        commits = read_commits(repo, f"-{len(groups)}", made[len(groups) - 1])
        return Done(commits, [*notes, *self._lost_signatures()])

    def _guarded(self, *hooks: str) -> AbstractContextManager[None]:
        is_at_risk = any(map(self.hooks.has, hooks)) and not self.repo.is_bare
        return unstaged_edits_saved(self.repo) if is_at_risk else nullcontext()

    def _by(self, author: Person | None) -> Repo:
        encoding = self.rules.encoding
        return as_author(
            self.repo, author or current_person(self.repo, "AUTHOR", encoding), encoding
        )

    def _piece(self, tree: str, message: str, credit: Credit) -> _Wanted:
        kept = next((c.oid for c in credit.succeeds if message.startswith(c.subject)), None)
        message = with_trailers(message.replace("\r\n", "\n"), credit.trailers)
        if self.options.signoff:
            committer = current_person(self.repo, "COMMITTER", self.rules.encoding)
            message = signed_off(message, str(committer))
        repo, verify = self._by(credit.author), not self.options.no_verify
        content = self.rules.cleaned(
            self.hooks.message(repo, self.rules.tidied(message), kept, verify)
        )
        if not re.sub(rb"(?m)^Signed-off-by: .*", b"", content).strip():
            raise UntangleError(
                "a message is empty after your hooks and commit.cleanup, so nothing was committed; "
                "reword it"
            )
        return _Wanted(repo, tree, content, credit.succeeds)

    def _written(self, wanted: list[_Wanted]) -> Iterator[str]:
        parent = self.target.base
        for repo, tree, message, succeeds in wanted:
            extra = self.headers[succeeds[0].oid].extra if succeeds else b""
            yield (parent := write_commit(repo, tree, [parent], message, self.signing, extra))

    def _stacked(self, places: dict[str, str]) -> tuple[list[Move], list[str]]:
        """The other branches that move along, and a word on them and on those that stay."""
        if not self.replaced:
            return [], []
        refs = local_refs(self.repo, "--contains", self.replaced[0].oid)
        refs = [ref for ref in refs if ref.name != self.target.branch]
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


def require_rewritable(repo: Repo, target: Target, force: bool) -> list[Commit]:
    """The commits after the target, which have to be replayed."""
    if not target.commits:
        return []
    tip = target.commits[-1].oid
    if not target.head or not repo.is_ancestor(tip, target.head):
        raise UntangleError(f"{tip[:10]} is not on the current branch; switch to one that has it")
    descendants = read_commits(repo, target.head, "^" + tip)
    for commit in descendants:
        if len(commit.parents) > 1:
            raise UntangleError(
                f"the merge {commit.oid[:10]} comes after {tip[:10]} and cannot be replayed; "
                "split the commit on its own branch and merge again"
            )
    if not force:
        require_unpublished(repo, target.commits[0].oid, target.branch)
    return descendants
