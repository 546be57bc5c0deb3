"""The names that one statement uses and defines, apart from the statements nested in it."""

import re

from tree_sitter import Node as Parsed

from utango_hook.graph.nodes import Kind
from utango_hook.graph.syntax import (
    ASSIGNED,
    CALLED,
    DECLARED,
    MEMBER,
    UPDATED,
    Syntax,
    passes_role_on,
)

DEFINITIONS = (Kind.FUNCTION, Kind.TYPE)
# These hold what a pattern is matched against or typed as, never the names it binds.
OPERANDS = {"type", "value", "right", "key", "size", "parameters", "default_value", "condition"}
# Run in the statement's own head, like `e := f()` in `if e := f(); e != nil`.
_HEAD_FIELDS = {"initializer", "init", "update"}
_MAX_KEPT_BYTES = 2000
_MOST_KEPT = 20_000
_IMPORTED = re.compile(rb"(?<=import )\w\w+(?=\.)|\b\w\w+(?=\s*[,;})\"]|\s+from\b|\s*$)")


class StatementNames:
    """It holds no node, so that it serves every statement with the same text."""

    def __init__(self, statement: Parsed, syntax: Syntax, source: bytes) -> None:
        self._syntax, self._source = syntax, source
        self.kind = Kind.STATEMENT
        self.name = b""
        self.has_closure = False
        self.paths: list[tuple[int, ...]] = []  # To the parts, as positions among named children.
        self.uses: list[bytes] = []
        self.calls: list[bytes] = []
        self.members: list[bytes] = []
        self.declares: list[bytes] = []
        self.assigns: list[bytes] = []
        self.attributes: list[bytes] = []  # Members that it assigns.
        self.parameters: list[bytes] = []
        self._scan(statement, statement.type, 0, (), False)
        self._source = b""

    def parts(self, statement: Parsed) -> list[Parsed]:
        """The nested blocks, clauses and statements, in source order."""
        listed: dict[int, list[Parsed]] = {}  # Each node's children are listed once, for all parts.
        parts = []
        for path in self.paths:
            node = statement
            for position in path:
                if node.id not in listed:
                    listed[node.id] = node.named_children
                node = listed[node.id][position]
            parts.append(node)
        return parts

    def _scan(self, node: Parsed, type: str, role: int, path: tuple[int, ...], inner: bool) -> None:
        syntax, depth = self._syntax, len(path)
        if type in syntax.names:
            self._note(self._source[node.start_byte : node.end_byte], role, inner)
            return
        if type in syntax.closures:
            self.has_closure = inner = True
        elif (kind := syntax.kinds.get(type)) and self._becomes(kind, node, depth):
            if kind in (Kind.IMPORT, Kind.COMMENT):
                return
            inner = kind in DEFINITIONS
        roles = syntax.roles.get(type)
        for index, child in enumerate(node.named_children):
            child_type = child.type
            is_part = child_type not in syntax.names and self._is_part(child, child_type, depth)
            if is_part and node.field_name_for_named_child(index) not in _HEAD_FIELDS:
                self.paths.append((*path, index))
                continue
            child_role = 0
            if roles or role:
                field = node.field_name_for_named_child(index)
                child_role = roles.get(field) or roles.get(index, 0) if roles else 0
                if child_role == MEMBER:
                    child_role |= role
                elif role and not child_role and field not in OPERANDS and passes_role_on(type):
                    child_role = role
            # A prototype's parameters are no more visible outside than a function's.
            hidden = inner or child_type == "parameter_list"
            self._scan(child, child_type, child_role, (*path, index), hidden)

    def _is_part(self, node: Parsed, type: str, depth: int) -> bool:
        syntax = self._syntax
        if type in syntax.blocks or type in syntax.clauses or type.endswith("_statement"):
            return True
        # A definition directly under a decorator, `export` or `template` is the statement itself.
        return depth > 0 and syntax.kinds.get(type) in DEFINITIONS and not _is_reference(node)

    def _becomes(self, kind: Kind, node: Parsed, depth: int) -> bool:
        if self.kind not in (Kind.STATEMENT, Kind.CLAUSE) or _is_reference(node):
            return False
        if depth > {Kind.COMMENT: 0, Kind.JUMP: 1}.get(kind, depth):
            return False
        self.kind = kind
        if kind is Kind.IMPORT:
            text = self._source[node.start_byte : node.end_byte]
            self.declares += _IMPORTED.findall(text)
            self.members += self.declares
        elif kind in DEFINITIONS:
            self.name = defined_name(node, self._source)
            self.declares += [self.name] if self.name else []
            if not self.name and (implemented := node.child_by_field_name("type")):
                self.name = self._source[implemented.start_byte : implemented.end_byte]
        return True

    def _note(self, name: bytes, role: int, inner: bool) -> None:
        if role & CALLED:
            self.calls.append(name)
        if role & MEMBER:
            (self.attributes if role & (ASSIGNED | DECLARED) else self.members).append(name)
        elif role & DECLARED:
            (self.parameters if inner else self.declares).append(name)
        elif role & ASSIGNED:
            self.assigns.append(name)
            if role & UPDATED:
                self.uses.append(name)
        elif name != self.name:
            self.uses.append(name)


_known: dict[tuple[Syntax, str, int, bytes], StatementNames] = {}


def names_in(statement: Parsed, syntax: Syntax, source: bytes) -> StatementNames:
    """Most statements are in both versions of a file, and in the changes around this one."""
    start, end = statement.byte_range
    # How the parser recovers from an error depends on the text around it too.
    if end - start > _MAX_KEPT_BYTES or statement.has_error:
        return StatementNames(statement, syntax, source)
    key = syntax, statement.type, statement.descendant_count, source[start:end]
    if not (found := _known.get(key)):
        if len(_known) > _MOST_KEPT:
            _known.clear()
        found = _known[key] = StatementNames(statement, syntax, source)
    return found


def defined_name(definition: Parsed, source: bytes) -> bytes:
    """C nests the name in declarators: `int *ns::name(void)`."""
    node = definition
    while inner := node.child_by_field_name("name") or node.child_by_field_name("declarator"):
        node = inner
        if node.type == "reference_declarator":
            node = node.named_children[-1]
    return b"" if node is definition else source[node.start_byte : node.end_byte]


def _is_reference(node: Parsed) -> bool:
    """`struct point p` names a type without defining it."""
    return node.type.endswith("_specifier") and not node.child_by_field_name("body")
