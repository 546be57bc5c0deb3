"""Counting a file's syntax errors."""

import json
import re
import warnings
from collections import Counter
from collections.abc import Callable
from xml.parsers import expat

from tree_sitter import Node

from utango_hook.change.diff import split_lines
from utango_hook.change.paths import extension
from utango_hook.graph.balance import imbalance
from utango_hook.graph.languages import language_of
from utango_hook.graph.syntax import grammar_of, parse

_BASH = "tree_sitter_bash.language"
_SHEBANG = re.compile(rb"#![^\n]*\b(?:ba|da|k|z)?sh\b")
# The grammar accepts it, and no shell does.
_EMPTY_SHELL_BODY = rb"(?:\b(?:then|else|do)|\{)(?:\s|#[^\n]*+)*+(?:fi|elif|else|done|\})(?!\w)"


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


def syntax_errors(path: str, content: bytes, model: bytes = b"") -> Counter[object]:
    """By kind. `model` is text of the file's other versions."""
    found = Counter[object]()
    grammar = _grammar_for(path, model or content)
    if grammar and (tree := parse(grammar_of(grammar), split_lines(content))):
        found["grammar"] = _errors(tree.root_node)
    if grammar == _BASH:
        found["empty body"] = len(re.findall(_EMPTY_SHELL_BODY, content))
    if not language_of(path) and extension(path) not in _STRICT:
        found += imbalance(path, content, model)
    found["parser"] = is_rejected(path, content)
    return +found


def is_rejected(path: str, content: bytes) -> bool:
    """By the language's own parser, where Python comes with one."""
    try:
        _STRICT.get(extension(path), len)(content)
    except SyntaxError, ValueError, LookupError, RecursionError, MemoryError, expat.ExpatError:
        return True
    return False


def _grammar_for(path: str, content: bytes) -> str | None:
    if language := language_of(path):
        return language.grammar
    if extension(path) in ("sh", "bash", "ksh", "zsh", "bashrc") or _SHEBANG.match(content):
        return _BASH
    return "tree_sitter_yaml.language" if extension(path) in ("yml", "yaml") else None


def _errors(root: Node) -> int:
    count, pending = 0, [root]
    while pending:
        node = pending.pop()
        broken = [child for child in node.children if child.has_error]
        count += node.is_error or (node.has_error and not broken)
        pending += broken
    return count
