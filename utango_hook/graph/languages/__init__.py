"""One short description per language; a module is imported when a file needs it."""

from importlib import import_module
from typing import NamedTuple

from utango_hook.change.paths import extension

_EXTENSIONS = {
    "c": "c",
    "cpp": "cc cpp cxx h hh hpp hxx inl ipp",
    "csharp": "cs",
    "go": "go",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "kotlin": "kt kts",
    "php": "php",
    "python": "py pyi",
    "ruby": "rb rake gemspec",
    "rust": "rs",
    "tsx": "tsx",
    "typescript": "ts mts cts",
}
_MODULES = {suffix: name for name, suffixes in _EXTENSIONS.items() for suffix in suffixes.split()}


class Language(NamedTuple):
    """Space-separated node types of a tree-sitter grammar.

    From `declarations` on, an entry says where in a node the names are: `type.field`,
    `type.0` for a child by position, or `type` alone for its children without a field.
    """

    grammar: str  # module.function
    blocks: str  # Each of their children is a statement.
    functions: str
    closures: str
    types: str
    branches: str
    loops: str
    clauses: str
    jumps: str
    imports: str
    declarations: str
    assignments: str
    updates: str  # Assignments that read the name too.
    calls: str
    members: str
    names: str = "identifier type_identifier field_identifier"
    block_scoped: bool = True
    implicit_self: bool = False  # Whether a method sees its siblings by their bare names.


def is_source(path: str) -> bool:
    return extension(path) in _MODULES


def language_name(path: str) -> str | None:
    return _MODULES.get(extension(path))


def language_of(path: str) -> Language | None:
    name = language_name(path)
    return import_module(f"{__name__}.{name}").LANGUAGE if name else None
