"""What the screen may ask of the world, since it runs no git itself."""

from collections.abc import Callable, Collection
from typing import NamedTuple, Protocol

from utango_hook.change.diff import Line
from utango_hook.forecast.ranking import Forecast
from utango_hook.plan.groups import Plan
from utango_hook.plan.message_sheet import Editor

Lines = frozenset[Line]


class Drafts(Protocol):
    failure: str

    def drafts(self, plan: Plan, wanted: Collection[Lines]) -> dict[Lines, str]: ...

    def stop(self) -> None: ...


class Earlier(NamedTuple):
    """One of the branch's commits, and the message of a fix-up for it."""

    oid: str
    subject: str
    message: str


class Outside(NamedTuple):
    """`stays` says how a group that is not committed is left, if it can be."""

    stays: str | None = "staged"
    editor: Callable[[], Editor] = lambda: Editor(str)
    edit_file: Callable[[str, bytes], bytes] = lambda _, content: content
    forecast: Callable[[], list[Forecast]] = list
    untracked_uses: Callable[[Plan], list[list[str]]] = lambda plan: [[]] * len(plan.groups)
    require_possible: Callable[[Plan], None] = lambda _: None
    earlier: Callable[[], list[Earlier]] = list
    drafter: Drafts | None = None
