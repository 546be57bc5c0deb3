"""When the layers of a change are reason enough to call it tangled."""

import re
from collections.abc import Iterator

from utango_hook.change.diff import NEW, OLD, Change, FileChange
from utango_hook.change.paths import base_name
from utango_hook.change.roles import Role, role_of
from utango_hook.change.words import names, subwords, tokens
from utango_hook.git.objects import Hunk
from utango_hook.graph.languages import is_source
from utango_hook.graph.statement_names import DEFINITIONS, defined_name
from utango_hook.mechanical.kinds import COMMENTS, RENAME, VERBS
from utango_hook.mechanical.parsed import lineage, parsed_versions
from utango_hook.mechanical.steps import Step
from utango_hook.mechanical.worth import hides_the_rest, size_of
from utango_hook.propose.bumps import Bump, is_mentioned, upgrades_the_tools
from utango_hook.propose.context import Context
from utango_hook.text import shortlist

_NO_CODE = re.compile(
    rb"\s*(?:$|#|//|/?\*|import\b|from \S+ import"
    rb"|(?:pub )?(?:use|mod) |using |require\b|export .* from )"
)


def alarm_for(steps: list[Step], bumps: list[Bump], rest: Change, context: Context) -> str:
    """In numbers; empty if there is no alarm."""
    if not steps and not bumps:
        return ""
    ignored = context.settings.ignored(rest)
    real = [
        own
        for index, file in enumerate(rest.files)
        if index not in ignored
        for own in _real_hunks(file)
    ]
    for step in (step for step in steps if step.kind == RENAME):
        real = [own for own in real if not _goes_on_renaming(step, *own)]
    if not real or upgrades_the_tools(
        Change((*rest.files, *(f for s in steps for f in s.change.files)))
    ):
        return ""
    hiding = [step for step in steps if step.kind != COMMENTS]
    size, other = sum(size_of(step.change) for step in steps), size_of(rest)
    where = shortlist(list(dict.fromkeys(place_at(*own) for own in real[:20])), 2)
    if hides_the_rest(sum(size_of(step.change) for step in hiding), size + other):
        verbs = " and ".join(VERBS[step.kind] for step in steps)
        verb = "changes" if other == 1 else "change"
        share = f"{size:,} of {size + other:,} changed lines only {verbs}"
        return f"{share}; the other {other:,} {verb} {where}"
    is_related = any(
        role_of(file.path) is Role.BUILD or any(is_mentioned(bump, file) for bump in bumps)
        for file in rest.files
    )
    if bumps and not is_related:
        return f"the change to {where} does not need the new {bumps[0].package.decode()}"
    return ""


def _goes_on_renaming(step: Step, file: FileChange, hunk: Hunk) -> bool:
    """As in a key or a message that spells the new name in its own way."""
    old, new = (
        {
            word
            for n in hunk[side]
            for name in names(file.versions[side][n - 1])
            for word in subwords(name)
        }
        for side in (OLD, NEW)
    )
    renamed = b"".join(names(step.subject.encode())).lower()
    return old != new and all(word in renamed for word in old ^ new)


def _real_hunks(file: FileChange) -> Iterator[tuple[FileChange, Hunk]]:
    """Those in source code that are more than what a formatter or a linter leaves behind."""
    for hunk in file.hunks if role_of(file.path) is Role.SOURCE and is_source(file.path) else ():
        old, new = (
            [line for n in hunk[side] if not _NO_CODE.match(line := file.versions[side][n - 1])]
            for side in (OLD, NEW)
        )
        before, after = (
            [t for t in tokens(b"".join(own)) if t not in b"(){},;'\"`\\"] for own in (old, new)
        )
        is_dedent = (
            file.path.endswith(".py")
            and old != new
            and [n.strip() for n in old] == [n.strip() for n in new]
        )
        if before != after or is_dedent:
            yield file, hunk


def place_at(file: FileChange, hunk: Hunk) -> str:
    side = NEW if hunk.added else OLD
    versions = parsed_versions(file)
    point = hunk[side].start - 1, len(file.versions[side][hunk[side].start - 1].rstrip()) - 1
    point = point[0], max(point[1], 0)
    for node in (
        lineage(versions[side].root.descendant_for_point_range(point, point)) if versions else ()
    ):
        assert versions
        if versions[side].kind(node) in DEFINITIONS and (
            name := defined_name(node, versions[side].source)
        ):
            return f"`{name.decode(errors='replace')}`"
    return base_name(file.path)
