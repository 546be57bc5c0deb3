"""The kinds of step, in the order in which they are made."""

from collections.abc import Callable

from utango_hook.change.diff import Change, FileChange
from utango_hook.change.layers import Interim
from utango_hook.change.paths import base_name, common_folder

KINDS = RENAME, MOVE, IMPORTS, FORMAT, COMMENTS = "rename", "move", "imports", "format", "comments"
VERBS = {
    RENAME: "rename",
    MOVE: "move code",
    IMPORTS: "sort imports",
    FORMAT: "reformat",
    COMMENTS: "edit comments",
}
PROMISES = {
    RENAME: "only names change",
    MOVE: "definitions move unchanged",
    IMPORTS: "the same imports, in another order",
    FORMAT: "only the layout changes",
    COMMENTS: "only comments change",
}

Interims = dict[int, Interim | None]
# Whether a file that the change leaves alone uses that name, which the file at that path defines.
Mentions = Callable[[bytes, str], bool]


def edits_in_place(file: FileChange) -> bool:
    return bool(file.hunks and file.old and file.new and file.old[:2] == file.new[:2])


def place_of_files(change: Change) -> str:
    paths = [file.path for file in change.files]
    if len(paths) > 2:
        return f"{len(paths)} files" + (f" in {shared}" if (shared := common_folder(paths)) else "")
    return " and ".join(dict.fromkeys(map(base_name, paths)))
