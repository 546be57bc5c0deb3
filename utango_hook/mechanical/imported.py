"""What an import statement brings in, in any of the languages."""

import re
from collections.abc import Iterator
from posixpath import normpath
from typing import NamedTuple

from tree_sitter import Node

from utango_hook.change.paths import folder
from utango_hook.graph.nodes import Kind
from utango_hook.mechanical.parsed import Parsed, is_comment

ANYTHING = b"*"  # What an import binds whose place among the others matters.

_OTHER_FORMS = {
    "javascript": rb"""(?:const|let|var) +[\w\s{},:$]+= *require\(['"][^'"]+['"]\);?"""
    rb"""|export\b[^=(]*\bfrom .*""",
    "ruby": rb"""require(?:_relative)? ['"][^'"#]+['"]""",
    "rust": rb"(?:pub\S* )?mod \w+;",
    "go": rb"import\b[\s\S]*",
}
_KEYWORDS = (
    rb"(?:(?:pub(?:\([^)]*\))?|global|use|using|import|static"
    rb"|function|const|mod|extern|crate|namespace)\s+)+"
)


class Imported(NamedTuple):
    """`binds` is empty where the import names nothing, as an include does."""

    binds: bytes
    module: bytes
    name: bytes = b""
    manner: bytes = b""


def imported_by(parsed: Parsed, node: Node) -> list[Imported]:
    """Nothing for any other statement."""
    if node.has_error or not node.is_named or is_comment(node):
        return []
    if parsed.kind(node) is not Kind.IMPORT:
        pattern = _OTHER_FORMS.get(parsed.dialect)
        is_short = node.end_byte - node.start_byte < 4000 and node.child_count > 1
        if not (pattern and is_short and re.fullmatch(pattern, parsed.text(node))):
            return []
    text = b" ".join(re.sub(rb"/\*.*?\*/|(?:^|\s)(?://|# ).*", b" ", parsed.text(node)).split())
    return list(_READERS.get(parsed.dialect, _paths)(text.rstrip(b"; ")))


def _aliased(items: bytes, word: bytes = b" as ") -> Iterator[tuple[bytes, bytes]]:
    for item in filter(None, (item.strip(b" (){}\\") for item in items.split(b","))):
        name, _, alias = item.partition(word)
        yield name.strip(), alias.strip()


def _python(text: bytes) -> Iterator[Imported]:
    source, _, items = re.sub(rb"\bimport\b", b"\0", text, count=1).partition(b"\0")
    for name, alias in _aliased(items):
        if source:
            yield Imported(alias or name, source[4:].strip(b" \\"), name)
        else:
            yield Imported(alias or name.partition(b".")[0], name, manner=b"aliased" * bool(alias))


def _javascript(text: bytes) -> Iterator[Imported]:
    found = re.fullmatch(
        rb"""(\w+(?: type\b)?)(.*?)(?:from ?|= ?require\()?['"](.*?)['"]\)?(.*)""", text
    )
    manner, clause, module, attributes = found.groups() if found else (b"", b"", text, b"")
    before, _, named = clause.partition(b"{")
    manner += attributes
    if not clause.strip():
        yield Imported(ANYTHING, module, manner=manner)
    for name, alias in _aliased(before):
        yield Imported(alias or name, module, b"" if alias else b"default", manner)
    for name, alias in _aliased(named, b":" if b"require(" in text else b" as "):
        bare = name.removeprefix(b"type ")
        yield Imported(alias or bare, module, bare, manner + b" type" * (bare != name))


def _go(text: bytes) -> Iterator[Imported]:
    for alias, path in re.findall(rb'([\w.]*) ?["`]([^"`]*)["`]', text.removeprefix(b"import")):
        own = re.split(rb"[/-]", re.sub(rb"[/.]v\d+$", b"", path))[-1]
        yield Imported(
            ANYTHING if path == b"C" else (alias or own).strip(b"_."), path, manner=alias
        )


def _includes(text: bytes) -> Iterator[Imported]:
    manner, _, path = text.replace(b"'", b'"').partition(b'"')
    yield Imported(b"", path.rstrip(b'"'), manner=manner.replace(b" ", b""))


def _paths(text: bytes) -> Iterator[Imported]:
    keywords = re.match(_KEYWORDS, text)
    manner = keywords[0].strip() if keywords else b""
    for path in _expanded(text[len(manner) :]):
        path, _, alias = re.sub(rb"(\w+) ?= ?(.*)", rb"\2 as \1", path).partition(b" as ")
        *module, name = re.split(rb"::|[.\\]", path.replace(b" ", b"").removesuffix(b"::self"))
        is_nameless = name == b"*" or alias == b"_" or (manner.endswith(b"using") and not alias)
        yield Imported(b"" if is_nameless else alias or name, b".".join(module), name, manner)


def _expanded(text: bytes) -> Iterator[bytes]:
    """`a::{b, c::{d, e}}` is three paths."""
    prefixes, current = [b""], b""
    for piece in re.split(rb"([{},])", text + b","):
        if piece == b"{":
            prefixes.append(prefixes[-1] + current)
        elif piece in (b",", b"}") and current:
            yield prefixes[-1] + current
        if piece == b"}":
            prefixes.pop()
        current = b"" if piece in (b"{", b"}", b",") else piece.strip()


_READERS = {
    "python": _python,
    "javascript": _javascript,
    "go": _go,
    "c": _includes,
    "ruby": _includes,
}


def module_of_file(path: str) -> tuple[str, ...]:
    bare = re.sub(r"(\.d)?\.(?:[cm]?[jt]sx?|pyi?|r[sb]|go|java|kt|cs|php|[ch]\w{0,2})$", "", path)
    return tuple(re.sub(r"(^|/)(index|__init__|mod|lib|main)$", "", bare).split("/"))


def module_named(module: bytes, importer: str) -> tuple[str, ...]:
    """Its folders and name. A relative one is spelled out from the top of the repository."""
    text = module.decode(errors="replace")
    if importer.endswith((".py", ".pyi")):
        dots = len(text) - len(text.lstrip("."))
        text = "./" * bool(dots) + "../" * max(dots - 1, 0) + text[dots:].replace(".", "/")
    elif importer.endswith((".rs", ".java", ".kt", ".php", ".cs")):
        text = re.sub(r"^((crate|self|super)(\.|$))+", "", text).replace(".", "/")
    if text.startswith("."):
        text = normpath(f"{folder(importer) or '.'}/{text}")
    return tuple(part for part in module_of_file(text) if part not in ("", ".", "@", "~"))
