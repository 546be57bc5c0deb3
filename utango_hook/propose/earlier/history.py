"""A branch's own commits, and what they did around the lines that now change."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from utango_hook.change.diff import NEW, Change, FileChange
from utango_hook.git.commits import Commit
from utango_hook.git.objects import Hunk
from utango_hook.git.trailers import split_footer

_MARKS = r"(?:(?:fixup|squash|amend)! +)+"
_THROWAWAY = (
    r"(?:\W*wip\b.*|tmp|temp|todo|oops|typos?|stuff|changes?|more|save|checkpoint|snapshot|progress"
    r"|work in progress|asdf|\W*|x+|updates?|fix(?:es|ed|up)?|tweaks?|nits?|forgot.*"
    r"|(?:minor|small|more) (?:fix\w*|changes|tweaks)|fix(?:ed)? (?:ci|lint\w*|nits?|it)"
    r"|(?:(?:address|appl[yi]|incorporat|resolv|respond|fix|updat|chang)\w* )?"
    r"(?:(?:the|to|per|from|after|for|based on|some|more|pr|code|review\w*) )*"
    r"(?:review\w*|feedback|suggestions?|pr comments?|(?<=review )(?:comments?|fix\w*|changes|nit))"
    r"(?: from (?:code )?review)?|address\w* comments?)s?\W*\d*"
)


def subject_for_git(message: str) -> str:
    return " ".join(line.strip() for line in message.strip().partition("\n\n")[0].split("\n"))


def is_throwaway(message: str) -> bool:
    """Its subject says that there is a commit, and not what the commit does."""
    subject = subject_for_git(message)
    bare = re.sub(r"^(chore|fix|style)(\(.*?\))?: ", "", subject)
    return bool(re.match(_MARKS, subject) or re.fullmatch(_THROWAWAY, bare[:200], re.IGNORECASE))


def worth_keeping(message: str) -> str:
    """Of a throwaway message, what it says of the change. Its trailers are credited apart."""
    if not is_throwaway(message):
        return message.strip("\n")
    subject, _, body = split_footer(message)[0].strip().partition("\n\n")
    described = re.fullmatch(r"(?is)\W*wip\W+(\w+\W+\w.*)", subject)
    return f"{described[1] if described else ''}\n\n{body}".strip()


def families(commits: Sequence[Commit], marks: str = _MARKS) -> list[int]:
    """For each commit, the one that `git rebase --autosquash` folds it into, or else itself."""
    subjects, heads = [subject_for_git(own.message) for own in commits], list[int]()
    for at, subject in enumerate(subjects):
        wanted = re.sub("^" + _MARKS, "", subject) if re.match(marks, subject) else None
        found = [
            *(n for n in range(at) if subjects[n] == wanted),
            *(
                n
                for n in range(at)
                if wanted and len(wanted) > 3 and commits[n].oid.startswith(wanted)
            ),
            *(n for n in range(at) if wanted and subjects[n].startswith(wanted)),
        ]
        heads.append(heads[found[0]] if found else at)
    return heads


def fixup_message(commits: Sequence[Commit], target: str) -> str:
    """Git takes the first commit with a subject, so one that is shared is named by its id."""
    subjects = {own.oid: subject_for_git(own.message) for own in commits}
    subject = subjects[target]
    is_clear = (
        subject and [*subjects.values()].count(subject) == 1 and not re.match(_MARKS, subject)
    )
    return f"fixup! {subject}" if is_clear else f"fixup! {target}\n\n{subject}".strip()


class Trace(NamedTuple):
    """By the position of a commit. Before the `floor`, the edit would conflict."""

    floor: int
    wrote: Counter[int]  # How many of the removed lines.
    distance: dict[int, int]  # In lines, for each commit that edits the file.
    created: int | None


class History:
    def __init__(self, commits: Sequence[Commit], changes: Sequence[Change]) -> None:
        self.commits, self.changes, self.heads = commits, changes, families(commits)
        self._files = [{file.path: file for file in own.files} for own in changes]

    def trace(self, file: FileChange, hunk: Hunk | None) -> Trace:
        """Without a hunk, or for a file that goes or moves, all of the file counts."""
        path, is_whole = (
            file.old_path or file.path,
            not hunk or file.old_path != file.path or not file.new,
        )
        start, stop = (hunk.removed.start, hunk.removed.stop) if hunk else (1, 1)
        lines = set(range(start, stop))
        floor, wrote, distance, created = 0, Counter[int](), dict[int, int](), None
        for at in reversed(range(len(self.commits))):
            if not (own := self._files[at].get(path)):
                continue
            head = self.heads[at]
            gaps = (max(added.start - stop, start - added.stop, 0) for _, added in own.hunks)
            gap = min(gaps, default=0)
            distance[head] = min(gap, distance.get(head, gap))
            if not gap or is_whole or not (own.old and own.new) or own.old_path != path:
                floor = max(floor, head)
            written = lines.intersection(own.numbers(NEW))
            wrote[head] += len(written)
            if not own.old:
                created = head
                break
            back = FileChange(own.new, own.old, tuple(Hunk(b, a) for a, b in own.hunks))
            lines = {back.follow(number)[0] for number in lines - written}
            (start, _), (stop, _) = back.follow(start), back.follow(stop)
            path, stop = own.old.path, max(start, stop)
        return Trace(floor, +wrote, distance, created)
