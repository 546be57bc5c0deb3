"""What a stage still has to hand out, worked out from what the commits and the files hold."""

import os
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from utango_hook.change.diff import FileChange, split_lines
from utango_hook.change.reading import read_between
from utango_hook.errors import UntangleError
from utango_hook.git.commits import Commit, read_commits
from utango_hook.git.diffs import pathspec, renames
from utango_hook.git.objects import Entry
from utango_hook.git.repo import Repo
from utango_hook.git.scratch import empty_index, throwaway_objects
from utango_hook.git.trees import (
    REMOVED,
    differences,
    entries_in,
    with_entries,
    write_blobs,
)
from utango_hook.rewrite.records import Record
from utango_hook.rewrite.stage.edit_tracking import Edit, Event, Sight, Version, Weave

_SEARCHED_COMMITS = 1000
_SUBMODULE = "160000"


class Part(NamedTuple):
    """What is left of one edit to one file."""

    file: int
    edit: Edit
    events: set[Event]

    @property
    def key(self) -> list[int]:
        return [self.file, self.edit.group, self.edit.strands[0]]


class Left(NamedTuple):
    """`altered` are the groups of which the user has changed or deleted lines, for good."""

    parts: list[Part]
    altered: set[int]

    def of(self, group: int) -> list[Part]:
        return [part for part in self.parts if part.edit.group == group]


class ClashError(UntangleError):
    def __init__(self, group: int, path: str) -> None:
        self.group, self.path = group, path


class Waiting:
    """The record's `trees` are the base's and then each group's."""

    def __init__(self, repo: Repo, record: Record) -> None:
        self._repo, self._record = repo, record
        self._weaves = list(_weaves(repo, record["trees"]))
        self._sights: dict[tuple[int, Entry | None], Sight] = {}

    def left_after(self, tree: str) -> Left:
        """Whatever a commit since the start has held is done, even if a later one took it out."""
        seen = [self._seen(self._repo, own) for own in (*self._commits, tree)]
        made = [set[Event]().union(*(sight.made for sight in own)) for own in zip(*seen)]
        begun = {group for events in made for group, _ in events}
        left = Left([], set())
        for part in self._all_parts():
            part, group = part._replace(events=part.events - made[part.file]), part.edit.group
            if not part.events or group in self._record["skipped"]:
                continue
            is_touched = group in begun or any(part.edit in own[part.file].clashes for own in seen)
            if is_touched and group <= self._record["step"] and self._is_given_up(part):
                left.altered.add(group)
            else:
                left.parts.append(part)
        return left

    def missing_from_working_files(self) -> list[list[int]]:
        held = self._in_working_files
        return [part.key for part in self._all_parts() if part.events - held[part.file].made]

    def tree_with(self, parts: list[Part], tree: str) -> str:
        """Raises ClashError where the tree has something else in a part's place."""
        versions, sights = self._versions(self._repo, tree), self._seen(self._repo, tree)
        events: dict[int, set[Event]] = {}
        for part in parts:
            if part.edit in sights[part.file].clashes:
                raise ClashError(part.edit.group, self._weaves[part.file].paths[0])
            events.setdefault(part.file, set()).update(part.events)
        results = {n: self._weaves[n].with_events(versions[n], own) for n, own in events.items()}
        blobs = write_blobs(self._repo, [content for _, content in results.values()])
        entries = []
        for (file, (entry, content)), blob in zip(results.items(), blobs, strict=True):
            weave, old = self._weaves[file], versions[file].entry
            if content and not entry:
                raise ClashError(min(events[file])[0], weave.paths[0])
            entries += [old._replace(mode=REMOVED)] if old else []
            entries += [entry._replace(oid=blob) if weave.has_lines else entry] if entry else []
        result = with_entries(self._repo, tree, entries)
        # The index silently drops a file that stands where another needs a folder.
        ours = {entry.path for entry in entries}
        for entry in differences(self._repo, tree, result):
            if entry.path not in ours:
                raise ClashError(min(part.edit.group for part in parts), entry.path)
        return result

    def _all_parts(self) -> Iterator[Part]:
        for file, weave in enumerate(self._weaves):
            yield from (Part(file, edit, edit.events) for edit in weave.edits)

    def _is_given_up(self, part: Part) -> bool:
        """The user had it in a working file, and now has it neither there nor in a stash."""
        places = (self._in_working_files, *self._in_stashes)
        is_held = any(part.events & sights[part.file].made for sights in places)
        return not is_held and part.key not in self._record["index_only"]

    @cached_property
    def _in_working_files(self) -> list[Sight]:
        files = ((path, os.path.join(self._repo.root, path)) for path in self._paths)
        listing = "".join(f"{p}\0" for p, f in files if os.path.isfile(f) or os.path.islink(f))
        with throwaway_objects(self._repo) as repo, empty_index(repo) as scratch:
            add = ("-c", "core.safecrlf=false", "update-index", "--add", "-z", "--stdin")
            scratch.run(*add, stdin=os.fsencode(listing))
            return self._seen(scratch, scratch.text("write-tree"))

    @cached_property
    def _in_stashes(self) -> list[list[Sight]]:
        """A stash's later parents hold its index and its untracked files."""
        rows = self._repo.ask("rev-list", "--walk-reflogs", "--parents", "refs/stash", "--") or ""
        commits = [oid for row in map(str.split, rows.splitlines()) for oid in (row[0], *row[2:])]
        return [self._seen(self._repo, commit) for commit in commits]

    @cached_property
    def _commits(self) -> list[str]:
        """HEAD, and the commits since the start that touch the files."""
        repo, base = self._repo, self._record["base"]
        if not (head := repo.resolve("HEAD")):
            return []
        since = []
        if base and not (repo.resolve(base + "^{commit}") and repo.is_ancestor(base, head)):
            recent = reversed(read_commits(repo, f"-{_SEARCHED_COMMITS}", head))
            base = next((c.oid for c in recent if identity(c) == self._record["origin"]), head)
        if base:
            since = ["--ancestry-path", "^" + base]
        listing = ("rev-list", "--full-history", head, *since, "--", *pathspec(self._paths))
        return list(dict.fromkeys([head, *repo.text(*listing).split(), *filter(None, [base])]))

    @cached_property
    def _paths(self) -> list[str]:
        return [path for own in self._names for path in own]

    @cached_property
    def _names(self) -> list[list[str]]:
        """Each file's paths, with the one that later commits renamed it to."""
        repo, base, head = self._repo, self._record["base"], self._repo.resolve("HEAD")
        has_both = base and head not in (None, base) and repo.resolve(base + "^{commit}")
        moved = renames(repo, base, head) if head and has_both else {}
        return [[*w.paths, *(moved[p] for p in w.paths if p in moved)] for w in self._weaves]

    def _seen(self, repo: Repo, tree: str) -> list[Sight]:
        keys = list(enumerate(self._entries(repo, tree)))
        fresh = [key for key in keys if key not in self._sights]
        for key, version in zip(fresh, self._read(repo, fresh), strict=True):
            self._sights[key] = self._weaves[key[0]].seen_in(version)
        return [self._sights[key] for key in keys]

    def _versions(self, repo: Repo, tree: str) -> list[Version]:
        return self._read(repo, list(enumerate(self._entries(repo, tree))))

    def _entries(self, repo: Repo, tree: str) -> list[Entry | None]:
        found = {entry.path: entry for entry in entries_in(repo, tree, self._paths)}
        return [next((found[path] for path in own if path in found), None) for own in self._names]

    def _read(self, repo: Repo, files: list[tuple[int, Entry | None]]) -> list[Version]:
        oids = [e.oid for n, e in files if e and e.mode != _SUBMODULE and self._weaves[n].has_lines]
        blobs = dict(zip(oids, repo.objects(oids), strict=True))
        return [Version(e, split_lines(blobs.get(e.oid, b"") if e else b"")) for _, e in files]


def identity(commit: Commit) -> str:
    """What a rebase or an amendment leaves as it is."""
    return f"{commit.author.email} {commit.author.date} {commit.subject}"


def _weaves(repo: Repo, trees: list[str]) -> Iterator[Weave]:
    files: list[dict[int, FileChange]] = []
    by_path: dict[str | None, dict[int, FileChange]] = {}
    for group, (old, new) in enumerate(pairwise(trees), 1):
        for step in read_between(repo, old, new).files:
            if step.old_path not in by_path:
                files.append({})
            by_path[step.path] = by_path.pop(step.old_path, files[-1])
            by_path[step.path][group] = step
    return map(Weave, files)
