"""Putting our line into the plain pre-commit hook, and taking it out again."""

import os
import re
from pathlib import Path

from utango_hook.errors import UntangleError
from utango_hook.git.hooks import hooks_folder
from utango_hook.git.repo import Repo

_MARK = b"# added by git untangle install"
_SHEBANG = b"#!/bin/sh\n"
_SHELL_SCRIPT = re.compile(rb"#![^\r\n]*\b(?:ba|da|k|z)?sh\b[^\r\n]*\n")
_MOVED = "pre-commit.before-untangle"
_CHAIN = f'exec "$(dirname "$0")/{_MOVED}" "$@" '.encode() + _MARK + b"\n"


def install(repo: Repo, command: str, force: bool) -> Path:
    """A shell hook keeps its name, which some rely on; any other is moved aside and called."""
    folder = hooks_folder(repo)
    if not force and not folder.resolve().is_relative_to(Path(repo.common_dir).resolve()):
        raise UntangleError(
            f"hooks are in {folder}, which may be shared or tracked; add the line `git untangle "
            "hook` to its pre-commit hook (with husky, to .husky/pre-commit), or pass --force"
        )
    uninstall(repo)
    hook = folder / "pre-commit"
    # Only a verdict stops the commit. An installation that cannot be imported has its status too.
    script = f"{command} hook || [ $? -ne 1 ] || ! {command} --version >/dev/null 2>&1 || exit 1 "
    line = os.fsencode(script) + _MARK + b"\n"
    if not os.path.lexists(hook):
        _write(hook, _SHEBANG + line)
        return hook
    if not os.access(hook, os.X_OK):
        raise UntangleError(f"{hook} exists but is not executable; make it so or remove it first")
    existing = hook.read_bytes()
    if not hook.is_symlink() and (shebang := _SHELL_SCRIPT.match(existing)):
        _write(hook, shebang[0] + line + existing[shebang.end() :])
    elif os.path.lexists(folder / _MOVED):
        raise UntangleError(f"{folder / _MOVED} is in the way; move or remove it first")
    else:
        hook.rename(folder / _MOVED)
        _write(hook, _SHEBANG + line + _CHAIN)
    return hook


def uninstall(repo: Repo) -> bool:
    folder, found = hooks_folder(repo), False
    # The pre-commit framework moves a hook that it finds to the second name, and still runs it.
    for hook in (folder / "pre-commit", folder / "pre-commit.legacy"):
        if hook.is_symlink() or not hook.is_file() or _MARK not in (content := hook.read_bytes()):
            continue
        found = True
        rest = b"".join(line for line in content.splitlines(keepends=True) if _MARK not in line)
        if rest != _SHEBANG:
            _write(hook, rest + _CHAIN.replace(_MARK, b"") * (_CHAIN in content))
        elif _CHAIN in content and os.path.lexists(folder / _MOVED):
            (folder / _MOVED).replace(hook)
        else:
            hook.unlink()
    return found


def _write(hook: Path, content: bytes) -> None:
    hook.parent.mkdir(parents=True, exist_ok=True)
    partial = hook.with_suffix(".partial")
    partial.write_bytes(content)
    partial.chmod(hook.stat().st_mode if hook.exists() else 0o755)
    partial.replace(hook)
