"""Lines that name a file, and follow it to its new path."""

import os
import re
from collections.abc import Mapping
from os.path import commonprefix

from utango_hook.change.diff import Change, FileChange
from utango_hook.change.layers import Interim
from utango_hook.change.paths import extension, folder
from utango_hook.change.roles import Role, role_of
from utango_hook.graph.languages import is_source
from utango_hook.mechanical.imported import module_named, module_of_file

Renames = Mapping[str, str]

SEE_THEIR_FOLDER = ("go", "java", "kt", "cs")
NAMES_A_FILE = re.compile(
    rb"""\s*(?:#\s*include|import|from|(?:pub\S* )?(?:use|mod)|using|package"""
    rb"""|namespace|require\w*)\b"""
    rb"""|.*\b(?:from|require\(|import\(|mock\() ?['"]|\s*\w* ?"[\w./-]+"\s*$"""
)
_PATH = re.compile(rb"[\w@~.-]*(?:(?:[/\\]|::)[\w@.-]*)*")


def renames_in(change: Change) -> dict[str, str]:
    """A new suffix means another language or tool."""
    return {
        file.old.path: file.path
        for file in change.files
        if file.old
        and file.old.path != file.path
        and extension(file.old.path) == extension(file.path)
    }


def follows_a_rename(file: FileChange, before: bytes, after: bytes, renames: Renames) -> bool:
    is_code = is_source(file.path) and role_of(file.path) is not Role.BUILD
    old, new = (_PATH.findall(line) for line in (before, after))
    if (is_code and not NAMES_A_FILE.match(before)) or _PATH.sub(b"", before) != _PATH.sub(
        b"", after
    ):
        return False
    return (
        len(old) == len(new)
        and old != new
        and all(a == b or _is_same_target(file, a, b, renames) for a, b in zip(old, new))
    )


def _is_same_target(file: FileChange, before: bytes, after: bytes, renames: Renames) -> bool:
    old, new = (
        module_named(re.sub(rb"::|\\", b".", text), path)
        for text, path in ((before, file.old_path or file.path), (after, file.path))
    )
    if old == new:
        return before.startswith(b".") and after.startswith(b".")
    for was, now in renames.items():
        source, target = module_of_file(was), module_of_file(now)
        (shared, x, y, tail), (_, a, b, rest) = _difference(source, target), _difference(old, new)
        if (x, y) == (a, b) and (not tail or not rest or tail[0] == rest[0]) and (shared or x or y):
            return True
    return False


def _difference(old: tuple[str, ...], new: tuple[str, ...]) -> list[tuple[str, ...]]:
    """What both start with, what only the one and the other have, and what both end with."""
    start = len(commonprefix([old, new]))
    end = len(commonprefix([old[start:][::-1], new[start:][::-1]]))
    return [
        old[:start],
        old[start : len(old) - end],
        new[start : len(new) - end],
        old[len(old) - end :],
    ]


def still_imports(file: FileChange, lines: list[bytes], renames: Renames) -> bool:
    """Whether an import among the lines names a renamed file by its old path."""
    gone = {module_of_file(path) for path in renames if is_source(path)}
    gone -= set(map(module_of_file, renames.values()))
    for line in filter(NAMES_A_FILE.match, lines) if gone and is_source(file.path) else ():
        for text in filter(None, _PATH.findall(line)):
            named = module_named(re.sub(rb"::|\\", b".", text), file.path)
            ends = (own[-len(named) :] for own in gone)
            if named in gone or (
                named in ends
                and named not in (module_of_file(p)[-len(named) :] for p in renames.values())
            ):
                return True
    return False


def is_left_behind(file: FileChange, interim: Interim | None, renames: Renames) -> bool:
    """Whether a line that names a renamed file is mended only after the step, as Rust's `mod`."""
    modules = {os.fsencode(part) for path in renames for part in module_of_file(path)[-1:]}
    is_build = role_of(file.path) is Role.BUILD
    if not modules or not (is_build or is_source(file.path)):
        return False
    old, new = file.versions
    lines = (interim and interim.lines) or old
    if lines != new and any(
        extension(path) == extension(file.path) in SEE_THEIR_FOLDER and folder(path) != folder(now)
        for path, now in renames.items()
    ):
        return True  # Its neighbours used it without naming it, so any edit may be such a mend.
    stale = set(lines).intersection(old).difference(new)
    return any(
        (is_build or NAMES_A_FILE.match(line))
        and not modules.isdisjoint(re.findall(rb"[\w-]+", line))
        for line in stale
    )
