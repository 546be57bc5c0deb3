"""The application around the screen."""

import asyncio
from collections import deque
from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType
from textual.events import Event, Key, Paste
from textual.message_pump import MessagePump

from utango_hook.tui.review import Outcome, Review


class Untangle(App[Outcome]):
    """Exits with what the user confirmed, or with None. The plan is in `review.editing`."""

    TITLE = "git untangle"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False, priority=True)]

    def __init__(self, review: Review) -> None:
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"
        self.review = review
        self._typed: deque[Key | Paste] = deque()

    async def on_event(self, event: Event) -> None:
        if isinstance(event, Key | Paste) and not event.is_forwarded:
            self._typed.append(event)
            if len(self._typed) == 1:
                self.run_worker(self._take_keys_in_turn())
        else:
            await super().on_event(event)

    async def _take_keys_in_turn(self) -> None:
        """Textual hands a burst of keys to one widget, though the first may move the focus."""
        while self._typed:
            await super().on_event(self._typed[0])
            await self._settled()
            self._typed.popleft()

    async def _settled(self) -> None:
        """Until the key has bubbled up, and whatever it opened or closed has the focus."""
        before = None
        while before != (before := (self.screen, self.focused)):
            chain = (self.focused or self.screen).ancestors_with_self
            for node in chain * 2:
                await _drained(node)

    def get_default_screen(self) -> Review:
        return self.review

    def action_focus_diff(self) -> None:
        self.review.diff.focus()

    def action_focus_commits(self) -> None:
        self.review.remove_class("wide")
        self.review.commits.focus()


async def _drained(node: MessagePump) -> None:
    """A widget that is being removed never answers."""
    reached = asyncio.Event()
    if node.call_later(reached.set):
        while node.is_running and not reached.is_set():
            await asyncio.sleep(0)
