"""Counting a file's syntax errors."""

import json
import warnings
from collections.abc import Callable
from xml.parsers import expat

from utango_hook.change import split_lines
from utango_hook.graph.syntax import syntax_of
from utango_hook.paths import extension


def _python(content: bytes) -> None:
    # tree-sitter accepts an empty block and stray indentation. This compiles, and runs nothing.
    with warnings.catch_warnings(action="ignore"):
        compile(content, "", "exec", dont_inherit=True)


def _toml(content: bytes) -> None:
    import tomllib  # Late: it is slow to import and seldom needed.

    tomllib.loads(content.decode("utf-8-sig"))


def _xml(content: bytes) -> None:
    expat.ParserCreate().Parse(content, True)


_STRICT: dict[str, Callable[[bytes], object]] = {
    "json": json.loads,
    "toml": _toml,
    **dict.fromkeys(("py", "pyi"), _python),
    **dict.fromkeys(("xml", "csproj", "props", "resx"), _xml),
}


def faults(path: str, content: bytes) -> tuple[int, int]:
    """What the grammar finds, and what the format's own parser finds."""
    count = 0
    syntax = syntax_of(path)
    if syntax and (tree := syntax.parse(split_lines(content))):
        pending = [tree.root_node]
        while pending:
            node = pending.pop()
            broken = [child for child in node.children if child.has_error]
            count += node.is_error or (node.has_error and not broken)
            pending += broken
    try:
        _STRICT.get(extension(path), len)(content)
    except (SyntaxError, ValueError, LookupError, RecursionError, MemoryError, expat.ExpatError):
        return count, 1
    return count, 0
