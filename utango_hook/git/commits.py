"""Reading and writing commit objects."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.git.repo import Repo
from utango_hook.git.scratch import scratch_folder, scratch_repo
from utango_hook.git.trailers import trailers_of

UNSIGNED = "--no-gpg-sign"

_FIELDS = ("%H", "%T", "%P", "%an", "%ae", "%ad", "%B")
_SIGNATURES = (b"gpgsig", b"gpgsig-sha256")
_WRITTEN_ANEW = (b"tree", b"parent", b"author", b"committer", b"encoding", *_SIGNATURES)


class Person(NamedTuple):
    name: str
    email: str
    date: str

    def __str__(self) -> str:
        return f"{self.name} <{self.email}>"


class Commit(NamedTuple):
    oid: str
    tree: str
    parents: list[str]
    author: Person
    message: str

    @property
    def parent(self) -> str | None:
        return self.parents[0] if self.parents else None

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def trailers(self) -> list[str]:
        return trailers_of(self.message)


class Headers(NamedTuple):
    """`extra` are those that git does not write itself, such as Jujutsu's change-id."""

    extra: bytes = b""
    is_signed: bool = False


def read_commits(repo: Repo, *selection: str) -> list[Commit]:
    """Oldest first. `selection` is as for `git rev-list`."""
    layout = ["--no-commit-header", "--date=raw", "--encoding=UTF-8", "--reverse"]
    # To sort by ancestry, git reads the whole history. A single line of it is in order anyway.
    layout += ["--topo-order"] * {"-1", "--first-parent"}.isdisjoint(selection)
    template = "--format=" + "".join(field + "%x00" for field in _FIELDS)
    output = repo.run("rev-list", *layout, template, *selection, "--")
    fields = iter(output.decode(errors="surrogateescape").split("\0"))
    return [
        Commit(oid.strip(), tree, parents.split(), Person(*author), body)
        for oid, tree, parents, *author, body in zip(*[fields] * len(_FIELDS))
    ]


def read_headers(repo: Repo, commits: list[str]) -> dict[str, Headers]:
    found = {}
    for oid, content in zip(commits, repo.objects(commits), strict=True):
        fields = re.findall(rb"(?m)^((\S+) .*\n(?: .*\n)*)", content.partition(b"\n\n")[0] + b"\n")
        extra = b"".join(field for field, name in fields if name not in _WRITTEN_ANEW)
        found[oid] = Headers(extra, any(name in _SIGNATURES for _, name in fields))
    return found


class Encoding(NamedTuple):
    """That of i18n.commitEncoding, in which git and hooks expect messages and names."""

    name: str

    @classmethod
    def of(cls, repo: Repo) -> Encoding:
        return cls(repo.ask("config", "i18n.commitEncoding") or "UTF-8")

    def encode(self, text: str) -> bytes:
        try:
            return text.encode(self.name, "surrogateescape")
        except UnicodeEncodeError as error:
            raise UntangleError(
                f"i18n.commitEncoding is {self.name}, which has no `{text[error.start]}`; "
                "reword the message or change the setting"
            ) from None
        except LookupError:
            raise self._unknown() from None

    def decode(self, content: bytes) -> str:
        try:
            return content.decode(self.name, "surrogateescape")
        except LookupError:
            raise self._unknown() from None

    def _unknown(self) -> UntangleError:
        return UntangleError(f"i18n.commitEncoding is `{self.name}`, which is unknown; correct it")


def current_person(repo: Repo, role: str, encoding: Encoding) -> Person:
    """`role` is AUTHOR or COMMITTER."""
    name, email, date = re.split("[<>]", encoding.decode(repo.run("var", f"GIT_{role}_IDENT")))
    return Person(name.strip(), email, date.strip())


def as_author(repo: Repo, author: Person, encoding: Encoding) -> Repo:
    name, email, date = (os.fsdecode(encoding.encode(field)) for field in author)
    return repo.using(GIT_AUTHOR_NAME=name, GIT_AUTHOR_EMAIL=email, GIT_AUTHOR_DATE="@" + date)


def write_commit(
    repo: Repo,
    tree: str,
    parents: Sequence[str | None],
    message: bytes,
    signing: str = UNSIGNED,
    extra_headers: bytes = b"",
) -> str:
    """`signing` is an option of `git commit-tree`."""
    links = [word for parent in parents if parent for word in ("-p", parent)]
    if not extra_headers:
        return repo.text("commit-tree", signing, *links, tree, stdin=message)
    [plain] = repo.objects([write_commit(repo, tree, parents, message)])
    commit = _stored(repo, plain.replace(b"\n\n", b"\n" + extra_headers + b"\n", 1))
    return commit if signing == UNSIGNED else _signed(repo, commit, signing)


def _signed(repo: Repo, commit: str, signing: str) -> str:
    """Of git's commands, only `commit --amend` both signs and keeps unknown headers."""
    with scratch_folder() as folder:
        scratch = scratch_repo(repo, folder)
        scratch.run("update-ref", "--no-deref", "HEAD", commit)
        as_it_is = ("--only", "--no-edit", "--cleanup=verbatim", "--allow-empty")
        scratch.run("commit", "--amend", "--quiet", "--allow-empty-message", *as_it_is, signing)
        return _stored(repo, scratch.objects(["HEAD"])[0])


def _stored(repo: Repo, content: bytes) -> str:
    return repo.text("hash-object", "-w", "-t", "commit", "--stdin", stdin=content)


def write_scratch_commit(repo: Repo, tree: str, parents: Sequence[str | None]) -> str:
    """For our own bookkeeping: unsigned, and made even where no identity is set."""
    names = {
        f"GIT_{who}_{what}": "git-untangle"
        for who in ("AUTHOR", "COMMITTER")
        for what in ("NAME", "EMAIL")
    }
    return write_commit(repo.using(**names), tree, parents, b"Scratch\n")
