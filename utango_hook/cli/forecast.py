"""`git untangle forecast`."""

import json
from argparse import Namespace
from collections.abc import Iterator

from utango_hook.forecast.ranking import Forecast
from utango_hook.forecast.selection import for_paths, for_staged
from utango_hook.git.repo import Repo
from utango_hook.output import complain, say
from utango_hook.settings import read_settings


def run(arguments: Namespace) -> None:
    repo = Repo.find()
    model = read_settings(repo).model
    found, skipped = (
        for_paths(repo, arguments.paths, model) if arguments.paths else for_staged(repo, model)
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


def _table(found: list[Forecast], top: int) -> Iterator[str]:
    yield from ("Changes expected in the coming year", "", " total  per 1k tokens  kind      where")
    for row in found[:top]:
        rate = 1000 * row.expected / row.tokens
        yield f"{row.expected:6.1f}  {rate:13.1f}  {row.kind:8}  {row.path}:{row.first} {row.name}"
    if len(found) > top:
        yield f"and {len(found) - top:,} more; --top N or --json shows them"
