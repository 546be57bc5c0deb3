"""The proposed commits."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.binding import Binding, BindingType
from textual.widgets import OptionList

from utango_hook.change.diff import Change
from utango_hook.change.paths import base_name
from utango_hook.plan.groups import Group
from utango_hook.text import printable, shortlist
from utango_hook.tui.colours import commit_badge


class CommitList(OptionList):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
        Binding("l,right,enter", "app.focus_diff", "diff"),
    ]

    _entries: Sequence[Text] = ()

    def show(
        self, change: Change, groups: Sequence[Group], notes: Sequence[list[str]], current: int
    ) -> None:
        pairs = enumerate(zip(groups, notes, strict=True))
        self._entries = [_entry(change, index, group, own) for index, (group, own) in pairs]
        with self.prevent(OptionList.OptionHighlighted):
            self.set_options(part for entry in self._entries for part in (entry, None))
            self.highlighted = current

    def watch_highlighted(self, highlighted: int | None) -> None:
        for index, entry in enumerate(self._entries[: self.option_count]):
            prompt = _pointed_at(entry) if index == highlighted else entry
            if self.options[index].prompt is not prompt:
                self.replace_option_prompt_at_index(index, prompt)
        super().watch_highlighted(highlighted)


def _pointed_at(entry: Text) -> Text:
    pointed = entry.copy()
    pointed.plain = ">" + entry.plain[1:]
    pointed.stylize("reverse", 0, entry.plain.index("\n"))
    return pointed


def _entry(change: Change, index: int, group: Group, notes: list[str]) -> Text:
    names = list(map(base_name, group.paths(change)))
    look = "bold" if group.is_committed else "strike"
    lines = [
        Text.assemble(commit_badge(index), " ", (printable(group.subject), look)),
        Text(printable(f"{group.size}  {shortlist(names, 3)}")),
        *(Text(printable(reason), "dim") for reason in group.reasons[:2]),
        *(Text(printable(note), "bold red" if note[0] == "!" else "italic") for note in notes),
    ]
    return Text("\n").join(lines)
