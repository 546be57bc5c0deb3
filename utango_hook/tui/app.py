"""The application around the screen."""

from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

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

    def get_default_screen(self) -> Review:
        return self.review

    def action_focus_diff(self) -> None:
        self.review.diff.focus()

    def action_focus_commits(self) -> None:
        self.review.commits.focus()
