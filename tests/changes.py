"""Changes made in memory, for tests of what knows no git."""

from difflib import SequenceMatcher

from utango_hook.change.diff import Change, FileChange, split_lines
from utango_hook.git.objects import Entry, Hunk
from utango_hook.plan.contents import states
from utango_hook.propose.context import Context
from utango_hook.propose.wishes import Wish, proposal_for


def change_of(files):
    """`files` gives each path's (old, new) text; None where it does not exist."""
    return Change(tuple(_file(path, texts) for path, texts in files.items()))


def _file(path, texts):
    old, new = (split_lines(t.encode() if isinstance(t, str) else t or b"") for t in texts)
    hunks = tuple(
        Hunk(range(a + 1, b + 1), range(c + 1, d + 1))
        for tag, a, b, c, d in SequenceMatcher(None, old, new, False).get_opcodes()
        if tag != "equal"
    )
    entries = [None if t is None else Entry(path, "100644", str(n)) for n, t in enumerate(texts)]
    return FileChange(*entries, hunks, (old, new) if hunks else ([], []))


def proposed(change, **wish):
    return proposal_for(Context(), change, Wish(**wish))[1]


def commits_of(plan):
    """For each commit, the text of the files that it changes."""
    found, change = [{} for _ in plan.groups], plan.change
    final = {
        file.path: b"".join(file.versions[1])
        for file in sorted(change.files, key=lambda f: f.layer)
    }
    for group, _, entry, content in states(change, [group.lines for group in plan.groups]):
        found[group][entry.path] = (final[entry.path] if content is None else content).decode()
    return found
