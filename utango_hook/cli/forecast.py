"""`git untangle forecast`."""

import json
from argparse import Namespace
from collections.abc import Iterator
from itertools import groupby

from utango_hook.change.roles import Role, role_of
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
    found.sort(key=_is_test)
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
    """Tests change often by nature, and would fill the top."""
    yield "Changes expected in the coming year"
    for is_test, group in groupby(found, _is_test):
        rows = list(group)
        yield from (
            "",
            f" total  per 1k tokens  kind      {'where, in tests' if is_test else 'where'}",
        )
        for row in rows[:top]:
            rate = 1000 * row.expected / row.tokens
            place = f"{row.path}:{row.first} {row.name}"
            yield f"{row.expected:6.1f}  {rate:13.1f}  {row.kind:8}  {place}"
        if len(rows) > top:
            yield f"and {len(rows) - top:,} more; --top N or --json shows them"


def _is_test(row: Forecast) -> bool:
    return role_of(row.path) is Role.TEST
