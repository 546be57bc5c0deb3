"""Reading and writing commit objects."""

from collections.abc import Sequence
from typing import NamedTuple

from utango_hook.git.repo import Repo

_FIELDS = ("%H", "%T", "%P", "%an", "%ae", "%ad", "%(trailers:only,unfold)", "%B")


class Author(NamedTuple):
    name: str
    email: str
    date: str

    def __str__(self) -> str:
        return f"{self.name} <{self.email}>"


class Commit(NamedTuple):
    oid: str
    tree: str
    parents: list[str]
    author: Author
    trailers: list[str]
    message: str

    @property
    def parent(self) -> str | None:
        return self.parents[0] if self.parents else None

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def read_commits(repo: Repo, *selection: str) -> list[Commit]:
    """Oldest first. `selection` is as for `git rev-list`."""
    layout = ("--no-commit-header", "--date=raw", "--encoding=UTF-8", "--topo-order", "--reverse")
    template = "--format=" + "".join(field + "%x00" for field in _FIELDS)
    output = repo.run("rev-list", *layout, template, *selection, "--")
    fields = iter(output.decode(errors="surrogateescape").split("\0"))
    rows = zip(*[fields] * len(_FIELDS))
    return [
        Commit(oid.strip(), tree, parents.split(), Author(*author), trailers.split("\n")[:-1], body)
        for oid, tree, parents, *author, trailers, body in rows
    ]


def write_commit(
    repo: Repo,
    tree: str,
    parents: Sequence[str | None],
    message: str,
    author: Author | None = None,
    signing: str = "--no-gpg-sign",
) -> str:
    if author:
        name, email, date = author
        repo = repo.using(GIT_AUTHOR_NAME=name, GIT_AUTHOR_EMAIL=email, GIT_AUTHOR_DATE="@" + date)
    links = [word for parent in parents if parent for word in ("-p", parent)]
    command = ("-c", "i18n.commitEncoding=UTF-8", "commit-tree", signing, *links, tree)
    return repo.text(*command, stdin=message.encode(errors="surrogateescape"))


def write_scratch_commit(
    repo: Repo, tree: str, parents: Sequence[str | None], message: str = "Scratch\n"
) -> str:
    """For our own bookkeeping: unsigned, and made even where no identity is set."""
    names = {
        f"GIT_{who}_{what}": "git-untangle"
        for who in ("AUTHOR", "COMMITTER")
        for what in ("NAME", "EMAIL")
    }
    return write_commit(repo.using(**names), tree, parents, message)


def with_trailers(repo: Repo, message: str, trailers: Sequence[str]) -> str:
    missing = [f"--trailer={line}" for line in trailers if line not in message.split("\n")]
    if not missing:
        return message
    command = ("interpret-trailers", "--no-divider", "--if-exists=addIfDifferent", *missing)
    text = repo.run(*command, stdin=message.encode(errors="surrogateescape"))
    return text.decode(errors="surrogateescape")
