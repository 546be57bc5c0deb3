"""What the hook says of a tangled commit."""

from utango_hook import MUTE_VARIABLE
from utango_hook.git.repo import Repo
from utango_hook.git.trees import staged_tree
from utango_hook.launcher import command
from utango_hook.plan.groups import Plan
from utango_hook.rewrite.records import STAGE, read_record
from utango_hook.rewrite.upkeep import tidy_records
from utango_hook.text import shortlist

_MOST_CONCERNS = 4


def advice(repo: Repo, plan: Plan, blocks: bool, amending: bool) -> list[str]:
    """Nothing for a group that the user staged with us."""
    tidy_records(repo)
    if (record := read_record(repo, STAGE)) and record["staged"] == staged_tree(repo):
        return []
    untangle = command()
    lines = [f"git-untangle: this commit seems to mix {len(plan.groups)} concerns:"]
    for number, group in enumerate(plan.groups[:_MOST_CONCERNS], 1):
        lines.append(f"  {number}. {group.subject}  ({shortlist(group.paths(plan.change), 2)})")
    if len(plan.groups) > _MOST_CONCERNS:
        lines.append(f"  and {len(plan.groups) - _MOST_CONCERNS} more")
    if plan.remark:
        lines.append(f"{plan.remark[:1].upper()}{plan.remark[1:]}.")
    if not blocks:
        return [*lines, f"To split it once it is made: {untangle} --commit HEAD"]
    # Under `commit -a` and `commit PATH`, git hands hooks an index that it then throws away.
    first = "stage it, then run " if repo.index_file.endswith(".lock") else ""
    if amending:
        lines.append(f"To split it: commit as below, then run {untangle} --commit HEAD")
    else:
        lines.append(f"To split it: {first}{untangle}")
    return [
        *lines,
        f"To commit it as it is: {MUTE_VARIABLE}=skip git commit{' --amend' * amending}",
    ]
