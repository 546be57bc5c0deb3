"""The parts of a path, and the names by which files refer to each other."""

import re
from collections.abc import Iterable
from os.path import commonprefix

_TEST_AFFIX = r"^(test|spec)s?[-_]?|[-_.]?(test|spec)s?$"
_NAMED_BY_FOLDER = {"index", "__init__", "mod", "lib", "main"}


def base_name(path: str) -> str:
    return path.rpartition("/")[2]


def folder(path: str) -> str:
    return path.rpartition("/")[0]


def common_folder(paths: Iterable[str]) -> str:
    return "/".join(commonprefix([path.split("/")[:-1] for path in paths]))


def extension(path: str) -> str:
    return base_name(path).rpartition(".")[2].lower()


def stem(path: str) -> str:
    """The name by which other files refer to this one."""
    *folders, name = path.split("/")
    bare = name.lstrip(".").partition(".")[0]
    return folders[-1] if folders and bare in _NAMED_BY_FOLDER else bare


def topic(path: str) -> str:
    """The stem, but never that of a folder which every project has."""
    return stem(re.sub(r"(?<=.)/(src|lib|source)(?=/[^/]*$)", "", path))


def tested_name(path: str) -> str:
    return re.sub(_TEST_AFFIX, "", stem(path), flags=re.IGNORECASE) or stem(path)


def subject(path: str) -> str:
    """A key that a file shares with its tests, header and docs."""
    return re.sub(r"[-_]", "", tested_name(path).lower())
