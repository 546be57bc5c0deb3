"""Put one change of behaviour into real mechanical commits. It must never end up in a step."""

import random
import re
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice, pairwise
from pathlib import Path

from mechanical_cases import mechanical_commits
from tree_sitter import Node

from utango_hook.change.alignment import hunks_between
from utango_hook.change.diff import NEW, Change, FileChange, split_lines
from utango_hook.change.words import essence
from utango_hook.graph.languages import language_name
from utango_hook.graph.syntax import syntax_of
from utango_hook.mechanical.worth import ANY
from utango_hook.parallel import in_parallel
from utango_hook.propose.context import Context
from utango_hook.propose.layering import layering_of
from utango_hook.training.examples import open_clone

_FLIPS = {"<": "<=", ">": ">=", "==": "!=", "!=": "==", "+": "-", "&&": "||", "and": "or"}
_COMMITS = 60

Mutation = tuple[str, int, int, bytes]  # Its sort, and what replaces which bytes.


def nodes_near(node: Node, rows: set[int]) -> Iterator[Node]:
    if "comment" not in node.type and not rows.isdisjoint(
        range(node.start_point[0], node.end_point[0] + 1)
    ):
        yield node
        for child in node.children:
            yield from nodes_near(child, rows)


def mutations(node: Node, source: bytes, language: str) -> Iterator[Mutation]:
    start, end, type = node.start_byte, node.end_byte, node.type
    text, parent = source[start:end], node.parent or node
    inner = [child for child in node.named_children if "comment" not in child.type]
    if type in _FLIPS and re.search("binary|comparison|boolean", parent.type):
        yield "operator", start, end, _FLIPS[type].encode()
    if text.isdigit() and not node.child_count and re.search("int|number", type):
        yield "number", start, end, b"%d" % (int(text) + 1)
    if "argument" in parent.type and re.fullmatch(rb"""(["'])[\w ]+\1""", text):
        yield "space in a string", end - 1, end - 1, b" "
    if "argument" in parent.type and type == "identifier" and source[end : end + 1] in b",)":
        others = set(re.findall(rb"\((\w{3,})[,)]", source)) - {text}
        yield from (("another name", start, end, other) for other in sorted(others)[:1])
    if re.search("^(block|statement_(block|list)|compound_statement|body_statement)$", type):
        calls = [
            own
            for own in inner
            if b"(" in source[own.start_byte : own.end_byte]
            and own.type in ("expression_statement", "call", "call_expression")
        ]
        for a, b in pairwise(inner):
            if a in calls and b in calls:
                one, two = (source[own.start_byte : own.end_byte] for own in (a, b))
                gap = source[a.end_byte : b.start_byte]
                yield from [("swap", a.start_byte, b.end_byte, two + gap + one)] * (one != two)
        yield from (("lost call", own.start_byte, own.end_byte, b"") for own in calls[1:2])
        last = inner[-1] if len(inner) > 1 else None
        if language == "python" and last and last.start_point[0] == last.end_point[0]:
            yield "dedent", last.start_byte - 4, last.start_byte, b""
        if language == "rust" and last and last.type.endswith(("call_expression", "identifier")):
            yield "semicolon", last.end_byte, last.end_byte, b";"
    if (
        type == "parenthesized_expression"
        and "binary" in parent.type
        and re.search(rb"\|\|| or ", text)
    ):
        is_tighter = re.match(rb" ?(&&|and) ", source[end:]) and re.fullmatch(rb"\([^()]*\)", text)
        yield from [("precedence", start, end, text[1:-1])] * bool(is_tighter)
    if (
        language == "python"
        and type == "return_statement"
        and inner
        and inner[0].type == "identifier"
    ):
        yield "tuple", inner[0].start_byte, end, b"(%s,)" % source[inner[0].start_byte : end]
    if language in ("javascript", "typescript") and type == "return_statement" and inner:
        yield "line break", start + 6, start + 6, b"\n"
    if (
        language in ("ruby", "php")
        and re.fullmatch(rb'"[^\'\n]*(#\{|\$\w)[^\'\n]*"', text)
        and "string" in type
    ):
        yield "quotes", start, end, b"'%s'" % text[1:-1]


def mutated(file: FileChange, draw: random.Random) -> tuple[str, FileChange, bytes, bytes] | None:
    """Its sort, the file, text that only the mutation has, and the text that it replaces."""
    old, new = file.versions
    source, language = b"".join(new), language_name(file.path)
    tree = syntax_of(file.path).parse(new)
    rows = {number + shift for number in file.numbers(NEW) for shift in range(-2, 1)}
    found = (
        [
            own
            for node in nodes_near(tree.root_node, rows)
            for own in mutations(node, source, language)
        ]
        if tree
        else []
    )
    if not found:
        return None
    sort = draw.choice(sorted({own[0] for own in found}))
    _, start, end, text = draw.choice([own for own in found if own[0] == sort])
    mark = (
        source[max(source.rfind(b"\n", 0, start), 0) : start]
        + text
        + source[end : source.find(b"\n", end + 1) + 1]
    )
    if mark in source or mark in b"".join(old):
        return None
    lines = split_lines(source[:start] + text + source[end:])
    file = file._replace(hunks=hunks_between(old, lines), versions=(old, lines))
    return sort, file, mark, source[start:end]


def tally(clones: Path, count: int, name: str) -> Counter[tuple[str, str]]:
    draw, found = random.Random(name), Counter[tuple[str, str]]()
    commits = islice(mechanical_commits(open_clone(clones, name)), _COMMITS)
    pure = [
        (oid, own) for _, oid, own in commits if not layering_of(own, Context(), ANY).rest.files
    ]
    for oid, change in islice(cycle(pure), 20 * count):
        index = draw.randrange(len(change.files))
        if found["mutations", ""] == count or not (own := mutated(change.files[index], draw)):
            continue
        sort, file, mark, lost = own
        layering = layering_of(
            Change((*change.files[:index], file, *change.files[index + 1 :])), Context(), ANY
        )
        texts = [
            b"".join(f.versions[NEW])
            for step in layering.before
            for f in step.change.files
            if f.path == file.path
        ]
        # Where a whole statement is lost, only white space marks the place, as it may in a step.
        is_inside = not layering.rest.files or any(
            mark in text and (bool(mark.strip()) or essence(lost) not in essence(text))
            for text in texts
        )
        if is_inside:
            print("In a step:", name, oid, sort, mark)
        found.update([("mutations", ""), ("sort", sort), ("language", language_name(file.path))])
        found.update(
            {("inside a step", ""): is_inside, ("with a step left", ""): bool(layering.before)}
        )
    return found


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", metavar="REPO")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--each", type=int, default=130, help="mutations for each repository")
    options = parser.parse_args()
    total = Counter[tuple[str, str]]()
    for own in in_parallel(partial(tally, options.clones, options.each), options.repos, "Mutating"):
        total.update(own)
    for key, number in sorted(total.items()):
        print(f"{number:6,}", *key)
