"""Rebuilding the interim versions that a plan of version 2 describes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from utango_hook.change.alignment import hunks_around, hunks_between, kept_apart_from
from utango_hook.change.diff import NEW, OLD, Change, FileChange, split_lines
from utango_hook.change.layers import stacked
from utango_hook.errors import UntangleError
from utango_hook.git.objects import Entry

SIDES = {"removed": OLD, "added": NEW}

Document = dict[str, Any]
Items = list[Document]


def layers_of(items: Items, whole: Change, passing: Mapping[str, FileChange]) -> Change:
    named = {item["path"] for item in items}
    paths = [*(file.path for file in whole.files), *(path for path in passing if path in named)]
    whole = Change((*whole.files, *(file for path, file in passing.items() if path in named)))
    listed = {file.old_path: index for index, file in enumerate(whole.files)}
    listed |= {path: index for index, path in enumerate(paths)}
    by_file: dict[int | None, dict[int, Items]] = defaultdict(lambda: defaultdict(list))
    for item in items:
        by_file[listed.get(item["path"])][item.get("layer", 0)].append(item)
    layers = defaultdict(list)
    for index, file in enumerate(whole.files):
        for number, layer in _layers(file, paths[index], by_file[index]):
            layers[number].append(layer)
    return stacked({number: Change(tuple(files)) for number, files in layers.items()})


def _layers(
    file: FileChange, path: str, listed: dict[int, Items]
) -> Iterator[tuple[int, FileChange]]:
    *earlier, last = sorted(listed) or [0]
    if any("text" in item for item in listed.get(last, ())) or not (
        earlier or file.old != file.new
    ):
        raise UntangleError(f"the plan leaves out the last layer of {path}; put it back")
    if not earlier:
        yield last, file
        return
    entry, lines = file.old, file.versions[OLD]
    for number in earlier:
        item, after = listed[number][0], _edited(file, lines, listed[number])
        oid = item.get("blob") or (entry.oid if entry and after == lines else "")
        interim = Entry(item["path"], str(item.get("mode", entry.mode if entry else "100644")), oid)
        yield number, _layer(entry, interim, (lines, after), listed[number])
        entry, lines = interim, after
    yield last, _layer(entry, file.new, (lines, file.versions[NEW]), listed[last])


def _edited(file: FileChange, lines: list[bytes], items: Items) -> list[bytes]:
    removed = {number for item in items for number in item.get("removed", [])}
    kept = (line for number, line in enumerate(lines, 1) if number not in removed)
    try:
        added = {
            number: text.encode(errors="surrogateescape")
            for item in items
            for number, text in zip(item.get("added", []), item.get("text", []), strict=True)
        }
        size = len(lines) - len(removed) + len(added)
        result = [added[n] if n in added else next(kept, b"") for n in range(1, size + 1)]
        if split_lines(b"".join(result)) == result and (
            any(file.versions) or not result or not (file.old or file.new)
        ):
            return result
    except ValueError:
        pass
    raise UntangleError(
        f"layer {items[0].get('layer', 0)} of {items[0]['path']} does not fit together; "
        "give it one `text` for each `added` line, ending in \\n, within the file"
    )


def _layer(
    old: Entry | None, new: Entry | None, versions: tuple[list[bytes], list[bytes]], items: Items
) -> FileChange:
    """The listed lines are the diff. If they are not one, ours shows what is wrong with them."""
    before, after = versions
    numbers = [[number for item in items for number in item.get(key, [])] for key in SIDES]
    kept = kept_apart_from(numbers, map(len, versions))
    is_diff = all(before[a] == after[b] for a, b in kept)
    hunks = hunks_around(kept, *versions) if is_diff else hunks_between(*versions)
    return FileChange(old, new, hunks, versions) if hunks else FileChange(old, new)
