"""`git untangle forecast`."""

import json
import os
from argparse import Namespace
from collections.abc import Iterator

from utango_hook.cli.output import complain, say
from utango_hook.errors import UntangleError
from utango_hook.forecast.ranking import Forecast, touched_by
from utango_hook.git.changes import read_staged
from utango_hook.git.forecasts import Outlook, forecast
from utango_hook.git.repo import Repo
from utango_hook.git.settings import read_settings
from utango_hook.graph.languages import is_source


def run(arguments: Namespace) -> None:
    repo = Repo.find()
    model = read_settings(repo).model
    found, skipped = (
        _named(repo, arguments.paths, model) if arguments.paths else _staged(repo, model)
    )
    found.sort(key=lambda row: -row.expected / (row.tokens if arguments.per_token else 1))
    for path, reason in skipped.items():
        complain(f"skipped {path}: {reason}")
    if arguments.json:
        rows = [{**r._asdict(), "per_token": round(r.expected / r.tokens, 6)} for r in found]
        print(json.dumps({"version": 1, "forecasts": rows, "skipped": skipped}), flush=True)
    elif found:
        say(*_table(found, arguments.top))
    elif arguments.paths:
        say("There is no function or class there.")
    else:
        say("The staged change touches no function or class. Name paths, as in `forecast .`")


def _named(repo: Repo, names: list[str], model: str) -> Outlook:
    commit = repo.resolve("HEAD") if repo.is_bare else None
    paths = [_from_root(repo, name) for name in names]
    listing = ("ls-tree", "HEAD") if repo.is_bare else ("ls-files",)
    for name, path in zip(names, paths, strict=True):
        if path.split("/")[0] == ".." or not repo.run(*listing, "--", path):
            raise UntangleError(f"{name} is not tracked here; check the path, or `git add` it")
    outlook = forecast(repo, commit, [] if "." in paths else paths, model)
    for name, path in zip(names, paths, strict=True):
        if os.path.isfile(name) and not is_source(path):
            outlook.skipped[path] = "its language is not parsed"
    return outlook


def _from_root(repo: Repo, name: str) -> str:
    return os.path.relpath(os.path.realpath(name), repo.root).replace(os.sep, "/")


def _staged(repo: Repo, model: str) -> Outlook:
    change = read_staged(repo, repo.resolve("HEAD"))
    touched = touched_by(change, change.lines())
    found, skipped = forecast(repo, None, list(touched), model) if touched else Outlook([], {})
    return Outlook([row for row in found if row.is_in(touched)], skipped)


def _table(found: list[Forecast], top: int) -> Iterator[str]:
    yield from ("Changes expected in the coming year", "", " total  per 1k tokens  kind      where")
    for row in found[:top]:
        rate = 1000 * row.expected / row.tokens
        yield f"{row.expected:6.1f}  {rate:13.1f}  {row.kind:8}  {row.path}:{row.first} {row.name}"
    if len(found) > top:
        yield f"and {len(found) - top:,} more; --top N or --json shows them"
