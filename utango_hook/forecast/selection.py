"""Which definitions to forecast: those under named paths, or those that are staged."""

import os

from utango_hook.change.reading import read_staged
from utango_hook.errors import UntangleError
from utango_hook.forecast.outlook import Outlook, forecast
from utango_hook.forecast.ranking import touched_by
from utango_hook.git.repo import Repo
from utango_hook.graph.languages import is_source


def for_paths(repo: Repo, names: list[str], model: str) -> Outlook:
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


def for_staged(repo: Repo, model: str) -> Outlook:
    change = read_staged(repo, repo.resolve("HEAD"))
    touched = touched_by(change, change.lines())
    found, skipped = forecast(repo, None, list(touched), model) if touched else Outlook([], {})
    return Outlook([row for row in found if row.is_in(touched)], skipped)
