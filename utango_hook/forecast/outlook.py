"""Forecasts for a repository's files, cached until HEAD moves."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from utango_hook.change.diff import split_lines
from utango_hook.errors import UntangleError
from utango_hook.files import write_whole
from utango_hook.forecast.features import Past, features_of
from utango_hook.forecast.history import read_past
from utango_hook.forecast.model_files import CARD_FILE, checksums
from utango_hook.forecast.ranking import Forecast, Touched
from utango_hook.git.commits import write_scratch_commit
from utango_hook.git.diffs import MAX_FILE_BYTES
from utango_hook.git.objects import Entry
from utango_hook.git.repo import GitError, Repo
from utango_hook.git.trees import entries_in, staged_tree
from utango_hook.graph.languages import is_source
from utango_hook.model.card import SHIPPED
from utango_hook.parallel import in_parallel

_FILES_PER_JOB = 24
_MAX_FILES = 50_000

Rows = list[Sequence[Any]] | str  # A file's forecasts without their path, or why it has none.


class Outlook(NamedTuple):
    forecasts: list[Forecast]
    skipped: dict[str, str]  # Why, for each path.


def source_files(repo: Repo, tree: str, paths: Sequence[str] = ()) -> list[Entry]:
    """Those at or under `paths`; all if there are none."""
    exact, folders = set(paths), tuple(f"{path}/" for path in paths)
    return [
        entry
        for entry in entries_in(repo, tree, paths)
        if entry.mode.startswith("100")
        and is_source(entry.path)
        and (not paths or entry.path in exact or entry.path.startswith(folders))
    ]


def forecast(
    repo: Repo, commit: str | None, paths: Sequence[str], model: str, waits: bool = True
) -> Outlook:
    """Without a commit, for the index: as if what is staged had just been committed.

    Unless it `waits`, it gives only what is cached.
    """
    head = commit or repo.resolve("HEAD")
    tree = repo.tree_of(commit) if commit else staged_tree(repo)
    entries = source_files(repo, tree, paths)
    if len(entries) > _MAX_FILES:
        raise UntangleError(f"that is over {_MAX_FILES:,} source files; name a smaller folder")
    # A trained untangler's folder need not hold a forecast model too.
    model = model if os.path.exists(os.path.join(model, CARD_FILE)) else SHIPPED
    is_committed = head is not None and tree == repo.tree_of(head)
    cache = _Cache(repo, f"{head} {is_committed} {checksums(model)}")
    entries = [entry for entry in entries if waits or _key(entry) in cache.rows]
    if missing := [entry for entry in entries if _key(entry) not in cache.rows]:
        tip = head if head and is_committed else write_scratch_commit(repo, tree, [head])
        cache.add(dict(_computed(repo, tip, missing, model)))
    outlook = Outlook([], {})
    for entry in entries:
        if isinstance(rows := cache.rows[_key(entry)], str):
            outlook.skipped[entry.path] = rows
        else:
            outlook.forecasts.extend(Forecast(entry.path, *row) for row in rows)
    return outlook


def for_marks(
    repo: Repo,
    commit: str | None,
    parts: list[Touched],
    model: str,
    most: int = _FILES_PER_JOB,
    waits: bool = True,
) -> list[Forecast]:
    """Marks are an aside: they cover the `most` edited files, and never cause a failure."""
    sizes = Counter[str]()
    for touched in parts:
        sizes.update({path: len(numbers) for path, numbers in touched.items() if is_source(path)})
    paths = [path for path, _ in sizes.most_common(most)]
    with suppress(UntangleError):
        return forecast(repo, commit, paths, model, waits).forecasts if paths else []
    return []


def _computed(repo: Repo, tip: str, entries: list[Entry], model: str) -> Iterator[tuple[str, Rows]]:
    now = int(repo.text("rev-list", "-1", "--timestamp", tip).split()[0])
    past = read_past(repo, tip, now, [entry.path for entry in entries])
    batches = [entries[n : n + _FILES_PER_JOB] for n in range(0, len(entries), _FILES_PER_JOB)]
    jobs = [(batch, past.of([entry.path for entry in batch])) for batch in batches]
    for found in in_parallel(partial(_of_batch, repo, now, model), jobs, "Forecasting", 2):
        yield from found


def _of_batch(
    repo: Repo, now: int, model: str, job: tuple[list[Entry], Past]
) -> list[tuple[str, Rows]]:
    entries, past = job
    try:
        contents: Sequence[bytes | None] = repo.objects([entry.oid for entry in entries])
    except GitError:
        contents = [_content(repo, entry) for entry in entries]
    return [(_key(e), _rows(e.path, c, past, now, model)) for e, c in zip(entries, contents)]


def _content(repo: Repo, entry: Entry) -> bytes | None:
    with suppress(GitError):
        return repo.objects([entry.oid])[0]
    return None


def _rows(path: str, content: bytes | None, past: Past, now: int, model: str) -> Rows:
    from utango_hook.forecast.definitions import definitions_in
    from utango_hook.forecast.runtime import load_forecaster

    if content is None:
        return "it is not in this clone"
    if len(content) > MAX_FILE_BYTES or b"\0" in content:
        return f"it is binary, UTF-16 or over {MAX_FILE_BYTES >> 20} MiB"
    found = definitions_in(path, split_lines(content))
    if not found:
        return "it cannot be parsed" if found is None else []
    expected = load_forecaster(model).expected(found, features_of(path, found, past, now))
    return [
        (d.name, "class" if d.is_class else "function", d.first, d.last, d.tokens, round(count, 3))
        for d, count in zip(found, expected, strict=True)
    ]


def _key(entry: Entry) -> str:
    return f"{entry.oid} {entry.path}"


class _Cache:
    """It holds nothing of the user's, so one that cannot be read or written is simply not used."""

    def __init__(self, repo: Repo, stamp: str) -> None:
        self._file, self._stamp = Path(repo.git_dir, "untangle", "forecast-cache.json"), stamp
        self.rows: dict[str, Rows] = {}
        with suppress(OSError, ValueError, KeyError, TypeError):
            self.rows = json.loads(self._file.read_bytes())[stamp]

    def add(self, rows: dict[str, Rows]) -> None:
        self.rows |= rows
        with suppress(OSError):
            write_whole(self._file, json.dumps({self._stamp: self.rows}).encode())
