"""Giving a scratch checkout the project's installed packages, and none of its working files."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from utango_hook.git.repo import Repo
from utango_hook.git.scratch import unbound_environment

_REDIRECTOR = Path(__file__).with_name("redirect_imports.py")
_INSTALLED = re.compile(r"(^|/)(node_modules/|[^/]+\.egg-info/|_version\.py)$")
_MARKERS = ("pyvenv.cfg", "autoload.php")  # Of a virtual environment and of Composer's folder.
_CACHES = (".cache", ".vite", ".vitest")  # They hold builds of the working files.
# The files in which installers write down where the project is.
_NAMES_PATHS = re.compile(r"/(bin|Scripts|\.bin)/[^/]+$|\.(pth|egg-link)$|/_+editable[^/]*$")
_MAX_COPIED_BYTES = 1 << 20


def copy_dependencies(repo: Repo, checkout: Path) -> list[Path]:
    """Copies, since the command may install into them, and their links lead to the project."""
    root, copies = Path(repo.root), []
    for path in _installed(repo):
        copies.append(checkout / path)
        copies[-1].parent.mkdir(parents=True, exist_ok=True)
        _copy(os.path.normpath(root / path), str(copies[-1]), repo.root, str(checkout))
    return copies


def redirected_environment(repo: Repo, checkout: Path, helpers: Path) -> dict[str, str]:
    """Paths into the project lead into the checkout, also those of a Python installed elsewhere."""

    def moved(path: str) -> str:
        twin = _relocated(os.path.realpath(path), repo.root, str(checkout))
        is_ours = os.path.isabs(path) and Path(twin).is_relative_to(checkout)
        return twin if is_ours and os.path.exists(twin) else path

    environment = {
        name: os.pathsep.join(map(moved, value.split(os.pathsep)))
        for name, value in unbound_environment(repo).items()
    }
    helpers.mkdir(exist_ok=True)
    shutil.copy(_REDIRECTOR, helpers / "sitecustomize.py")
    imports = [str(helpers), *filter(None, [environment.get("PYTHONPATH")])]
    return environment | {
        "PWD": str(checkout),
        "PYTHONPATH": os.pathsep.join(imports),
        "UNTANGLE_PROJECT": repo.root,
        "UNTANGLE_CHECKOUT": str(checkout),
    }


def _installed(repo: Repo) -> Iterator[str]:
    listing = "" if repo.is_bare else repo.text("ls-files", "-z", "--others", "--directory")
    for path in listing.split("\0")[:-1]:
        is_marked = any(os.path.exists(os.path.join(repo.root, path, name)) for name in _MARKERS)
        if is_marked or _INSTALLED.search(path):
            yield path


def _copy(source: str, target: str, root: str, checkout: str) -> None:
    if os.path.islink(source):
        whole = os.path.normpath(os.path.join(os.path.dirname(source), os.readlink(source)))
        os.symlink(_relocated(whole, root, checkout), target)
    elif os.path.isdir(source):
        os.mkdir(target)
        for name in set(os.listdir(source)).difference(_CACHES):
            _copy(os.path.join(source, name), os.path.join(target, name), root, checkout)
    elif os.path.getsize(source) > _MAX_COPIED_BYTES:
        os.symlink(source, target)  # Installers replace such a file, and never write into it.
    elif os.path.isfile(source):
        shutil.copy2(source, target)
        if _NAMES_PATHS.search(source.replace(os.sep, "/")):
            content = Path(source).read_bytes()
            if b"\0" not in content and os.fsencode(root) in content:
                Path(target).write_bytes(
                    os.fsencode(_relocated(os.fsdecode(content), root, checkout))
                )


def _relocated(text: str, root: str, checkout: str) -> str:
    return re.sub(re.escape(root) + r"(?![\w.-])", lambda _: checkout, text)
