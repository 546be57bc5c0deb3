"""A file as a list of its definitions, imports and other statements."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from utango_hook.change.words import names
from utango_hook.graph.nodes import Kind
from utango_hook.graph.statement_names import DEFINITIONS, defined_name
from utango_hook.mechanical.imported import Imported, imported_by
from utango_hook.mechanical.parsed import Parsed, is_comment, rows_of

EXPORT = re.compile(rb"(?m)^([ \t]*)(?:export (?!default)|pub(?:\([^)]*\))? )")
_WRAPPERS = {"decorated_definition", "export_statement", "template_declaration", "type_declaration"}
_NAMESPACES = re.compile("^(namespace_de|module$|preproc_if|linkage_spec)")
_CONSTANT = re.compile(
    rb"(?:export |pub\S* )?(?:const|var|static|val)? ?([A-Za-z_]\w*)"
    rb" *(?::[^=\n]+|[\w.[\]*]+)? *=(?!=)"
)
_ACCESS = re.compile(rb"(?:private|protected|public|module_function)\b(?! +def)")
_PREAMBLE = re.compile(
    rb"""package |namespace |<\?php|declare\(|#\s*(pragma|define \w+\s*$)|['"]|from __future__"""
)
_NO_NAMES = re.compile(
    rb"(?m)^\s*(?:#(?![a-z[])|//|/?\*).*|\s(?://|# ).*|(?<![.])\.\w+"
    rb"""|(?<!f)"[^"\n{]*"|(?<!f)'[^'\n{]*'"""
)

Home = tuple[bytes, ...]  # The types and namespaces around an item.


class Item(NamedTuple):
    """`rows` include the comments and attributes above it. Only what can move has a `name`."""

    home: Home
    name: bytes
    rows: range
    text: bytes
    node: Node
    imported: list[Imported]
    is_preamble: bool

    @property
    def key(self) -> tuple[Home, bytes]:
        return self.home, self.name or b" ".join(self.text.split())

    @property
    def fingerprint(self) -> tuple[Home, bytes]:
        """Without the mark that lets other files use it."""
        return self.home, EXPORT.sub(rb"\1", self.text.rstrip(), count=1)


def outlines(old: Parsed, new: Parsed) -> tuple[list[Item], list[Item]]:
    """The members of a type are listed if both versions have it, in the same order of types."""
    opened: set[Home] = set()
    while True:
        items = list(_items(old, old.root, (), opened)), list(_items(new, new.root, (), opened))
        types = [
            {
                (*own.home, own.name): own.text
                for own in side
                if own.name and _body(parsed, own.node)
            }
            for parsed, side in zip((old, new), items)
        ]
        if not (
            more := {home for home, text in types[0].items() if types[1].get(home, text) != text}
            - opened
        ):
            return items
        opened |= more


def _definition(parsed: Parsed, node: Node) -> Node:
    inner = [own for own in node.named_children if parsed.kind(own) in DEFINITIONS]
    return inner[0] if node.type in _WRAPPERS and len(inner) == 1 else node


def _body(parsed: Parsed, node: Node) -> Node | None:
    node = _definition(parsed, node)
    if parsed.kind(node) is not Kind.TYPE:
        return node.child_by_field_name("body") or node if _NAMESPACES.match(node.type) else None
    bodies = (own for own in node.named_children if own.type.endswith("class_body"))
    return node.child_by_field_name("body") or next(bodies, None)


def _name(parsed: Parsed, node: Node, is_top: bool) -> bytes:
    node = _definition(parsed, node)
    if parsed.kind(node) not in DEFINITIONS:
        found = _CONSTANT.match(parsed.text(node)) if is_top and parsed.dialect != "c" else None
        return found[1] if found else b""
    if node.type == "impl_item":
        return b" ".join(parsed.text(node).partition(b"{")[0].split())
    receiver = node.child_by_field_name("receiver")
    owner = names(parsed.text(receiver))[-1] + b"." if receiver else b""
    return owner + defined_name(node, parsed.source)


def _items(parsed: Parsed, body: Node, home: Home, opened: Collection[Home]) -> Iterator[Item]:
    top: int | None = None
    access: Home = ()
    children = body.named_children
    for node, following in zip(children, [*children[1:], None]):
        rows, text = rows_of(node), parsed.text(node)
        if parsed.lines[rows.start][: node.start_point[1]].strip():
            continue  # It shares a line with what came before, and goes with that.
        top = rows.start if top is None else top
        is_attached = (
            following
            and following.start_point[0] <= rows.stop
            and not imported_by(parsed, following)
        )
        if (is_comment(node) or node.type == "attribute_item") and is_attached:
            continue
        rows, top = range(top, rows.stop), None
        name = (
            b""
            if (imported := imported_by(parsed, node))
            else _name(parsed, node, body.parent is None)
        )
        inner = _body(parsed, node)
        if inner and _NAMESPACES.match(node.type):
            head = b" ".join(text.partition(b"\n")[0].split()).rstrip(b" {")
            yield from _items(
                parsed, inner, home + (head,) * (not head.startswith(b"#ifndef")), opened
            )
        elif inner and (*home, *access, name) in opened:
            yield from _items(parsed, inner, (*home, *access, name), opened)
        else:
            access = (text,) if _ACCESS.fullmatch(text) else access
            own = b"".join(parsed.lines[rows.start : rows.stop])
            is_preamble = not name and (is_comment(node) or bool(_PREAMBLE.match(text)))
            yield Item((*home, *access), name, rows, own, node, imported, is_preamble)


def outside_of(parsed: Parsed, items: list[Item]) -> list[bytes]:
    """The words of the lines that no item covers, such as the heads of types."""
    covered = {row for item in items for row in item.rows}
    return b"".join(line for row, line in enumerate(parsed.lines) if row not in covered).split()


def names_in(items: Iterable[Item]) -> set[bytes]:
    """Those that code uses by themselves: not after a dot, nor in comments or plain strings."""
    return {
        name for own in items if not own.imported for name in names(_NO_NAMES.sub(b" ", own.text))
    }
