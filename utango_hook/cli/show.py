"""A plan as plain text."""

from collections.abc import Iterator
from itertools import groupby

from utango_hook.change.diff import WHOLE
from utango_hook.forecast.ranking import Forecast, marker
from utango_hook.plan.groups import Group, Plan
from utango_hook.text import counted

_MOST_FILES = 12


def plan_lines(
    plan: Plan,
    stays: str | None,
    forecasts: list[Forecast],
    heading: str | None,
    depends_on: list[list[int]],
) -> Iterator[str]:
    change, is_split = plan.change, len(plan.groups) > 1
    verdict = (
        "Split as asked" if plan.is_forced else "Perhaps tangled" if is_split else "One concern"
    )
    commits = counted(len(plan.groups), "commit")
    yield heading or f"{'Tangled' if plan.tangled else verdict}: {commits} ({plan.grounds})"
    mark = marker(change, forecasts)
    for number, group in enumerate(plan.groups, 1):
        yield ""
        yield f"{number}. {group.subject}" + (
            "" if group.is_committed else f"  ({group.fate(stays)})"
        )
        files = [list(lines) for _, lines in groupby(sorted(group.lines), lambda line: line.file)]
        for lines in files[:_MOST_FILES]:
            size = "whole file" if lines[0].side == WHOLE else Group(frozenset(lines)).size
            yield f"     {change.files[lines[0].file].path}  {size}"
        if len(files) > _MOST_FILES:
            yield f"     and {counted(len(files) - _MOST_FILES, 'more file')}"
        if group.reasons:
            yield f"     why: {'; '.join(group.reasons)}"
        if depends_on and number > 1:
            needed = depends_on[number - 1]
            free = [str(other) for other in range(1, number) if other not in needed]
            said = [f"needs {', '.join(map(str, needed))}"] * bool(needed)
            yield "     " + "; ".join(said + [f"does not depend on {', '.join(free)}"] * bool(free))
        if note := mark(group.lines):
            yield f"     {note}"
