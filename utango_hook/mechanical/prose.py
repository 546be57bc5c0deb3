"""Plain text and its markup, without the white space that no reader would see."""

import re

from utango_hook.change.paths import base_name, extension
from utango_hook.change.roles import Role, role_of

_SUFFIXES = ("md", "mdx", "rst", "txt", "adoc")
_FENCE = re.compile(rb"\s*(```|~~~)")
_ITEM = re.compile(rb"\s*(?:[-*+]|\d+[.)]) +(?=\S)")
_RUNNING = re.compile(
    rb"""\s*(?!\d+[.)] |\[[^]]*\]:)(?:[\w("'\x80-\xff[]|`{1,2}[^`]|\*+\w|:\w+:`)"""
)


def is_prose(path: str) -> bool:
    is_text = extension(path) in _SUFFIXES or "." not in base_name(path)
    return is_text and role_of(path) in (Role.DOC, Role.CHANGELOG)


def paragraphs(path: str, lines: list[bytes]) -> list[bytes]:
    """Running text is unwrapped. Code, tables and headings keep their lines."""
    found: list[bytes] = []
    is_markdown = extension(path).startswith("md")
    is_fenced, margin, item_margin = False, None, 0
    is_header = bool(lines) and lines[0].rstrip() == b"---"
    for number, line in enumerate(line.rstrip(b"\r\n") for line in lines):
        indent, item = len(line) - len(line.lstrip()), _ITEM.match(line)
        is_fence = bool(_FENCE.match(line))
        if is_fenced or is_fence or is_header:
            found.append(line)
            is_fenced, margin = is_fenced != is_fence, None
            is_header = is_header and (not number or line.rstrip() != b"---")
        elif not line.strip():
            found += [b""] * (found[-1:] not in ([], [b""]))
            margin = None
        else:
            is_running = bool(_RUNNING.match(line)) and not re.search(rb"\S   |\||\t", line.strip())
            words = b" ".join(line.split())
            if margin == indent and is_running:
                found[-1] += b" " + words
            elif item or (is_running and indent in (0, item_margin)):
                found.append(line[:indent] + words)
                margin = item.end() if item else indent
                item_margin = margin
            else:
                found.append(line.rstrip())
                margin = None
            if (
                is_markdown
                and line.endswith(b"  ")
                and b"".join(lines[number + 1 : number + 2]).strip()
            ):
                found[-1] += b"  "
                margin = None
    return found[:-1] if found[-1:] == [b""] else found
