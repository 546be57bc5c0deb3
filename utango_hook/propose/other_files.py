"""Whether files outside a change use a name that it renames."""

import glob
import os
import re
from collections.abc import Collection
from functools import cached_property

from utango_hook.change import paths
from utango_hook.change.diff import FileChange, split_lines
from utango_hook.git.objects import Entry
from utango_hook.git.repo import GitError, Repo
from utango_hook.mechanical.bindings import TOP, Bindings
from utango_hook.mechanical.parsed import parsed_versions
from utango_hook.mechanical.renamed_files import SEE_THEIR_FOLDER

_MOST_SEARCHED = 3000
_MOST_READ = 100
_SUFFIXES = ("js jsx mjs cjs ts tsx mts cts", "c h cc cpp cxx hh hpp", "java kt")


class OtherFiles:
    def __init__(self, repo: Repo, base: str | None) -> None:
        self._repo, self._base = repo, base
        self._answers: dict[tuple[bytes, str], dict[str, bool]] = {}

    @cached_property
    def _paths(self) -> list[str]:
        return (
            self._repo.naming("", "ls-tree", "-r", "--name-only", self._base) if self._base else []
        )

    def mention(self, changed: Collection[str | None], name: bytes, home: str) -> bool:
        if (name, home) not in self._answers:
            self._answers[name, home] = self._users(name, home)
        return any(uses and path not in changed for path, uses in self._answers[name, home].items())

    def _users(self, name: bytes, home: str) -> dict[str, bool]:
        own = paths.extension(home)
        suffixes = next((found.split() for found in _SUFFIXES if own in found.split()), [own])
        kin = [path for path in self._paths if path.rpartition(".")[2] in suffixes]
        within = home
        while within and sum(p.startswith(paths.folder(within)) for p in kin) <= _MOST_SEARCHED:
            within = paths.folder(within)
        patterns = [
            f":(glob){glob.escape(within)}{'/' * bool(within)}**/*.{suffix}" for suffix in suffixes
        ]
        try:
            search = (
                "grep",
                "-l",
                "-w",
                "-F",
                "--no-color",
                "-e",
                os.fsdecode(name),
                str(self._base),
            )
            found = self._repo.naming("", *search, "--", *patterns)[:_MOST_READ]
        except GitError:
            return {}  # Git reports no match as a failure.
        found = [own for own in found if "\n" not in own]
        return {
            (path := own.partition(":")[2]): _uses(path, content, name, home)
            for own, content in zip(found, self._repo.objects(found), strict=True)
        }


def _uses(path: str, content: bytes, name: bytes, home: str) -> bool:
    """It can see the defining file, has the name in its code, and defines no namesake."""
    folder = paths.folder(home)
    is_go = home.endswith(".go")
    module = os.fsencode(paths.base_name(folder) if is_go else paths.stem(home))
    is_near = paths.extension(home) in SEE_THEIR_FOLDER and paths.folder(path) == folder
    if not is_near and not re.search(
        rb"""(?:import|from|require|use|include|^\s*").*\b""" + re.escape(module) + rb"\b",
        content,
        re.MULTILINE,
    ):
        return False
    file = FileChange(None, Entry(path, "", ""), (), ([], split_lines(content)))
    if not (versions := parsed_versions(file)):
        return False
    found = Bindings(versions[1], {module}).of(name)
    defined = {own.symbol for own in found if own.defines}
    return any(own.symbol not in defined and own.symbol[0] == TOP for own in found)
