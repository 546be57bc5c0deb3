"""One spelling for all the ways in which a formatter may write a token."""

import re
from collections.abc import Hashable
from textwrap import dedent
from typing import TYPE_CHECKING

from tree_sitter import Node

if TYPE_CHECKING:
    from utango_hook.mechanical.parsed import Parsed

_QUOTED = re.compile(rb"""([A-Za-z]{0,2})(\"{3}|'{3}|"|')(.*)\2""", re.DOTALL)
# In these, the two quotes differ in what they expand.
_EXPANDED = {"ruby": rb"\\|#[{$@]", "php": rb"[\\$]", "toml": rb"\\|\n", "yaml": rb"\\|''|\n"}
_IGNORE_CR_IN_STRINGS = {"python", "javascript", "go", "rust", "java", "kotlin", "yaml", "toml"}
_NUMBERS = {"number", "integer", "float", "int_literal", "float_literal"}
_YAML_WORDS = rb"(?i)y|n|yes|no|on|off|true|false|null|nan|inf"
_C_TOKEN = re.compile(
    rb"""//(?:\\\r?\n|[^\n])*|/\*.*?\*/|\w*R"(\w*)\(.*?\)\1"|\w*"(?:\\.|[^"\\])*"\w*"""
    rb"""|\w*'(?:\\.|[^'\\\n])*'|#[ \t]*define[ \t]+\w+\(|#[ \t]*include[ \t]*<[^>\n]*>"""
    rb"|\.?\d[\w.']*"
    rb"|\w+|\\\r?\n|\n|->\*?|\+\+|--|<<=?|>>=?|&&|\|\||::|\#\#|\.\.\.|<=>|[-+*/%&|^!=<>]=|\S",
    re.DOTALL,
)


def spelling(parsed: Parsed, node: Node, type: str) -> Hashable:
    text, dialect = parsed.text(node), parsed.dialect
    if not node.is_named or type == "preproc_directive":
        return type, b"".join(text.split())
    if type.endswith("comment"):
        return remark_words(text) if parsed.is_remark(node) else (type, *text.split())
    if type in ("string", "template_string") and dialect in ("python", "javascript"):
        text = _with_plain_fields(parsed, node)
    if dialect in _IGNORE_CR_IN_STRINGS:
        text = text.replace(b"\r\n", b"\n")
    if dialect == "yaml":
        return _yaml_scalar(type, text, parsed.source[node.end_byte :] if b"+" in text[:3] else b"")
    if node.type == "concatenated_string":
        return _concatenation(parsed, node)
    if type == "string" and dialect in ("python", "javascript", "ruby", "php", "toml"):
        prefix, body = _string(dialect, text)
        is_key = (
            dialect == "javascript"
            and node.parent
            and node.parent.child_by_field_name("key") == node
        )
        return ("property_identifier", body) if is_key else (type, prefix, body)
    if type in _NUMBERS and dialect in ("python", "javascript", "go"):
        return type, _number(text.lower())
    if type == "jsx_text":
        return type, re.sub(rb"[ \t]*\n\s*", b" ", re.sub(rb"\A\s*\n\s*|\s*\n\s*\Z", b"", text))
    if type == "preproc_arg":
        return type, *c_tokens(text)
    return type, text


def _with_plain_fields(parsed: Parsed, string: Node) -> bytes:
    """The code inside a string is laid out like any other. In `f"{a = }"` its text is printed."""
    pieces: list[bytes] = []
    position = string.start_byte
    for field in string.children:
        is_field = (
            field.type in ("interpolation", "template_substitution") and field.child_count > 2
        )
        if is_field and not any(own.type == "=" or "comment" in own.type for own in field.children):
            code, following = field.children[1:3]
            pieces += (
                parsed.source[position : field.children[0].end_byte],
                ascii(parsed.form(code)).encode().hex().encode(),
            )
            position = following.start_byte
    return b"".join([*pieces, parsed.source[position : string.end_byte]])


def _concatenation(parsed: Parsed, node: Node) -> Hashable:
    """Python's formatters join such strings where they fit on one line."""
    texts = [
        _with_plain_fields(parsed, own) for own in node.children if own.type != "line_continuation"
    ]
    if parsed.dialect != "python":
        return "strings", *texts
    pieces = [_string("python", text.replace(b"\r\n", b"\n")) for text in texts]
    is_open = any(re.search(rb"\\[0-7x]\w?$", body) for _, body in pieces)
    if is_open or len({prefix for prefix, _ in pieces}) > 1:
        return "strings", *pieces
    return "string", pieces[0][0], b"".join(body for _, body in pieces)


def remark_words(comment: bytes) -> bytes:
    """A comment's text, however it is spaced and wrapped."""
    return b"".join(re.sub(rb"(?m)^[ \t]*\*(?!/)", b"", comment).split())


def c_tokens(source: bytes) -> list[bytes]:
    """The preprocessor's view, for code that macros hide from the grammar."""
    found, is_directive = [], False
    for token in (match[0] for match in _C_TOKEN.finditer(source)):
        if token == b"\n":
            found += [token] * is_directive
            is_directive = False
        elif token.startswith((b"//", b"/*")):
            found.append(remark_words(token))
        elif token.startswith(b"#"):
            found += [b"\n"] * (not is_directive) + [b"".join(token.split())]
            is_directive = True
        elif not token.startswith(b"\\"):
            found.append(token)
    return found + [b"\n"] * is_directive


def _string(dialect: str, text: bytes) -> tuple[bytes, bytes]:
    quoted = _QUOTED.fullmatch(text)
    if not quoted or (dialect in _EXPANDED and re.search(_EXPANDED[dialect], text)):
        return b"as it is", text
    prefix, body = bytes(sorted(quoted[1].lower())), quoted[3]
    if b"r" not in prefix:
        body = re.sub(rb"""\\(["'])|(\\.)""", lambda escape: escape[1] or escape[2], body)
    return prefix, body


def _number(text: bytes) -> bytes:
    if text.startswith(b"0x"):
        return text
    text = re.sub(rb"(\.\d*?)0*(?=e|j|$)", rb"\1", text.replace(b"e+", b"e"))
    return b"0" + text if text.startswith(b".") else text


def _yaml_scalar(type: str, text: bytes, following: bytes) -> Hashable:
    if type == "block_scalar":
        header, _, body = text.partition(b"\n")
        if re.search(rb"\d", header) or b"\t" in body or re.search(rb"(?m)^ +$", body):
            return type, text
        blank = following[: len(following) - len(following.lstrip())].count(b"\n")
        return type, header.strip(), dedent(body.decode("latin-1")), blank
    if type != "plain_scalar":
        return ("string", *_string("yaml", text)) if "quote" in type else (type, text)
    is_text = re.fullmatch(rb"[A-Za-z_/][^\n\\]*", text) and not re.fullmatch(_YAML_WORDS, text)
    return ("string", b"", text) if is_text else (type, *map(bytes.strip, text.split(b"\n")))
