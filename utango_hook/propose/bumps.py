"""Dependencies and actions whose version changes, and the code that needs the new one."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from utango_hook.change.diff import NEW, OLD, Change, FileChange, Line, file_lines, hunk_lines
from utango_hook.change.pairing import places
from utango_hook.change.roles import Role, role_of
from utango_hook.change.words import names, names_on
from utango_hook.propose.lock_files import causes_of, manifests_of

_PINNING_FILE = (
    r"(?i)(^|/)((package|composer)\.json|(cargo|pyproject|.*versions)\.toml|go\.mod|pom\.xml"
    r"|gemfile|pipfile|dockerfile|setup\.(py|cfg)|pnpm-workspace\.yaml|\.pre-commit-config\.yaml"
    r"|.*(requirements|constraints)[^.]*\.(txt|in))$|\.(gradle(\.kts)?|csproj|props|gemspec)$"
)
_SECTION = rb'\[+([^]]+)\]|\s*"?([-\w]+)"? *[:=] *[{[]\s*$'
_PINNING_SECTION = rb"(?i)depend|require|version|librar|plugin|override|resolution|packages"
_VERSION = rb"(?<![\w.])(?:v?\d+(?:\.\d+)+[-+.\w]*|v\d+\b|(?<=[\"'@=^~>])\d+(?=[\"',\s]))"
_PIN = _VERSION + rb"|\b[0-9a-f]{40,64}\b"
_NAME = rb"@?[A-Za-z][-\w./]*"
# The line above, where a version stands on a line of its own.
_HOLDER = rb"<artifactId>([^<]+)|repo: *\S*/([-\w.]+?)(?:\.git)?\s|dependencies\.([-\w]+)\]"
_NO_PACKAGE = (
    rb"(?i)(requires.|target.|min.|max.|minimum.)?(python\w*|node|go|rust|ruby|php|java|jvm|sdk|npm)"
    rb"|toolchain|edition|resolver|.*(timeout|sdk|level|compat|cmake_minimum).*|project|source|target"
)
# What these ask for in the code does not name them.
_CHECKERS = (
    rb"lint|prettier|ruff|black|flake8|mypy|pyright|typescript|@types/|clippy|rubocop|spotless|fmt"
    rb"|format|checkstyle|phpstan|cs-fixer|kotlin|biome"
)
_IMPORT = re.compile(rb"""\b(?:import|from|require|use|using|include)\b|^\s*\w* ?"\S+"\s*$""")
_STATEMENT = rb"(?m)^(?:[^\n]*[{(]\n[\w\s,]*[})])?[^\n]*"
_LANGUAGE_LEVEL = rb"(?i)\W*(requires-python|python_requires|rust-version|edition|go|node|php)\W+\d"
_COMMON = set(
    b"import from require use using include as const let var type com org io github".split()
)
_CODE = (Role.SOURCE, Role.TEST, Role.GENERATED)


class Bump(NamedTuple):
    package: bytes
    version: bytes
    lines: tuple[Line, Line]


def bumps_in(change: Change) -> list[Bump]:
    return [
        Bump(*found, (Line(index, OLD, old), Line(index, NEW, new)))
        for index, file in enumerate(change.files)
        if role_of(file.path) is Role.CI or re.search(_PINNING_FILE, file.path)
        for hunk in file.hunks
        for old, new in places(file, hunk)
        if old and new and (found := _bump(file, old, new))
    ]


def _bump(file: FileChange, old: int, new: int) -> tuple[bytes, bytes] | None:
    before, after = file.versions[OLD][old - 1], file.versions[NEW][new - 1]
    was, now = re.findall(_PIN, before), re.findall(_PIN, after)
    if was == now or _without_pins(before) != _without_pins(after) or b"://" in after:
        return None
    if role_of(file.path) is Role.CI and not re.match(rb"[-\s]*(uses|image):", after):
        return None
    versions = [version for version in re.findall(_VERSION, after) if version not in was]
    named = re.findall(_NAME, re.split(_PIN, re.sub(rb"\[[-\w,]*\]", b"", after))[0])
    named = [re.sub(rb"(?i)[-_.]?(versions?|^rev|^tag)$", b"", name) for name in named]
    above = b"".join(file.versions[NEW][max(new - 3, 0) : new - 1])
    holders = [b"".join(found) for found in re.findall(_HOLDER, above)]
    package = ([name for name in named if name] or holders or [b""])[-1]
    if not package or not versions or re.fullmatch(_NO_PACKAGE, package):
        return None
    if file.path.endswith((".json", ".toml")):
        headers = (re.match(_SECTION, line) for line in reversed(file.versions[NEW][: new - 1]))
        section = next((b"".join(header.groups(b"")) for header in headers if header), b"")
        if not re.search(_PINNING_SECTION, section) and not re.search(rb"\w[=>~]=\d", after):
            return None
    elif not re.search(rb"[.v]|[=>]=", versions[0] + after.partition(versions[0])[0][-2:]):
        return None
    return package, versions[0]


def _without_pins(text: bytes) -> bytes:
    return re.sub(rb"[\s^~<>=]", b"", re.sub(_PIN, b"", text))


def needing(change: Change, bump: Bump) -> Iterator[Line]:
    """For each file of code, a changed line that names the package or what it imports from it."""
    words = _spellings(bump.package)
    for index, file in enumerate(change.files):
        if role_of(file.path) not in _CODE and "/vendor/" not in f"/{file.path}":
            continue
        lines = file_lines(index, file)
        if re.search(_CHECKERS, bump.package.lower()) or words.search(os.fsencode(file.path)):
            yield lines[0]
        elif is_mentioned(bump, file):
            statements = re.findall(_STATEMENT, b"".join(file.versions[NEW]))
            imports = [text for text in statements if words.search(text) and _IMPORT.search(text)]
            imported = set(names_on(imports)) - _COMMON
            texts = ((line, change.text(line)) for line in lines)
            yield from [n for n, text in texts if imported & {*names(text)} or words.search(text)][
                :1
            ]


def is_mentioned(bump: Bump, file: FileChange) -> bool:
    return bool(_spellings(bump.package).search(b"".join(file.versions[NEW])))


def _spellings(package: bytes) -> re.Pattern[bytes]:
    """Code seldom spells a package as its manifest does: `go-urlpattern` is `urlpattern`."""
    name = re.sub(rb"/v\d+$", b"", package).rpartition(b"/")[2]
    pieces = re.split(
        rb"[-_.]", re.sub(rb"(?i)^(python-|py(?=[a-z]{4})|go-|node-)|[-.](go|rs|js)$", b"", name)
    )
    whole = rb"[-_.]?".join(map(re.escape, pieces))
    last = [rb"import %s\b" % re.escape(pieces[-1])] * (len(pieces) > 1)
    return re.compile(rb"(?i)(?<![a-z0-9])(?:%s)" % b"|".join([rb"(?:py)?%s\b" % whole, *last]))


def upgrades_the_tools(change: Change) -> bool:
    """A new compiler, language level or linter asks for edits all over the code."""
    pinned = (
        change.text(line)
        for line in change.lines()
        if role_of(change.files[line.file].path) in (Role.BUILD, Role.SETTINGS)
    )
    is_checker = any(re.search(_CHECKERS, bump.package.lower()) for bump in bumps_in(change))
    return is_checker or any(re.match(_LANGUAGE_LEVEL, text) for text in pinned)


def standing_alone(change: Change) -> tuple[list[Bump], set[Line]]:
    """The bumps that no code needs, and their lines with the lock files and notes about them."""
    found = bumps_in(change)
    if not found or any(next(needing(change, bump), None) for bump in found):
        return [], set()
    lines = {line for bump in found for line in bump.lines}
    own_files, patterns = {line.file for line in lines}, {_spellings(b.package) for b in found}
    for index, file in enumerate(change.files):
        role = role_of(file.path)
        if role is Role.LOCK and own_files.intersection(manifests_of(change, index)):
            if not lines.issuperset(causes_of(change, index)):
                return [], set()
            lines.update(file_lines(index, file))
        elif role in (Role.DOC, Role.CHANGELOG):
            for own in (hunk_lines(index, hunk) for hunk in file.hunks):
                text = b"".join(map(change.text, own))
                lines.update(own if len(own) < 5 and any(p.search(text) for p in patterns) else ())
    return found, lines


def subject_for(bumps: list[Bump]) -> str:
    versions = {bump.package.decode(): bump.version.decode() for bump in bumps}
    named = [f"{package} to {version}" for package, version in versions.items()]
    is_short = len(named) == 1 or (len(named) == 2 and len("".join(named)) < 60)
    return "Bump " + (" and ".join(named) if is_short else f"{named[0]} and {len(named) - 1} more")
