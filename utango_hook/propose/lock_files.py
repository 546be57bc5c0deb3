"""Which lines of which manifests a lock file's change comes from."""

import re

from utango_hook.change.diff import Change, FileChange, Line, file_lines
from utango_hook.change.paths import base_name, folder

_NODE = r"package\.json|pnpm-workspace\.yaml|\.yarnrc\.yml|deno\.jsonc?"
_MANIFESTS = {
    r"pnpm-lock\.yaml|package-lock\.json|npm-shrinkwrap\.json|yarn\.lock|(bun|deno)\.lockb?": _NODE,
    r"cargo\.lock": r"cargo\.toml",
    r"go(\.work)?\.sum": r"go\.(mod|work)",
    r"(poetry|uv|pdm|pixi)\.lock": r"(pyproject|pixi)\.toml",
    r"pipfile\.lock": "pipfile",
    r"gemfile\.lock": r"gemfile|.*\.gemspec",
    r"composer\.lock": r"composer\.json",
    r"packages\.lock\.json": r".*\.(csproj|fsproj|props)",
    r".*gradle\.lockfile": r".*\.gradle(\.kts)?|.*\.versions\.toml",
    r"mix\.lock": r"mix\.exs",
    r"pubspec\.lock": r"pubspec\.yaml",
    r"podfile\.lock": "podfile",
    r"flake\.lock": r"flake\.nix",
}
_PACKAGE = re.compile(rb"[A-Za-z][-\w.]*")
_PINS = re.compile(rb"\d|\b(?:workspace|catalog|path|git|gem|latest|features)\b|\*|^\s*\"[-\w]+\",")
_ENTRY_LINES = 3  # A lock file names a package at most this far above its version.


def manifests_of(change: Change, lock: int) -> list[int]:
    """Those of its kind in its folder or, as in a workspace, below it; the nearest first."""
    paths = [file.path.lower() for file in change.files]
    name, home = base_name(paths[lock]), f"{folder(paths[lock])}/".lstrip("/")
    kind = next((kind for locks, kind in _MANIFESTS.items() if re.fullmatch(locks, name)), None)
    if not kind:
        return []
    # A folder with a lock file of its own is no member of the workspace.
    apart = tuple(
        p.removesuffix(name)
        for p in paths
        if base_name(p) == name and p.startswith(home) and p != paths[lock]
    )
    found = [n for n, p in enumerate(paths) if p.startswith(home) and not p.startswith(apart)]
    found = [index for index in found if re.fullmatch(kind, base_name(paths[index]))]
    return sorted(found, key=lambda index: paths[index].count("/"))


def is_refreshed(change: Change, lock: int) -> bool:
    """Whether it is a lock file that changes by itself. Go's follows the code's imports too."""
    name = base_name(change.files[lock].path).lower()
    is_known = any(re.fullmatch(locks, name) for locks in _MANIFESTS)
    return is_known and not name.endswith(".sum") and not manifests_of(change, lock)


def causes_of(change: Change, lock: int) -> list[Line]:
    """The manifests' changed lines that pin a package whose entry in the lock file changes."""
    if not (manifests := manifests_of(change, lock)):
        return []
    locked = _packages_near_changes(change.files[lock])
    return [
        line
        for index in manifests
        for line in file_lines(index, change.files[index])
        if _PINS.search(text := change.text(line)) and not locked.isdisjoint(_packages(text)[:2])
    ]


def _packages_near_changes(lock: FileChange) -> set[bytes]:
    return {
        name
        for hunk in lock.hunks
        for lines, span in zip(lock.versions, hunk, strict=True)
        for name in _packages(
            b"".join(lines[max(span.start - 1 - _ENTRY_LINES, 0) : span.stop - 1])
        )
    }


def _packages(text: bytes) -> list[bytes]:
    return _PACKAGE.findall(text.lower().replace(b"_", b"-"))
