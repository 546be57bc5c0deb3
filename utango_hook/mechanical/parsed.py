"""One version of a file as a syntax tree, without what formatters may vary."""

import re
from collections.abc import Hashable, Iterator

from tree_sitter import Node

from utango_hook.change.diff import FileChange
from utango_hook.change.paths import extension
from utango_hook.graph.languages import language_name
from utango_hook.graph.nodes import Kind
from utango_hook.graph.syntax import grammar_of, syntax_of, trees_of
from utango_hook.mechanical.directives import is_directive
from utango_hook.mechanical.spelling import spelling

_DATA = {"json": "json", "jsonc": "json", "yaml": "yaml", "yml": "yaml", "toml": "toml"}
_FAMILIES = {"typescript": "javascript", "tsx": "javascript", "cpp": "c"}
# Brackets that only group, and how these are unwrapped.
_GROUPING = {
    *("parenthesized_expression", "parenthesized_type", "parenthesized_statements"),
    *("flow_node", "block_node"),
}
_OPTIONAL_BRACKETS = {
    "python": {"tuple", "tuple_pattern", "with_clause", "import_from_statement"},
    "javascript": {"formal_parameters"},
    "ruby": {"argument_list", "method_parameters"},
}
_NEEDS_ITS_COMMA = {
    *("tuple", "tuple_pattern", "expression_list", "pattern_list", "subscript", "tuple_type"),
    *("tuple_expression", "left_assignment_list", "block_parameters", "right_assignment_list"),
}
_LISTS_WITHOUT_BRACKETS = {"expression_list", "pattern_list", "match_arm", "where_clause"}
_OPTIONAL_SEMICOLONS = {"python", "javascript", "go", "kotlin", "ruby"}
_MEMBER_LISTS = {"interface_body", "object_type"}
_CLOSING = {")", "]", "}", ">", ";"}
_JUMPS = {"return_expression", "break_expression", "continue_expression"}
_SAME_TYPE = {
    "expression_list": "tuple",
    "pattern_list": "tuple_pattern",
    "concatenated_string": "string",
    "encapsed_string": "string",
}
_IS_ATOM = re.compile(
    r"string$|string_literal$|^interpolated_string_ex|heredoc|nowdoc|regex|^char|_scalar$|comment$"
    r"|^(string|symbol)_array$|^(subshell|delimited_symbol|text_block|template_literal_type)$"
    r"|^shell_command_expression$"
).search
_ATOMS: dict[str, bool] = {}


def dialect_of(path: str) -> str | None:
    name = language_name(path)
    return _FAMILIES.get(name, name) if name else _DATA.get(extension(path))


def parsed_versions(file: FileChange) -> tuple[Parsed, Parsed] | None:
    """None for a file that we have no grammar for, or that is too hard to parse."""
    if not (dialect := dialect_of(file.path)) or dialect != dialect_of(file.old_path or file.path):
        return None
    syntax = syntax_of(file.path)
    old, new = trees_of(
        file, syntax.grammar if syntax else grammar_of(f"tree_sitter_{dialect}.language")
    )
    if not old or not new:
        return None
    return (
        Parsed(file.old_path or file.path, file.versions[0], old.root_node),
        Parsed(file.path, file.versions[1], new.root_node),
    )


def is_comment(node: Node) -> bool:
    return node.type.endswith("comment") or node.type == "shebang"


def rows_of(node: Node) -> range:
    """From 0."""
    first, (last, column) = node.start_point[0], node.end_point
    return range(first, max(last + (column > 0), first + 1))


def lineage(node: Node | None) -> Iterator[Node]:
    while node:
        yield node
        node = node.parent


class Parsed:
    def __init__(self, path: str, lines: list[bytes], root: Node) -> None:
        self.path, self.lines, self.source, self.root = path, lines, b"".join(lines), root
        self.dialect, self.syntax = dialect_of(path) or "", syntax_of(path)
        self._bracketed = _OPTIONAL_BRACKETS.get(self.dialect, set())

    def text(self, node: Node) -> bytes:
        return self.source[node.start_byte : node.end_byte]

    def kind(self, node: Node) -> Kind | None:
        return self.syntax.kinds.get(node.type) if self.syntax and node.is_named else None

    def is_atom(self, node: Node) -> bool:
        """Its text counts as a whole. So does text that the parser did not understand."""
        if (type := node.type) not in _ATOMS:
            _ATOMS[type] = bool(_IS_ATOM(type))
        return _ATOMS[type] or not node.child_count or (type == "ERROR" and self.dialect != "c")

    def is_remark(self, node: Node) -> bool:
        """A comment that no tool obeys."""
        if not is_comment(node) or is_directive(self.text(node)):
            return False
        return not (self.dialect == "go" and b'import "C"' in self.source[node.end_byte :])

    def label(self, node: Node) -> Hashable:
        """What two nodes have to share, besides their parts."""
        type = _SAME_TYPE.get(node.type, node.type)
        if self.is_atom(node):
            return spelling(self, node, type)
        # A grammar may hide a token, so what stands between the children counts too.
        hidden, end = [], node.start_byte
        for child in node.children:
            hidden += (gap := self.source[end : child.start_byte]).split()
            hidden += [b"\n"] * (b"\n" in gap and self._is_ended_by_a_break(node, child))
            end = child.end_byte
        hidden += self.source[end : node.end_byte].split()
        return type, *(text for text in hidden if text not in (b";", b"\\", b"\xef\xbb\xbf"))

    def _is_ended_by_a_break(self, node: Node, child: Node) -> bool:
        """Whether a line break before the child ends the statement, whatever the grammar says."""
        if self.dialect not in _OPTIONAL_SEMICOLONS or is_comment(child) or child.type == ";":
            return False
        if (
            self.dialect == "kotlin"
            and node.type.endswith("_expression")
            and self.text(child)[:1] in b"-+*([<="
        ):
            return True
        is_second = child.prev_sibling is not None and not child.prev_sibling.is_named
        is_jump = self.kind(node) is Kind.JUMP or node.type in (
            "yield_expression",
            "update_expression",
        )
        return (
            is_jump and self.dialect != "python" and (is_second or node.type == "update_expression")
        )

    def form(self, node: Node) -> Hashable:
        """The whole of a small node, as one value."""
        parts = () if self.is_atom(node) else self.parts(node)
        return self.label(node), *map(self.form, parts)

    def parts(self, node: Node) -> list[Node]:
        """The children that mean something, and the comments."""
        children, type = node.children, node.type
        found: list[Node] = []
        code: list[Node] = []
        for child in children:
            if child.type not in _VARYING:
                found.append(child)
            elif not child.is_named:
                code = code or [other for other in children if not is_comment(other)]
                found += () if self._is_optional(child, type, code) else (child,)
            elif self._only_groups(child, type):
                found += (part for part in self.parts(child) if part.is_named)
            elif not self._is_blank(child, type):
                found.append(child)
        return found

    def _is_optional(self, token: Node, parent: str, code: list[Node]) -> bool:
        mark = token.type
        if mark == ",":
            return parent in _MEMBER_LISTS or (
                token in code[-2:] and self._trails(token, parent, code)
            )
        if mark == ";":
            if self.dialect == "rust":
                return parent == "expression_statement" and code[0].type in _JUMPS
            return self.dialect in _OPTIONAL_SEMICOLONS and not parent.startswith(("for_", "empty"))
        if mark in ("(", ")"):
            is_empty_call = self.dialect == "ruby" and len(code) < 3
            return parent in self._bracketed and not is_empty_call
        return not mark.strip("\n\0") and not token.is_missing

    def _trails(self, comma: Node, parent: str, code: list[Node]) -> bool:
        is_last = comma == code[-1]
        before = code[-2 if is_last else -3] if len(code) > 2 - is_last else comma
        if before.type in (",", "[", "(", "{") or self.dialect == "json" or parent == "ERROR":
            return False
        if parent in _NEEDS_ITS_COMMA:
            return sum(child.type == "," for child in code) > 1 and self.dialect != "ruby"
        if parent == "token_tree":  # A macro may tell; those that stand for lists do not.
            return code[-1].type == "]" or sum(child.type == "," for child in code) > 1
        if is_last:
            return parent in _LISTS_WITHOUT_BRACKETS
        return code[-1].type in _CLOSING and (self.dialect != "c" or code[-1].type == "}")

    def _only_groups(self, node: Node, parent: str) -> bool:
        type = node.type
        if type not in _GROUPING and type not in _SOMETIMES_GROUPING:
            return False
        inner = [child for child in node.named_children if not is_comment(child)]
        if len(inner) != 1 or node.has_error:
            return False
        own, dialect = inner[0].type, self.dialect
        if type == "block":
            is_value = not own.endswith(("statement", "declaration", "item", "label"))
            return dialect == "rust" and parent in ("match_arm", "closure_expression") and is_value
        if type == "expression_statement":
            return dialect == "rust" and own in _JUMPS
        if type == "formal_parameters":
            return parent == "arrow_function"
        if type == "required_parameter":
            return own == "identifier" and node.child_count == 1
        if type in ("union_type", "intersection_type"):
            return True
        if type == "tuple_pattern":
            return not any(child.type == "," for child in node.children)
        return not _brackets_matter(dialect, parent, own, self.text(inner[0]))

    def _is_blank(self, node: Node, parent: str) -> bool:
        type = node.type
        if type == "empty_statement":
            return parent in ("program", "statement_block", "class_body")
        if type in ("argument_list", "arguments") and not node.named_child_count:
            return parent in ("class_definition", "new_expression") and self.dialect != "c"
        if type == "jsx_text":
            return not self.text(node).strip() and b"\n" in self.text(node)
        return type == "line_continuation"


_SOMETIMES_GROUPING = {
    *("block", "expression_statement", "formal_parameters", "required_parameter"),
    *("union_type", "intersection_type", "tuple_pattern"),
}


_VARYING = {
    *(_GROUPING | _SOMETIMES_GROUPING),
    *("empty_statement", "argument_list", "arguments", "jsx_text", "line_continuation"),
    *",;()\n\0",
}


def _brackets_matter(dialect: str, parent: str, inner: str, text: bytes) -> bool:
    """Beyond precedence, which the tree's shape shows."""
    if dialect == "c":  # Any name may be a macro.
        is_whole = parent in ("return_statement", "init_declarator", "assignment_expression")
        is_operand = parent == inner == "binary_expression" and not re.search(rb"[A-Z]{2}", text)
        return not (is_operand or (is_whole and inner != "identifier"))
    if dialect == "javascript":
        is_chain = b"?." in text and parent.startswith(("member", "call", "subscript", "non_null"))
        return is_chain or (parent, inner) == ("expression_statement", "string")
    if dialect == "python":
        return parent == inner == "boolean_operator" or parent == "delete_statement"
    if dialect == "ruby":
        return parent in ("argument_list", "unary", "call")
    return inner.endswith(("field_expression", "member_access_expression")) and "call" in parent
