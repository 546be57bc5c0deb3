"""What a file's path says about its role."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from os.path import commonprefix


class Role(IntEnum):
    SOURCE = 0
    TEST = 1
    DOC = 2
    CHANGELOG = 3
    BUILD = 4
    CI = 5
    SETTINGS = 6
    LOCK = 7
    GENERATED = 8


_ROLES = (
    (Role.LOCK, r"(\.lock|\.lockb|\.lockfile|[-.]lock\.(json|yaml)|/go\.sum|shrinkwrap\.json)$"),
    (
        Role.GENERATED,
        r"\.(snap|golden|map|min\.js|min\.css|pb\.go|pb\.cc|pb\.h|g\.cs|designer\.cs)$|_pb2\.pyi?$"
        r"|/__snapshots__/|[._]generated\.|\.(approved|verified)\.",
    ),
    (
        Role.CHANGELOG,
        r"/(change(s|log)|history|news|release.?notes)(\.(md|rst|txt|adoc))?$"
        r"|/(changelog|changelog\.d|\.changeset|news|newsfragments)/",
    ),
    (Role.CI, r"/\.(github/workflows|circleci|ci)/|/\.?(travis|gitlab-ci|appveyor|azure-pipe)"),
    (
        Role.BUILD,
        r"/(makefile[.\w]*|cmakelists\.txt|pom\.xml|package\.json|composer\.json|cargo\.toml"
        r"|go\.mod|pyproject\.toml|setup\.(py|cfg)|gemfile|pipfile|dockerfile|meson\.build"
        r"|requirements[-\w]*\.(txt|in))$|\.(gradle|kts|csproj|sln|props|cmake|mk|ac|m4|gemspec)$",
    ),
    (Role.TEST, r"[/._-](tests?|specs?|testdata|testing|fixtures)[/._-]|tests?\.(java|cs|kt|php)$"),
    (Role.DOC, r"\.(md|mdx|rst|adoc|txt|[1-8])$|/(docs?|documentation)/|/(readme|license|authors)"),
    (Role.SETTINGS, r"\.(json|ya?ml|toml|ini|cfg|xml|properties|conf|config)$|/\.[^/]+$"),
)
_TEST_AFFIX = r"^(test|spec)s?[-_]?|[-_.]?(test|spec)s?$"
_NAMED_BY_FOLDER = {"index", "__init__", "mod", "lib", "main"}


@lru_cache(1 << 14)
def role(path: str) -> Role:
    rooted = "/" + path.lower()
    return next((role for role, pattern in _ROLES if re.search(pattern, rooted)), Role.SOURCE)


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
