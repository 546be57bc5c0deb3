"""All of a plan's messages as one text, for the user's editor."""

import re
from collections.abc import Callable
from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.plan.groups import Plan
from utango_hook.text import printable, shortlist


class Editor(NamedTuple):
    """The user's editor, and what their git settings say about the text in it."""

    edit: Callable[[str], str]
    comment_mark: str = "#"
    drops_comments: bool = True
    template: str = ""


def to_sheet(plan: Plan, editor: Editor) -> str:
    """A message without a body gets the template for one."""
    mark = editor.comment_mark
    sections = [f"{mark} Keep the ==== lines. An empty message goes back to its draft."]
    for number, group in enumerate(plan.groups, 1):
        files, message = printable(shortlist(group.paths(plan.change), 3)), group.message.strip()
        form = "" if "\n" in message else editor.template.strip()
        sections.append(f"{mark} ==== commit {number}: {files}\n{message}\n\n{form}".rstrip())
    return "\n\n".join(sections) + "\n"


def from_sheet(text: str, plan: Plan, editor: Editor) -> dict[int, str]:
    """A line that was in a message already, such as `#123 asked for this`, is no comment."""
    mark = editor.comment_mark
    header = rf"(?m)^{re.escape(mark)} ==== commit (\d+)\b.*\n?"
    _, *fields = re.split(header, text.replace("\r\n", "\n").replace("\0", ""))
    numbers = [int(number) - 1 for number in fields[::2]]
    if sorted(numbers) != list(range(len(plan.groups))):
        raise UntangleError(
            f"a `{mark} ==== commit` line was changed; press e to correct your text"
        )
    known = {line for group in plan.groups for line in group.message.split("\n")}

    def is_text(line: str) -> bool:
        return not (editor.drops_comments and line.startswith(mark)) or line in known

    messages = ("\n".join(filter(is_text, field.split("\n"))).strip() for field in fields[1::2])
    return dict(zip(numbers, messages, strict=True))
