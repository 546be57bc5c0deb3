"""All of a plan's messages as one text, for the user's editor."""

import re

from utango_hook.change import Change
from utango_hook.errors import UntangleError
from utango_hook.plan.groups import Plan
from utango_hook.text import printable, shortlist

_HEADER = re.compile(r"^# ==== commit (\d+)\b.*\n?", re.MULTILINE)


def to_sheet(plan: Plan, change: Change) -> str:
    sections = (
        f"# ==== commit {number}: {printable(shortlist(group.paths(change), 3))}\n"
        f"{group.message.strip()}\n"
        for number, group in enumerate(plan.groups, 1)
    )
    advice = "# Keep the ==== lines. An empty message goes back to its draft.\n"
    return "\n".join([advice, *sections])


def from_sheet(text: str, count: int) -> dict[int, str]:
    """Only the headers are comments, since a message may start a line with `#123`."""
    _, *fields = _HEADER.split(text.replace("\r\n", "\n").replace("\0", ""))
    numbers = [int(number) - 1 for number in fields[::2]]
    if sorted(numbers) != list(range(count)):
        raise UntangleError("a `# ==== commit` line was changed; press e to correct your text")
    return dict(zip(numbers, map(str.strip, fields[1::2]), strict=True))
