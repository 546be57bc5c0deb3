"""Why a group's changes belong together, from the evidence that the model was given."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from utango_hook.change import paths
from utango_hook.change.diff import Line
from utango_hook.change.roles import Role
from utango_hook.change.words import is_distinctive
from utango_hook.graph.languages import is_source
from utango_hook.model.analysis import Analysis
from utango_hook.model.features import terms as t
from utango_hook.propose.quoting import quoting_for
from utango_hook.propose.subjects.naming import KEYWORDS

_MOST_REASONS = 3
_ON_CHANGED_LINES = t.ADDED | t.REMOVED | t.KEPT


def reasons_for(analysis: Analysis, lines: frozenset[Line]) -> tuple[str, ...]:
    members = [i for i, unit in enumerate(analysis.units) if not lines.isdisjoint(unit.lines)]
    if len(members) < 2:
        return ("one contiguous edit",) if members else ()
    return tuple(islice(dict.fromkeys(_reasons(analysis, members)), _MOST_REASONS))


def _reasons(analysis: Analysis, members: list[int]) -> Iterator[str]:
    features = analysis.features
    profiles = [analysis.profiles[index] for index in members]
    files = {index: analysis.change.files[analysis.units[index].file].path for index in members}
    roles = {n: analysis.delta.treatments[analysis.units[n].file].role for n in members}

    def linked(evidence: str, above: float = 0) -> list[tuple[int, int]]:
        rows, columns = (features.evidence[evidence][members][:, members] > above).nonzero()
        return [(members[a], members[b]) for a, b in zip(rows, columns, strict=True) if a != b]

    if all(profile.is_formatting for profile in profiles):
        yield "no word changes"
        return
    if any(len(analysis.units[a].lines) > 2 for a, _ in linked("moved", 0.7)):
        yield "moved code"
    elif clones := linked("clone"):
        yield f"the same edit in {len({a for a, _ in clones})} places"
    for name, holders in _shared_names(analysis, members)[:2]:
        kinds = {roles[index] for index in holders}
        if Role.SOURCE in kinds and Role.TEST in kinds:
            yield f"test of `{name}`"
        else:
            yield f"{'both' if len(holders) == 2 else f'{len(holders)} changes'} use `{name}`"
    for a, b in linked("subject"):
        if (roles[a], roles[b]) == (Role.TEST, Role.SOURCE):
            yield f"test of {paths.base_name(files[b])}"
    for a, _ in linked("function")[:1]:
        if (function := analysis.profiles[a].function) and quoting_for(analysis).allows(
            function.name
        ):
            yield f"edits inside `{function.name.decode(errors='replace')}`"
    if Role.LOCK in roles.values():
        yield "a lock file follows its manifest"
    if any(files[a] != files[b] for a, b in linked("co_changes", 0.6)):
        yield "files that often change together"
    if len(set(files.values())) == 1:
        yield "edits to one file"
    elif linked("words", 0.25):
        yield "the same words recur"


@lru_cache(1)
def _recurring_names(analysis: Analysis) -> tuple[dict[bytes, list[int]], set[bytes]]:
    """The units that hold each name, and the names that the change defines."""
    holders, defined = defaultdict(list), set()
    for index, terms in enumerate(analysis.features.terms):
        is_code = is_source(analysis.change.files[analysis.units[index].file].path)
        for (kind, name), role in terms.items():
            if kind == t.NAME and role & (_ON_CHANGED_LINES | t.SCOPE):
                holders[name].append(index)
                if is_code and role & (t.DEFINED | t.SCOPE) and role & _ON_CHANGED_LINES:
                    defined.add(name)
    return {name: held for name, held in holders.items() if len(held) > 1}, defined


def _shared_names(analysis: Analysis, members: list[int]) -> list[tuple[str, list[int]]]:
    """Names that the group's changes share with each other and with no other, best first."""
    holders, defined = _recurring_names(analysis)
    usage, inside = analysis.features.usage, set(members)

    def telling(name: bytes) -> int:
        is_new = not usage.before[name] or not usage.after(name)
        if name in KEYWORDS or len(name.strip(b"_")) < 3:
            return 0
        is_own = name in defined
        return is_distinctive(name) + is_own + 2 * (is_new and len(name) > 5 and is_own)

    may_quote = quoting_for(analysis).allows
    shared = [n for n, held in holders.items() if inside.issuperset(held) and may_quote(n)]
    best = sorted(filter(telling, shared), key=lambda n: (-telling(n), -len(holders[n]), -len(n)))
    return [(name.decode(errors="replace"), holders[name]) for name in best]
