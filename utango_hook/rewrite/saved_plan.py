"""The user's edited plan, kept in the git directory until it is committed."""

from contextlib import suppress
from pathlib import Path

from utango_hook.change.reading import read_between
from utango_hook.errors import UntangleError
from utango_hook.files import write_whole
from utango_hook.git.repo import Repo
from utango_hook.git.scratch import throwaway_objects
from utango_hook.plan.carrying_over import carried_over
from utango_hook.plan.groups import Group, Plan
from utango_hook.plan.json_format import dumps, from_document, loads, to_document
from utango_hook.rewrite.records import (
    delete_record,
    objects_between,
    read_record,
    restore_objects,
    write_record,
)
from utango_hook.rewrite.sources.source import Source, fingerprint

_ENOUGH_ALIKE = 0.5
_PLANNED = "planned"


def keep_plan(source: Source, plan: Plan, name: str = "plan") -> Path:
    """Beside it goes the planned tree, by which the plan can follow later edits."""
    file = _file(source, name)
    document = to_document(plan, source.fingerprint, source.described)
    write_whole(file, dumps(document).encode())
    if not source.tip:
        tree = source.trees(plan._replace(groups=(Group(frozenset(plan.change.lines())),)))[0]
        objects = objects_between(source.store, [source.repo.tree_of(source.base), tree])
        write_record(source.store, _PLANNED, {"tree": tree}, objects)
    return file


def kept_plan(source: Source, proposal: Plan) -> Plan | None:
    file = _file(source, "plan")
    with suppress(OSError, UntangleError):
        document = loads(file.read_bytes())
        if document["fingerprint"] == source.fingerprint:
            return from_document(document, source.change, source.fingerprint, source.passing)
        if planned := read_record(source.repo, _PLANNED):
            with throwaway_objects(source.repo) as store:
                restore_objects(store, _PLANNED)
                then = read_between(store, source.base, planned["tree"])
            plan = from_document(document, then, fingerprint(then, source.base))
            carried = carried_over(plan, proposal.change, _ENOUGH_ALIKE)
            return carried and carried.without_empty_groups()
    return None


def forget_plan(source: Source) -> None:
    for name in ("plan", "passing"):
        _file(source, name).unlink(missing_ok=True)
    if not source.tip:
        delete_record(source.repo, _PLANNED)


def adopt_planned_tree(repo: Repo) -> None:
    """Format 1 kept only the tree's name, in a file beside the plan."""
    for file in Path(repo.git_dir, "untangle").glob("*.tree"):
        if file.stem == "plan":
            write_record(repo, _PLANNED, {"tree": file.read_text()})
        file.unlink()


def _file(source: Source, name: str) -> Path:
    commit = f"-{source.fingerprint[:10]}" if source.tip else ""
    return Path(source.repo.git_dir, "untangle", f"{name}{commit}.json")
