"""Finding comments and doc strings."""

import re

from tree_sitter import Node

from utango_hook.mechanical.parsed import Parsed, is_comment, lineage


def remark_start(parsed: Parsed, row: int) -> int | None:
    """The column from which that line is comment, if it ends in one."""
    remark = remark_at(parsed, row) if parsed.lines[row].strip() else None
    return remark and (remark.start_point[1] if remark.start_point[0] == row else 0)


def remark_at(parsed: Parsed, row: int) -> Node | None:
    """The one in which that line ends."""
    point = row, max(len(parsed.lines[row].rstrip()) - 1, 0)
    around = lineage(parsed.root.descendant_for_point_range(point, point))
    return next((n for n in around if parsed.is_remark(n) or is_doc_string(parsed, n)), None)


def is_doc_string(parsed: Parsed, node: Node) -> bool:
    if parsed.dialect != "python" or node.type != "expression_statement" or not node.parent:
        return False
    first = next(child for child in node.parent.named_children if not is_comment(child))
    owner = node.parent.parent
    is_first = first == node and (not owner or owner.type.endswith("_definition"))
    is_plain = [child.type for child in node.children] == ["string"]
    is_read = b">>> " in parsed.text(node) or (not owner and b"__doc__" in parsed.source)
    return (
        is_first
        and is_plain
        and not is_read
        and bool(re.match(rb"(?i)[ru]?['\"]", parsed.text(node)))
    )
