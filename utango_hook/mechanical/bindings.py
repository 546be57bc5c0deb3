"""Where a name occurs in a file, and which definition each occurrence means."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from utango_hook.graph.nodes import Kind
from utango_hook.graph.statement_names import DEFINITIONS, OPERANDS
from utango_hook.graph.syntax import ASSIGNED, DECLARED, passes_role_on
from utango_hook.mechanical.parsed import Parsed, is_comment, lineage

# A symbol starts with one of these. Without types, members are told apart by name alone.
LOCAL, PARAMETER, MEMBER, TOP = "local", "parameter", "member", "top"

_NAME = re.compile(
    r"identifier|^(name|constant|implicit_parameter|preproc_arg)$|^(instance|class)_variable$"
)
_ALWAYS_MEMBERS = re.compile(r"^(private_)?property_id|^field_id|_variable$|_symbol$")
_ACCESS = re.compile(rb"([\w$]*)[?!&]{0,2}\s*(?:(?<!\.)\.|->|::)\s*\$?\Z")
_SELF = (b"self", b"this", b"$this", b"cls", b"prototype")
_HAVE_NAMED_ARGUMENTS = ("python", "csharp", "php", "kotlin")
_NAMESPACE = re.compile("namespace|mod_item|internal_module")
_SYMBOL_TAKERS = rb"\s*(?:attr_\w+|private|protected|public|module_function|alias\w*|private_\w+)\b"


class Occurrence(NamedTuple):
    """A `shorthand`, as in `{name}`, is a key and a variable at once."""

    start: int
    end: int
    name: bytes
    symbol: tuple[Hashable, ...]
    defines: bool
    shorthand: bool
    node: Node


class Bindings:
    """`modules` are the names by which the changed files are known to each other."""

    def __init__(self, parsed: Parsed, modules: Collection[bytes] = ()) -> None:
        assert parsed.syntax
        self._parsed, self._syntax, self._modules = parsed, parsed.syntax, modules
        self._is_flat = parsed.syntax.language.implicit_self

    def of(self, name: bytes) -> list[Occurrence]:
        found = list(self._places(name))
        scopes = {start: self._declaring(start, node) for start, node in found}
        declared: dict[Node, list[Node]] = defaultdict(list)
        for start, node in found:
            if scope := scopes[start]:
                declared[scope].append(node)
        return [
            Occurrence(
                start,
                start + len(name),
                name,
                (*self._symbol(start, node, scopes[start], declared), name),
                bool(scopes[start]) or self._is_attribute(start, node),
                "shorthand" in node.type or "shorthand" in (node.parent or node).type,
                node,
            )
            for start, node in found
        ]

    def _places(self, name: bytes) -> Iterator[tuple[int, Node]]:
        for start in positions_of(name, self._parsed.source):
            node = self._parsed.root.descendant_for_byte_range(start, start + len(name))
            if node and (
                _NAME.search(node.type) or self._is_use_in_text(start, start + len(name), node)
            ):
                yield start, node

    def _is_use_in_text(self, start: int, end: int, node: Node) -> bool:
        parsed = self._parsed
        before, after = parsed.source[max(start - 2, 0) : start], parsed.source[end : end + 1]
        if any(map(is_comment, lineage(node))):
            return False
        if parsed.dialect == "kotlin":
            return before.endswith(b"$")
        if parsed.dialect == "rust":
            is_field = before.endswith(b"{") and before != b"{{" and after in (b"}", b":")
            return is_field and any(own.type == "token_tree" for own in lineage(node))
        if node.type == "simple_symbol":
            return bool(re.match(_SYMBOL_TAKERS, parsed.lines[node.start_point[0]]))
        lists = (own for own in lineage(node) if own.type == "assignment")
        return any(parsed.text(own).startswith(b"__all__") for own in lists)

    def _receiver(self, start: int) -> bytes | None:
        """What stands before the dot, if one does."""
        found = _ACCESS.search(before := self._parsed.source[max(start - 120, 0) : start])
        if not found or (
            self._parsed.dialect == "php" and found[0][len(found[1]) :].strip()[:1] == b"."
        ):
            return None
        is_arrow = b"->" in found[0] and self._parsed.dialect not in ("c", "php")
        dot = self._parsed.root.descendant_for_byte_range(
            *[start - len(before) + len(before.rstrip()) - 1] * 2
        )
        return None if is_arrow or (dot and any(map(is_comment, lineage(dot)))) else found[1]

    def _is_attribute(self, start: int, node: Node) -> bool:
        """As in `self.name = ...`."""
        is_own = self._receiver(start) in (*_SELF, b"exports") or node.type == "instance_variable"
        is_assigned = re.match(
            rb"\s*(?::[^=\n]*|\|\|)?=(?!=)", self._parsed.source[node.end_byte :][:200]
        )
        return (is_own and bool(is_assigned)) or node.type == "simple_symbol"

    def _declaring(self, start: int, name: Node) -> Node | None:
        """The scope in which this occurrence declares its name, if it does."""
        node, syntax, parsed = name, self._syntax, self._parsed
        if name.type not in syntax.names or name.type.endswith("_variable"):
            return None
        if self._receiver(start) is not None and parsed.dialect not in ("c", "ruby"):
            return None
        while parent := node.parent:
            index = parent.named_children.index(node)
            field = parent.field_name_for_named_child(index)
            if parsed.kind(parent) in DEFINITIONS and field in ("name", "declarator"):
                is_reference = parent.type.endswith(
                    "_specifier"
                ) and not parent.child_by_field_name("body")
                return None if is_reference else self._scope_around(parent, True)
            roles = syntax.roles.get(parent.type, {})
            role = roles.get(field) or roles.get(index, 0)
            if role & DECLARED or (role == ASSIGNED and not syntax.language.block_scoped):
                is_constant = parsed.dialect == "rust" and parent.type.endswith(
                    ("_arm", "_condition")
                )
                if is_constant and parsed.text(name)[:1].isupper():
                    return None
                return self._scope_around(node, role == ASSIGNED and parsed.dialect == "ruby")
            if (
                role
                or field in OPERANDS
                or not (
                    passes_role_on(parent.type)
                    or (field == "name" and parent.type == "qualified_identifier")
                )
            ):
                return None
            node = parent
        return None

    def _scope_around(self, node: Node, is_hoisted: bool) -> Node:
        parsed, syntax = self._parsed, self._syntax
        holder = node.parent.parent if node.parent else None
        is_var = parsed.dialect == "javascript" and holder and holder.type == "variable_declaration"
        for outer in lineage(node.parent):
            kind = parsed.kind(outer)
            if outer.type in syntax.closures:
                is_open = parsed.dialect == "php" or (parsed.dialect == "ruby" and is_hoisted)
                if not is_open:
                    return outer
            elif kind in DEFINITIONS or (
                outer.type == "parameter_list"
                and parsed.dialect == "c"
                and not self._is_defined(outer)
            ):
                return outer
            elif syntax.language.block_scoped and not is_var:
                is_block = outer.type in syntax.blocks and parsed.text(outer).startswith(b"{")
                owner = outer.parent and (
                    outer.parent.parent if outer.parent.type == "function_body" else outer.parent
                )
                is_body = owner and (
                    parsed.kind(owner) in DEFINITIONS or outer.type.endswith("_list")
                )
                if (is_block and not is_body) or kind in (Kind.BRANCH, Kind.LOOP, Kind.CLAUSE):
                    return outer
        return parsed.root

    def _is_defined(self, parameters: Node) -> bool:
        outer = (own for own in lineage(parameters.parent) if "declarator" not in own.type)
        return next(outer).type == "function_definition"

    def _symbol(
        self, start: int, node: Node, scope: Node | None, declared: dict[Node, list[Node]]
    ) -> tuple[Hashable, ...]:
        parsed, parent = self._parsed, node.parent or node
        member, top = (TOP if self._is_flat else MEMBER,), (TOP,)
        if callee := self._labelled_call(node):
            return PARAMETER, callee
        if any(parsed.kind(outer) is Kind.IMPORT for outer in lineage(node)):
            return top
        if (receiver := self._receiver(start)) is not None:
            return top if receiver in self._modules and receiver not in _SELF else member
        if _ALWAYS_MEMBERS.search(node.type) or self._is_key(node):
            return member
        if parsed.dialect == "php" and parent.type != "variable_name" and not scope:
            return top
        scope = scope or next(
            (own for own in lineage(node) if self._sees(node, own, declared.get(own, []))), None
        )
        if not scope or not scope.parent or _NAMESPACE.search(scope.type):
            return top
        if parsed.kind(scope) is Kind.TYPE:
            return member
        own = [other for other in declared[scope] if other == node or self._reaches(other, node)]
        declaration = own[-1 if parsed.dialect == "rust" else 0]
        if parsed.dialect == "python" and re.search(
            rb"\b(global|nonlocal)\b.*\b" + parsed.text(node), parsed.text(scope)
        ):
            return top
        if function := self._called_as(scope, declaration):
            return PARAMETER, function
        return LOCAL, parsed.path, declaration.start_byte

    def _sees(self, use: Node, scope: Node, declarations: list[Node]) -> bool:
        if not any(self._reaches(declaration, use) for declaration in declarations):
            return False
        if self._parsed.kind(scope) is not Kind.TYPE or _NAMESPACE.search(scope.type):
            return True
        is_direct = self._parsed.dialect == "python" and self._scope_around(use, False) == scope
        return self._syntax.language.implicit_self or is_direct

    def _reaches(self, declaration: Node, use: Node) -> bool:
        """In `let a = a + 1` and `def f(a=a)`, the second `a` is an earlier one."""
        dialect = self._parsed.dialect
        is_function = self._parsed.kind(declaration.parent or declaration) in DEFINITIONS
        if (
            is_function
            or dialect == "javascript"
            or self._scope_around(declaration, False).parent is None
        ):
            return True
        for outer in islice(lineage(declaration.parent), 3):
            value = outer.child_by_field_name("value") or outer.child_by_field_name("right")
            is_own = (
                dialect in ("go", "rust")
                or "parameter" in outer.type
                or outer.type == "for_in_clause"
            )
            if is_own and value and value.start_byte <= use.start_byte < value.end_byte:
                return declaration.start_byte >= value.start_byte
        is_member = self._parsed.kind(self._scope_around(declaration, False)) is Kind.TYPE
        return (
            is_member
            or not self._syntax.language.block_scoped
            or declaration.start_byte <= use.start_byte
        )

    def _is_key(self, node: Node) -> bool:
        """Of a struct's literal, where the grammar does not tell it from a variable."""
        parent = node.parent or node
        is_literal = parent.type in ("literal_element", "token_tree")
        return is_literal and bool(re.match(rb":(?!:)", self._parsed.source[node.end_byte :][:2]))

    def _labelled_call(self, node: Node) -> bytes | None:
        parent, following = node.parent or node, node.next_sibling
        is_label = parent.type.endswith("argument") and following and following.type in (":", "=")
        if self._parsed.dialect not in _HAVE_NAMED_ARGUMENTS or not is_label or not parent.parent:
            return None
        before = self._parsed.source[: parent.parent.start_byte][-200:]
        callee = re.search(rb"(\w+)\s*(?:<.*>)?\Z", before)
        return callee[1] if callee else b"?"

    def _called_as(self, scope: Node, declaration: Node) -> bytes | None:
        """The name by which callers can label this parameter, if it is one."""
        parsed, name = self._parsed, scope.child_by_field_name("name")
        is_parameter = any(
            "parameter" in own.type for own in islice(lineage(declaration.parent), 2)
        )
        if parsed.dialect not in _HAVE_NAMED_ARGUMENTS or not name or not is_parameter:
            return None
        if parsed.text(name) in (b"__init__", b"__construct"):
            name = self._scope_around(scope, True).child_by_field_name("name") or name
        return parsed.text(name)


def positions_of(name: bytes, source: bytes) -> Iterator[int]:
    """As a whole word. Looking behind in the pattern would make the search several times slower."""
    for found in re.finditer(re.escape(name) + rb"(?![\w\x80-\xff])", source):
        if not re.match(rb"[\w\x80-\xff]", source[max(found.start() - 1, 0) : found.start()]):
            yield found.start()
