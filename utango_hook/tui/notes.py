"""What the screen says about a plan."""

from collections.abc import Callable, Collection

from rich.text import Text

from utango_hook.change.diff import NEW, Line
from utango_hook.plan.editing import Editing
from utango_hook.plan.groups import positions
from utango_hook.plan.order import Need, broken_files
from utango_hook.text import counted, printable, shortlist
from utango_hook.tui.colours import commit_badge
from utango_hook.tui.outside import Outside


def notes_for(
    editing: Editing,
    outside: Outside,
    unsure: Collection[Line] = (),
    mark: Callable[[frozenset[Line]], str | None] = lambda _: None,
) -> list[list[str]]:
    """For each commit. A warning starts with `!`."""
    groups = editing.plan.groups
    notes: list[list[str]] = [[] if g.is_committed else [g.fate(outside.stays)] for g in groups]
    for own, paths in zip(notes, outside.untracked_uses(editing.plan), strict=True):
        own += [f"! uses {shortlist(paths, 2)}, which stays untracked"] * bool(paths)
    problems = editing.problems()
    group_of = positions(editing.parts if problems else ())
    for early, need in {group_of[need.then]: need for need in problems}.items():
        late = group_of[need.first] + 1
        notes[early].append(
            f"! parts {need.name} from what belongs with it in commit {late}"
            if Need(need.then, need.first, need.name) in editing.adviser.needs
            else f"! edits lines of {need.name} that commit {late} has to change first"
            if need.first.file != need.then.file
            and need.name == editing.change.files[need.then.file].path
            else f"! uses `{need.name}` before commit {late} adds it"
            if need.then.side == NEW
            else f"! removes `{need.name}` while commit {late} still needs it"
        )
    for own, group in zip(notes, groups, strict=True):
        if doubts := len(group.lines.intersection(unsure)):
            own.append(f"? {counted(doubts, 'unsure line')}")
        if note := mark(group.lines):
            own.append(note)
    return notes


def summary(editing: Editing, outside: Outside, shown: int) -> Text:
    """The first `shown` commits, with all that may be wrong with them, for a last look."""
    change, plan = editing.change, editing.plan
    notes, ordered = notes_for(editing, outside), plan.in_effect_order()
    for position, file in broken_files(change, [group.lines for group in ordered]):
        note = f"! leaves a syntax error in {change.files[file].path}"
        notes[plan.groups.index(ordered[position])].append(note)
    lines = []
    for index in map(plan.groups.index, ordered[:shown]):
        group = plan.groups[index]
        lines.append(
            Text.assemble(commit_badge(index), printable(f" {group.subject}  {group.size}"))
        )
        lines += [
            Text(printable(f"    {note}"), "bold red" if note[0] == "!" else "")
            for note in notes[index]
        ]
    return Text("\n").join(lines)
