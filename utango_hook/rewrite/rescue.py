"""A saved copy of unstaged edits, since the user's hooks may hide them and never bring them back.

The copy is a patch for each file. `git apply` refuses one that does not fit, so restoring can never
overwrite newer work.
"""

import re
import shlex
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from utango_hook.change.words import essence
from utango_hook.files import write_whole
from utango_hook.git.repo import Repo
from utango_hook.rewrite.records import record_names, records_folder

_PATCH = (
    *("--patch", "--binary", "--no-renames", "--ignore-submodules=all", "-U3"),
    *("--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"),
)
_APPLY = ("apply", "--whitespace=nowarn")
_KIND = "unstaged"


@contextmanager
def unstaged_edits_saved(repo: Repo) -> Iterator[None]:
    folder = save_patches(repo, patches_of(repo, "diff-files"))
    try:
        yield
    finally:
        _drop_what_is_held(repo, folder)


def patches_of(repo: Repo, command: str, *trees: str) -> list[bytes]:
    """One for each file. A file that changes its type has two parts with the same heading."""
    parts: dict[bytes, bytes] = defaultdict(bytes)
    for part in re.split(rb"(?m)^(?=diff --git )", repo.run(command, *_PATCH, *trees))[1:]:
        parts[part.partition(b"\n")[0]] += part
    return list(parts.values())


def save_patches(repo: Repo, patches: list[bytes]) -> Path:
    folder = records_folder(repo) / f"{_KIND}-{time.time_ns()}"
    for number, patch in enumerate(patches, 1):
        write_whole(folder / f"{number}.patch", patch)
    return folder


def rescue_notices(repo: Repo) -> Iterator[str]:
    """Lines about saved edits that the working files lack. The other copies are dropped."""
    for name in record_names(repo, _KIND):
        folder = records_folder(repo) / name
        if not (lost := _drop_what_is_held(repo, folder)):
            continue
        yield f"your files lack unstaged edits that were saved in {folder} before your hooks ran"
        if fitting := [str(file) for file in lost if _applies(repo, file)]:
            yield f"  to restore them: {shlex.join(['git', '-C', repo.root, *_APPLY, *fitting])}"
        for file in lost:
            if str(file) not in fitting:
                yield f"  {_path_in(repo, file)} has changed since; copy by hand from {file}"
        yield f"  to drop the copy: {shlex.join(['rm', '-r', str(folder)])}"


def _drop_what_is_held(repo: Repo, folder: Path) -> list[Path]:
    """Gives the patches that are left."""
    saved = sorted(folder.glob("*.patch"))
    now = set(patches_of(repo, "diff-files")) if saved else set()
    for file in saved:
        if file.read_bytes() in now or _is_held(repo, file):
            file.unlink()
    if not (lost := [file for file in saved if file.exists()]):
        shutil.rmtree(folder, ignore_errors=True)
    return lost


def _is_held(repo: Repo, patch: Path) -> bool:
    """Also among newer edits, or as a formatter has laid it out."""
    if _applies(repo, patch):
        return False
    if _applies(repo, patch, "--reverse"):
        return True
    runs = re.findall(rb"(?m)(?:^\+.*\n)+", patch.read_bytes().partition(b"\n@@")[2])
    file = Path(repo.root, _path_in(repo, patch))
    if not runs or not file.is_file():
        return False
    held = essence(file.read_bytes())
    return all(essence(re.sub(rb"(?m)^\+", b"", run)) in held for run in runs)


def _applies(repo: Repo, patch: Path, *options: str) -> bool:
    return repo.ask(*_APPLY, "--check", *options, str(patch)) is not None


def _path_in(repo: Repo, patch: Path) -> str:
    return repo.text(*_APPLY, "--numstat", "-z", str(patch)).split("\0")[0].split("\t", 2)[2]
