"""Git's own nouns, as plain data."""

from typing import NamedTuple


class Entry(NamedTuple):
    """One version of a file, as a tree lists it."""

    path: str
    mode: str
    oid: str


class Hunk(NamedTuple):
    """Line numbers count from 1. An empty range starts at the line that follows the gap."""

    removed: range
    added: range


class Pair(NamedTuple):
    """A file before and after; None where it does not exist."""

    old: Entry | None
    new: Entry | None

    @property
    def path(self) -> str:
        entry = self.new or self.old
        assert entry
        return entry.path

    @property
    def blobs(self) -> tuple[str, str]:
        if any(entry and not entry.mode.startswith("100") for entry in self):
            return "", ""  # Symlinks and submodules have no lines.
        return self.old.oid if self.old else "", self.new.oid if self.new else ""
