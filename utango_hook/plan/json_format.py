"""The plan as JSON: written for programs, and read back after people have edited it."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from utango_hook.change.diff import NEW, WHOLE, Change, FileChange, Line
from utango_hook.change.layers import chains
from utango_hook.errors import UntangleError
from utango_hook.plan.groups import Destination, Group, Plan
from utango_hook.plan.json_layers import SIDES, Document, layers_of
from utango_hook.text import shortlist

WHOLE_LINES, LAYERED = VERSIONS = 1, 2
MAX_PLAN_BYTES = 64 * 1024 * 1024
_START_AGAIN = "start from `git untangle --json`"
_MOST_NAMED = 8


def to_document(
    plan: Plan, fingerprint: str, source: Document, depends_on: Sequence[list[int]] = ()
) -> Document:
    """`source` holds the keys that say where the change comes from."""
    change = plan.change
    interim = {index for chain in chains(change) for index in chain[:-1]}
    return {
        "version": LAYERED if any(file.layer for file in change.files) else WHOLE_LINES,
        "fingerprint": fingerprint,
        **source,
        "tangled": plan.tangled,
        "probability": round(plan.probability, 4),
        "groups": [
            {
                "message": group.message,
                **({"kind": group.kind} if group.kind else {}),
                **({"fixup": group.target} if group.target and group.is_committed else {}),
                **({"from": list(group.origins)} if group.origins else {}),
                **({"depends_on": depends_on[at]} if depends_on else {}),
                "reasons": list(group.reasons),
                **({} if group.is_committed else {"commit": False}),
                **({"unstage": True} if group.destination is Destination.WORKING_FILES else {}),
                "changes": list(_changes(group, change, interim)),
            }
            for at, group in enumerate(plan.groups)
        ],
    }


def dumps(document: Document) -> str:
    """Indented, but with a file's change on one line, which is easy to move in an editor."""

    def rendered(value: object, indent: str) -> str:
        inner = indent + "  "
        if isinstance(value, dict) and "path" not in value:
            rows = [f"{inner}{json.dumps(key)}: {rendered(v, inner)}" for key, v in value.items()]
            return "{\n" + ",\n".join(rows) + f"\n{indent}}}"
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n" + ",\n".join(inner + rendered(v, inner) for v in value) + f"\n{indent}]"
        return json.dumps(value)

    return rendered(document, "") + "\n"


def _changes(group: Group, change: Change, interim: set[int]) -> Iterator[Document]:
    for index, found in groupby(sorted(group.lines), lambda line: line.file):
        lines, file = list(found), change.files[index]
        sides = {key: [n.number for n in lines if n.side == side] for key, side in SIDES.items()}
        item: Document = {"path": file.path, "old_path": file.old_path, **sides}
        if file.layer:
            item["layer"] = file.layer
        if index in interim:
            added = (change.text(line) for line in lines if line.side == NEW)
            item["text"] = [text.decode(errors="surrogateescape") for text in added]
            if file.new and (not file.old or file.old.mode != file.new.mode):
                item["mode"] = file.new.mode
            if file.new and not file.hunks and file.new.oid != (file.old and file.old.oid):
                item["blob"] = file.new.oid
        yield item


def loads(content: bytes) -> Document:
    if len(content) > MAX_PLAN_BYTES:
        raise UntangleError(f"the plan is over {MAX_PLAN_BYTES >> 20} MiB; {_START_AGAIN}")
    try:
        document = json.loads(content, object_pairs_hook=_without_repeats)
    except UnicodeDecodeError:
        raise UntangleError("the plan's encoding is not Unicode; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise UntangleError(f"the plan is not valid JSON ({error}); correct it there") from None
    keys = "version fingerprint target files folder paths tangled probability groups"
    _check(document, "the plan", keys, version=int, fingerprint=str, groups=list)
    if document["version"] not in VERSIONS:
        raise UntangleError(
            f"the plan has version {document['version']} and this release reads up to {LAYERED}; "
            f"upgrade git-untangle or {_START_AGAIN}"
        )
    if not isinstance(document.get("target") or "", str):
        raise UntangleError("the plan's `target` must be a commit or a range, in quotes")
    paths = document.get("paths", [])
    is_listed = type(paths) is list and all(type(p) is str and "\0" not in p for p in paths)
    if not is_listed or type(document.get("folder", "")) is not str:
        raise UntangleError(f"the plan's `paths` or `folder` is not text; {_START_AGAIN}")
    return dict(document)


def from_document(
    document: Document,
    change: Change,
    fingerprint: str,
    passing: Mapping[str, FileChange] | None = None,
) -> Plan:
    """`passing` are files that only interim versions may change, each from and to itself."""
    if document["fingerprint"] != fingerprint:
        raise UntangleError(
            f"the plan is stale: it was made for another change or another HEAD; {_START_AGAIN}"
        )
    entries = {f"group {number}": entry for number, entry in enumerate(document["groups"], 1)}
    for where, entry in entries.items():
        _check(
            entry,
            where,
            "message changes reasons kind commit unstage fixup from depends_on",
            message=str,
            changes=list,
        )
        for item in entry["changes"]:
            _check_item(item, where)
    change = layers_of(
        [item for entry in entries.values() for item in entry["changes"]], change, passing or {}
    )
    files = {(file.layer, file.path): index for index, file in enumerate(change.files)}
    groups, listed = [], Counter[Line]()
    for where, entry in entries.items():
        lines = [line for item in entry["changes"] for line in _lines(item, where, change, files)]
        listed.update(lines)
        groups.append(_group(entry, where, frozenset(lines)))
    changed = set(change.lines())
    for wrong, fault, way_out in (
        (listed.keys() - changed, "lists lines that did not change", "remove them"),
        ([line for line, n in listed.items() if n > 1], "lists lines twice", "keep one of each"),
        (changed - listed.keys(), "leaves out", "add them to a group"),
    ):
        if wrong:
            raise UntangleError(f"the plan {fault}: {describe(wrong, change)}; {way_out}")
    probability = document.get("probability")
    probability = probability if isinstance(probability, float) and 0 <= probability <= 1 else 0.0
    return Plan(change, tuple(groups), document.get("tangled") is True, probability)


def _group(entry: Document, where: str, lines: frozenset[Line]) -> Group:
    commit, message, reasons = entry.get("commit", True), entry["message"], entry.get("reasons")
    for key in ("commit", "unstage"):
        if not isinstance(entry.get(key, True), bool):
            raise UntangleError(f"`{key}` in {where} must be true or false, without quotes")
    if commit and entry.get("unstage"):
        raise UntangleError(f'{where} has `unstage`, so it needs `"commit": false` too')
    if not lines:
        raise UntangleError(f"{where} has no changes; give it some or remove it")
    if commit and not message.strip():
        raise UntangleError(f"{where} has an empty message; write one")
    if any(c == "\0" or "\ud800" <= c < "\udc80" or "\udd00" <= c <= "\udfff" for c in message):
        raise UntangleError(f"the message of {where} has a NUL or half a character; remove it")
    reasons = tuple(map(str, reasons)) if type(reasons) is list else ()
    left = Destination.WORKING_FILES if entry.get("unstage") else Destination.NONE
    target, origins = entry.get("fixup") if commit else None, entry.get("from", [])
    if type(origins) is not list or not all(type(oid) is str for oid in (target or "", *origins)):
        raise UntangleError(f"`fixup` and `from` in {where} must name commits, in quotes")
    made = Destination.EARLIER_COMMIT if target else Destination.NEW_COMMIT
    return Group(lines, message, reasons, made if commit else left, None, target, tuple(origins))


def _check_item(item: Any, where: str) -> None:
    _check(
        item, f"a change in {where}", "path old_path removed added layer text mode blob", path=str
    )
    for key, kind in (("removed", int), ("added", int), ("text", str)):
        if type(values := item.get(key, [])) is not list or any(
            type(v) is not kind for v in values
        ):
            what = "lines of text" if kind is str else "line numbers"
            raise UntangleError(f"`{key}` of {item['path']} in {where} must list {what}")
    is_entry = re.fullmatch(
        r"(100644|100755|120000|160000) [0-9a-f]*",
        f"{item.get('mode', '100644')} {item.get('blob', '')}",
    )
    if not is_entry:
        raise UntangleError(
            f"`mode` or `blob` of {item['path']} in {where} is wrong; {_START_AGAIN}"
        )
    if type(item.get("layer", 0)) is not int:
        raise UntangleError(f"`layer` of {item['path']} in {where} must be a whole number")


def _lines(
    item: Document, where: str, change: Change, files: dict[tuple[int, str], int]
) -> list[Line]:
    index = files.get((item.get("layer", 0), item["path"]))
    if index is None:
        raise UntangleError(f"{where} lists {item['path']}, which is not in the change; remove it")
    lines = [Line(index, side, n) for key, side in SIDES.items() for n in item.get(key, [])]
    return lines if lines or change.files[index].hunks else [Line(index, WHOLE, 0)]


def _check(value: Any, where: str, keys: str, **required: type) -> None:
    if not isinstance(value, dict):
        raise UntangleError(f"{where} must be a JSON object; {_START_AGAIN}")
    # A misspelt `commit` would otherwise commit what was meant to stay staged.
    if unknown := sorted(value.keys() - keys.split()):
        known = ", ".join(keys.split())
        raise UntangleError(f"{where} has the unknown key `{unknown[0]}`; the keys are {known}")
    for key, kind in required.items():
        if type(value.get(key)) is not kind:
            wanted = {int: "a number", str: "text", list: "a list"}[kind]
            raise UntangleError(f"{where} needs `{key}`, as {wanted}; {_START_AGAIN}")


def _without_repeats(pairs: list[tuple[str, Any]]) -> Document:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise UntangleError(f"the plan has `{key}` twice in one object; keep one")
    return dict(pairs)


def describe(lines: Iterable[Line], change: Change) -> str:
    """As in `cart.py added 3-5, 9`."""
    numbers = defaultdict(list)
    for file, side, number in sorted(lines):
        numbers[change.files[file].path, side].append(number)
    named = [
        path
        if side == WHOLE
        else f"{path} {list(SIDES)[side]} {shortlist(_runs(found), _MOST_NAMED)}"
        for (path, side), found in numbers.items()
    ]
    return shortlist(named, _MOST_NAMED, "; ")


def _runs(numbers: list[int]) -> list[str]:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    return [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
