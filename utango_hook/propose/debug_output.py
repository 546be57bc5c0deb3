"""Prints and breakpoints that were left over from looking for a fault."""

import re
from collections.abc import Iterator

from utango_hook.change.diff import NEW, OLD, Change, FileChange, Line
from utango_hook.change.roles import Role, role_of
from utango_hook.change.words import names
from utango_hook.graph.languages import is_source

_TOOLS = (
    rb"breakpoint\(|(?:import i?pdb; *)?i?pdb\.set_trace\(|debugger\b;?\s*$|(?:std::)?dbg!\("
    rb"|binding\.(?:pry|irb)\b|byebug\s*$|var_dump\(|dd\(|spew\.Dump\(|runtime\.Breakpoint\("
    rb"|Debugger\.Break\(|ic\("
)
_PRINTS = (
    rb"(?:p?print|pprint\.pprint|console\.(?:log|debug|dir|trace|table)|e?println!?|print_r|printf"
    rb"|fmt\.Print(?:ln|f)?|System\.(?:out|err)\.print(?:ln|f)?|(?:Console|Debug)\.WriteLine"
    rb"|error_log)\(|(?:puts|pp?) [\"'@\w]|fprintf\(stderr|(?:std::)?c(?:out|err) <<"
)
_OPENING = rb"[ \t]*(?:(" + _TOOLS + rb")|(" + _PRINTS + rb"))"
_GIVEAWAY = (
    rb"""(?i)\b(?:debug|dbg|xxx+)\b|["'](?:got )?here\b|\w=\}|["'](?:>>>|===|!!!|@@@|###)\s*\w"""
)
_MEANT_TO_PRINT = (
    r"(?i)(^|/|_)(examples?|samples?|scripts?|bin|cmd|cli|tools|demos?|bench\w*|docs)\b"
)
_MAX_STATEMENT_LINES = 6


def debug_lines(change: Change) -> set[Line]:
    return {
        Line(index, NEW, number)
        for index, file in enumerate(change.files)
        if file.old and is_source(file.path) and role_of(file.path) in (Role.SOURCE, Role.TEST)
        for number in _in_file(file)
    }


def _in_file(file: FileChange) -> set[int]:
    found = {number for statement in _statements(file) for number in statement}
    if not found:
        return found
    # Late: few changes have any.
    from utango_hook.graph.syntax_errors import syntax_errors

    new = file.versions[NEW]
    found |= set(_imports_for(file, found))
    without = b"".join(line for number, line in enumerate(new, 1) if number not in found)
    is_broken = syntax_errors(file.path, without) - syntax_errors(file.path, b"".join(new))
    return set() if is_broken else found


def _statements(file: FileChange) -> Iterator[range]:
    old, new = file.versions
    for removed, added in file.hunks:
        for number in added:
            if not (opening := re.match(_OPENING, new[number - 1])):
                continue
            call = (opening[1] or opening[2]).split()[0]
            is_edited = any(call in old[other - 1] for other in removed)
            span = _statement(new, number, added.stop)
            if is_edited or not span or _is_a_body(new, span) or _is_text(file, number):
                continue
            text = b"".join(new[number - 1 : span.stop - 1])
            if opening[1] or re.search(_GIVEAWAY, text) or not _prints_anyway(file, call):
                yield span


def _statement(lines: list[bytes], first: int, stop: int) -> range:
    depth = 0
    for number in range(first, min(first + _MAX_STATEMENT_LINES, stop)):
        code = re.sub(rb"""(["'`])(?:\\.|.)*?\1""", b"", lines[number - 1]).strip()
        depth += code.count(b"(") - code.count(b")")
        if depth == 0:
            return (
                range(0)
                if re.search(rb"; *\w.*[=(]|[{,]$", code.removeprefix(b"import pdb;"))
                else range(first, number + 1)
            )
    return range(0)


def _is_a_body(lines: list[bytes], span: range) -> bool:
    """A block that only prints is there to print."""
    before, after = (
        b"".join(lines[span.start - 2 : span.start - 1]),
        b"".join(lines[span.stop - 1 : span.stop]),
    )

    def depth(line: bytes) -> int:
        return len(line) - len(line.lstrip()) if line.strip() else 0

    own = depth(lines[span.start - 1])
    is_braceless = before.rstrip().endswith((b")", b"else")) and depth(before) < own
    return bool(before.strip()) and depth(before) < own and (depth(after) < own or is_braceless)


def _is_text(file: FileChange, number: int) -> bool:
    """As in a doc string's example, or a test's sample program."""
    from utango_hook.graph.syntax import syntax_of  # Late: few changes print.

    syntax, lines = syntax_of(file.path), file.versions[NEW]
    tree = syntax and syntax.parse(lines)
    point = number - 1, len(lines[number - 1]) - len(lines[number - 1].lstrip())
    node = tree.root_node.descendant_for_point_range(point, point) if tree else None
    return not node or bool(re.search("string|comment|heredoc|text", node.type))


def _prints_anyway(file: FileChange, call: bytes) -> bool:
    pattern = rb"(?m)^[ \t]*" + re.escape(call.rstrip(b"(").removesuffix(b"ln").removesuffix(b"f"))
    is_there = re.search(pattern + rb"(?:ln|f)?!?[ (]", b"".join(file.versions[OLD]))
    return bool(is_there or re.search(_MEANT_TO_PRINT, file.path))


def _imports_for(file: FileChange, debugging: set[int]) -> Iterator[int]:
    """Added imports of what only those lines use."""
    new = file.versions[NEW]
    used = {name for number in debugging for name in names(new[number - 1])}
    for number in file.numbers(NEW):
        if found := re.fullmatch(
            rb'\s*(?:(?:from \w+ )?import "?|")([\w/.]+)"?\s*', new[number - 1]
        ):
            name = names(found[1])[-1]
            users = {n for n, line in enumerate(new, 1) if name in line and name in names(line)}
            if name in used and users <= debugging | {number}:
                yield number
