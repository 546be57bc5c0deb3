"""A plan as plain text."""

from collections.abc import Iterator
from itertools import groupby

from utango_hook.change import WHOLE, Change
from utango_hook.forecast.ranking import Forecast, marker
from utango_hook.plan.groups import Group, Plan
from utango_hook.text import counted, shortlist

_MOST_FILES = 12


def plan_lines(plan: Plan, change: Change, forecasts: list[Forecast]) -> Iterator[str]:
    verdict = "Tangled" if plan.tangled else "Perhaps tangled" if plan.groups[1:] else "One concern"
    commits = counted(len(plan.groups), "commit")
    yield f"{verdict}: {commits} ({plan.probability:.0%} likely tangled)"
    mark = marker(change, forecasts)
    for number, group in enumerate(plan.groups, 1):
        yield ""
        yield f"{number}. {group.subject}" + ("" if group.commit else "  (stays staged)")
        files = [list(lines) for _, lines in groupby(sorted(group.lines), lambda line: line.file)]
        for lines in files[:_MOST_FILES]:
            size = "whole file" if lines[0].side == WHOLE else Group(frozenset(lines)).size
            yield f"     {change.files[lines[0].file].path}  {size}"
        if len(files) > _MOST_FILES:
            yield f"     and {counted(len(files) - _MOST_FILES, 'more file')}"
        if group.reasons:
            yield f"     why: {'; '.join(group.reasons)}"
        if note := mark(group.lines):
            yield f"     {note}"


def concern_lines(plan: Plan, change: Change, most: int = 4) -> Iterator[str]:
    """One line for each concern."""
    for number, group in enumerate(plan.groups[:most], 1):
        yield f"  {number}. {group.subject}  ({shortlist(group.paths(change), 2)})"
    if len(plan.groups) > most:
        yield f"  and {len(plan.groups) - most} more"
