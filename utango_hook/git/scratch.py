"""Indexes and repositories of our own, in which no hook of the user's fires."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from utango_hook.git.repo import Repo

_HOOKS_IN_CONFIG_SINCE = (2, 54)
# What decides a file's contents and a commit's form, and nothing about the repository's layout.
_BORROWED = r"^(filter|lfs|gpg|user|author|committer|i18n)\.|^core\.(autocrlf|eol|symlinks)$"


def without_hooks(repo: Repo) -> Repo:
    events = repo.config(r"^hook\..*\.event$") if repo.version >= _HOOKS_IN_CONFIG_SINCE else []
    disabled = {key.removesuffix("event") + "enabled": "false" for key, _ in events}
    return repo.configured({"core.hooksPath": os.devnull, **disabled})


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with TemporaryDirectory(prefix="git-untangle-", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


@contextmanager
def empty_index(repo: Repo) -> Iterator[Repo]:
    """It holds every file, whatever a sparse checkout leaves out."""
    with _index(repo) as scratch:
        yield scratch.configured({"core.sparseCheckout": "false", "index.sparse": "false"})


@contextmanager
def index_copy(repo: Repo) -> Iterator[Repo]:
    with _index(repo) as scratch:
        if os.path.exists(repo.index_file):
            shutil.copy2(repo.index_file, scratch.index_file)
        yield scratch


@contextmanager
def _index(repo: Repo) -> Iterator[Repo]:
    # A split index would leave its shared part behind in the user's repository.
    quiet = without_hooks(repo).configured({"core.fsmonitor": "false", "core.splitIndex": "false"})
    with scratch_folder() as folder:
        yield quiet.using(GIT_INDEX_FILE=str(folder / "index"))


def _borrow_objects(repo: Repo, folder: Path) -> None:
    objects = os.path.join(repo.root, repo.text("rev-parse", "--git-path", "objects"))
    (folder / "info").mkdir(exist_ok=True)
    (folder / "info/alternates").write_bytes(os.fsencode(objects) + b"\n")


@contextmanager
def throwaway_objects(repo: Repo) -> Iterator[Repo]:
    """For reading text that the user never staged, which must not stay in their repository."""
    with scratch_folder() as folder:
        _borrow_objects(repo, folder)
        yield repo.using(GIT_OBJECT_DIRECTORY=str(folder))


def unbound_environment(repo: Repo) -> dict[str, str]:
    """The user's, without the variables that point git at this repository."""
    local = repo.text("rev-parse", "--local-env-vars").split()
    return {name: value for name, value in repo.environment.items() if name not in local}


def scratch_repo(repo: Repo, folder: Path) -> Repo:
    """It borrows objects and settings. A killed run leaves no trace, as a worktree would."""
    git_dir = folder / ".git"
    scratch = Repo(str(folder), str(git_dir), str(git_dir), unbound_environment(repo), repo.version)
    scratch = without_hooks(scratch)
    hashing = repo.text("rev-parse", "--show-object-format")
    scratch.run("init", "--quiet", "--template=", f"--object-format={hashing}")
    _borrow_objects(repo, git_dir / "objects")
    if os.path.exists(shallow := os.path.join(repo.common_dir, "shallow")):
        shutil.copy(shallow, git_dir)
    borrowed = [*repo.config(_BORROWED), ("lfs.storage", os.path.join(repo.common_dir, "lfs"))]
    for key, value in dict(borrowed).items():
        scratch.run("config", key, value or "true")
    return scratch


def keep_objects(store: Repo, repo: Repo, objects: Iterable[str]) -> None:
    """Copy them from `throwaway_objects` into the repository."""
    listing = "".join(f"{oid}\n" for oid in objects).encode()
    pack = store.run("pack-objects", "--stdout", "--quiet", "--local", "--window=0", stdin=listing)
    repo.run("unpack-objects", "-q", stdin=pack)
