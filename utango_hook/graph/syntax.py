"""Parsing with tree-sitter, and a language's description compiled into lookup tables."""

import re
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from itertools import accumulate
from types import ModuleType
from typing import Any

import tree_sitter

from utango_hook.change.diff import NEW, OLD, FileChange
from utango_hook.change.words import MAX_LINE_BYTES
from utango_hook.graph.languages import Language, language_of
from utango_hook.graph.nodes import Kind

# How a name occurs, as bits; a plain use has none.
DECLARED, ASSIGNED, UPDATED, CALLED, MEMBER = 1, 2, 4, 8, 16

_MAX_PARSE_STEPS = 20_000  # Progress reports, which come every hundred parser operations.
_MAX_READ_BYTES = 8 << 20
_MAX_REUSED_HUNKS = 50
_CHUNK_BYTES = 1 << 10
_KEPT_BYTES = 2 << 20  # Of source whose trees are kept, since steps and the graph both ask.
_recent: dict[tuple[tree_sitter.Language, bytes], tree_sitter.Tree | None] = {}
_PATTERN = re.compile("pattern|list$|declarator|tuple|parameter|^variable_name|pair|generic")


class Syntax:
    def __init__(self, language: Language) -> None:
        self.grammar = grammar_of(language.grammar)
        self.language = language
        self.blocks = set(language.blocks.split())
        self.clauses = set(language.clauses.split())
        self.closures = set(language.closures.split())
        self.names = set(language.names.split())
        self.kinds = {
            type: kind
            for kind, types in (
                (Kind.CLAUSE, language.clauses),
                (Kind.FUNCTION, language.functions),
                (Kind.TYPE, language.types),
                (Kind.BRANCH, language.branches),
                (Kind.LOOP, language.loops),
                (Kind.JUMP, language.jumps),
                (Kind.IMPORT, language.imports),
                (Kind.COMMENT, "comment line_comment block_comment attribute_item"),
            )
            for type in types.split()
        }
        self.roles: dict[str, dict[str | int | None, int]] = {}
        for role, entries in (
            (DECLARED, language.declarations),
            (ASSIGNED, language.assignments),
            (ASSIGNED | UPDATED, language.updates),
            (CALLED, language.calls),
            (MEMBER, language.members),
        ):
            for entry in entries.split():
                type, _, field = entry.partition(".")
                roles = self.roles.setdefault(type, {})
                key = int(field) if field.isdigit() else field or None
                roles[key] = roles.get(key, 0) | role

    def parse(
        self, lines: list[bytes], earlier: tree_sitter.Tree | None = None
    ) -> tree_sitter.Tree | None:
        return parse(self.grammar, lines, earlier)


def parse(
    grammar: tree_sitter.Language, lines: list[bytes], earlier: tree_sitter.Tree | None = None
) -> tree_sitter.Tree | None:
    """None for text that is minified, or that the grammar would take too long over.

    The parser's work is counted and not timed, so that a busy machine gives the same answer. It
    shows as steps when error recovery goes astray, and as reads when a scanner keeps looking ahead.
    """
    key = grammar, b"".join(lines)
    if key not in _recent:
        if max(map(len, lines), default=0) > MAX_LINE_BYTES:
            return None
        while sum(len(source) for _, source in _recent) > _KEPT_BYTES:
            del _recent[next(iter(_recent))]
        _recent[key] = _parsed(*key, earlier)
    return _recent[key]


def _parsed(
    grammar: tree_sitter.Language, source: bytes, earlier: tree_sitter.Tree | None
) -> tree_sitter.Tree | None:
    steps = _MAX_PARSE_STEPS + len(source) // 20
    reads = (_MAX_READ_BYTES + 8 * len(source)) // _CHUNK_BYTES

    def read(start: int, _: object) -> bytes:
        nonlocal reads
        reads -= 1
        return source[start : start + _CHUNK_BYTES] if reads > 0 else b""

    def is_spent(*_: object) -> bool:
        nonlocal steps
        steps -= 1
        return steps < 0 or reads <= 0

    reused: dict[str, Any] = {"old_tree": earlier} if earlier else {}  # None is refused.
    try:
        tree = tree_sitter.Parser(grammar).parse(read, progress_callback=is_spent, **reused)
    except ValueError:
        return None
    return tree if reads > 0 else None


@cache
def grammar_of(name: str) -> tree_sitter.Language:
    """`name` is a package and its function, as in `tree_sitter_go.language`."""
    package, _, function = name.partition(".")
    return tree_sitter.Language(getattr(_binding(package), function)())


def _binding(package: str) -> ModuleType:
    """A grammar's compiled module alone: its package's imports would be a tenth of a hook run."""
    outer = find_spec(package)
    inner = outer and PathFinder.find_spec(f"{package}._binding", outer.submodule_search_locations)
    if not inner or not inner.loader:
        raise ModuleNotFoundError(f"no grammar in {package}", name=package)
    inner.loader.exec_module(module := module_from_spec(inner))
    return module


@cache
def passes_role_on(type: str) -> bool:
    """Whether the names inside take its role, as `a` and `b` do in `a, b = pair`."""
    return _PATTERN.search(type) is not None


_compiled = cache(Syntax)


def syntax_of(path: str) -> Syntax | None:
    language = language_of(path)
    return _compiled(language) if language else None


def trees_of(file: FileChange, grammar: tree_sitter.Language) -> list[tree_sitter.Tree | None]:
    old, edited = parse(grammar, file.versions[OLD]), None
    # Reusing the old tree is faster, but error recovery then depends on it.
    if old and not old.root_node.has_error and 0 < len(file.hunks) <= _MAX_REUSED_HUNKS:
        edited = old.copy()
        starts = [[0, *accumulate(map(len, lines))] for lines in file.versions]
        for removed, added in reversed(file.hunks):
            row = removed.start - 1
            start, end = starts[OLD][row], starts[OLD][removed.stop - 1]
            size = starts[NEW][added.stop - 1] - starts[NEW][added.start - 1]
            points = (row, 0), (row + len(removed), 0), (row + len(added), 0)
            edited.edit(start, end, start + size, *points)
    return [old, parse(grammar, file.versions[NEW], edited)]
