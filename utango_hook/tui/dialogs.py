"""Questions and help, over the main screen."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Input, OptionList, Static

from utango_hook.text import printable

HELP = """\
j k ↓ ↑  move             h l ← →  commits or diff   F    full-width diff
[ ]      hunk by hunk     g G      first, last       u    next unsure (?)
/        search           f        find next

Space    select a line, or the hunk or file on its heading
v        start or end a range                        Esc  select nothing
1-9      send it, or what the cursor is on, to that commit, and go on
n        send it to a new commit                     0    to any number
t        send it to an earlier commit of the branch, as a fix-up
E        edit this commit's version of the hunk, to part one line's edits

m        merge into the commit above                 J K  move a commit
w        keep the change whole     b    dissolve a step into the rest
r        reword                    e    edit all messages in your editor
x        leave a commit out        d    unstage it; your files keep it
+ -      finer or coarser; what you placed by hand stays
z Z      undo, redo

c        commit                    s    stage only the first commit
q        leave; nothing changes, and your corrections are kept"""


class Confirm(ModalScreen[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y,enter", "dismiss(True)"),
        Binding("n,q,escape", "dismiss(False)"),
    ]
    AUTO_FOCUS = "VerticalScroll"

    def __init__(self, question: str, details: Text) -> None:
        super().__init__()
        self._question, self._details = question, details

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = self._question
            yield VerticalScroll(Static(self._details))
            with Horizontal():
                yield Button("Yes (y)", action="screen.dismiss(True)", compact=True)
                yield Button("No (n)", action="screen.dismiss(False)", compact=True)


class Ask(ModalScreen[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss(None)")]

    def __init__(self, question: str, answer: str = "") -> None:
        super().__init__()
        self._question, self._answer = question, answer

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title, dialog.border_subtitle = (
                self._question,
                "Enter accepts, Esc cancels",
            )
            yield Input(self._answer, compact=True, select_on_focus=True)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value)


class Choose(ModalScreen[int | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q", "dismiss(None)"),
        Binding("j", "app.simulate_key('down')"),
        Binding("k", "app.simulate_key('up')"),
        *(Binding(str(number), f"choose({number - 1})") for number in range(1, 10)),
    ]

    def __init__(self, question: str, choices: list[str]) -> None:
        super().__init__()
        self._question, self._choices = question, choices

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title, dialog.border_subtitle = self._question, "Esc cancels"
            rows = (Text(f"{n} {printable(own)}") for n, own in enumerate(self._choices, 1))
            yield OptionList(*rows, compact=True)

    def action_choose(self, index: int) -> None:
        if index < len(self._choices):
            self.dismiss(index)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option_index)


class Help(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("q,escape,question_mark,enter", "dismiss")]

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as dialog:
            dialog.border_title, dialog.border_subtitle = "Keys", "Esc closes"
            yield Static(Text(HELP))

    def on_click(self) -> None:
        self.dismiss()
