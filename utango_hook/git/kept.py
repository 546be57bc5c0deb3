"""The user's edited plan, kept in the git directory until it is committed."""

from contextlib import suppress
from pathlib import Path

from utango_hook.errors import UntangleError
from utango_hook.files import write_whole
from utango_hook.git.changes import read_between
from utango_hook.git.repo import Repo
from utango_hook.git.target import Target, fingerprint
from utango_hook.git.trees import build_trees
from utango_hook.plan.carry import carried_over
from utango_hook.plan.document import dumps, from_document, loads, to_document
from utango_hook.plan.groups import Plan


def keep_plan(repo: Repo, target: Target, plan: Plan, name: str = "plan") -> Path:
    """Beside it goes the planned tree, by which the plan can follow later edits."""
    file = _file(repo, target, name)
    document = to_document(plan, target.change, target.fingerprint, target.name)
    write_whole(file, dumps(document).encode())
    if not target.commits:
        [tree] = build_trees(repo, target.base, target.change, [list(target.change.lines())])
        file.with_suffix(".tree").write_text(tree)
    return file


def kept_plan(repo: Repo, target: Target) -> Plan | None:
    file = _file(repo, target, "plan")
    with suppress(OSError, UntangleError):
        document = loads(file.read_bytes())
        if document["fingerprint"] == target.fingerprint:
            return from_document(document, target.change, target.fingerprint)
        then = read_between(repo, target.base, file.with_suffix(".tree").read_text())
        plan = from_document(document, then, fingerprint(then, target.base))
        return carried_over(plan, then, target.change)
    return None


def forget_plan(repo: Repo, target: Target) -> None:
    for name in ("plan", "passing"):
        for suffix in (".json", ".tree"):
            _file(repo, target, name).with_suffix(suffix).unlink(missing_ok=True)


def _file(repo: Repo, target: Target, name: str) -> Path:
    commit = f"-{target.fingerprint[:10]}" if target.commits else ""
    return Path(repo.git_dir, "untangle", f"{name}{commit}.json")
