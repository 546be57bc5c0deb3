"""Untracked files that a commit needs, and that its author is about to forget."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from utango_hook.change import paths
from utango_hook.change.diff import NEW, Change, Line
from utango_hook.change.words import names_on
from utango_hook.graph.languages import is_source

_IMPORT = re.compile(
    rb"\b(?:import|from|require\w*|include\w*|use|mod|source|load)\b|^\s*\"\S+\"\s*$"
)
_DEFINED = re.compile(rb"(?m)^[a-z ]*\b(?:func|fun|type|class|interface|enum|record) +(\w{3,})")
_SEE_THEIR_FOLDER = ("go", "java", "kt", "cs")  # Without any import.
_MOST_FILES = 2000
_READ_BYTES = 1 << 17


def files_used_by(change: Change, lines: Iterable[Line], left: list[str], root: str) -> list[str]:
    added = defaultdict(list)
    for line in lines if left else ():
        if line.side == NEW:
            added[change.files[line.file].path].append(change.text(line))
    code = [text for texts in added.values() for text in texts]
    imported, mentioned = set(names_on([*filter(_IMPORT.search, code)])), set(names_on(code))
    spelled = set(re.findall(rb"[-\w.]+", b" ".join(code)))
    homes = {(paths.folder(path), paths.extension(path)) for path in added}
    suffixes = {suffix for _, suffix in homes}

    def is_used(path: str) -> bool:
        name, suffix = paths.base_name(path), paths.extension(path)
        if "." in name[1:] and os.fsencode(name) in spelled:
            return True
        if suffix in _SEE_THEIR_FOLDER and (paths.folder(path), suffix) in homes:
            with suppress(OSError), open(os.path.join(root, path), "rb") as file:
                return not mentioned.isdisjoint(_DEFINED.findall(file.read(_READ_BYTES)))
        stem = paths.base_name(paths.folder(path)) if suffix == "go" else paths.stem(path)
        is_code = is_source(path) and any(is_source(f".{own}") for own in suffixes)
        return is_code and bool(stem) and imported.issuperset(names_on([os.fsencode(stem)]))

    return list(filter(is_used, left[:_MOST_FILES]))
