"""A commit message's footer. Git's own `interpret-trailers` bends to the user's settings."""

import re
from collections.abc import Iterable

_TRAILER = re.compile(r"[A-Za-z0-9-]+[ \t]*:")
_GITS_OWN = ("Signed-off-by: ", "(cherry picked from commit ")


def split_footer(message: str) -> tuple[str, list[str]]:
    """The text, and the last paragraph's entries if git would take them for trailers."""
    message = message.rstrip()
    text, _, last = message.rpartition("\n\n")
    entries = re.split(r"\n(?![ \t])", last)
    trailers = sum(map(_is_trailer, entries))
    is_signed = any(entry.startswith(_GITS_OWN) for entry in entries)
    if text.strip() and (4 if is_signed else 1) * trailers >= len(entries):
        return text.rstrip(), entries
    return message, []


def trailers_of(message: str) -> list[str]:
    return list(filter(_is_trailer, split_footer(message)[1]))


def is_change_id(trailer: str) -> bool:
    return trailer.lower().startswith("change-id:")


def with_trailers(message: str, trailers: Iterable[str]) -> str:
    """Those that the footer lacks are added. A footer holds one Change-Id, as Gerrit demands."""
    text, footer = split_footer(message)
    size = len(footer)
    for trailer in trailers:
        if trailer not in footer and not (is_change_id(trailer) and any(map(is_change_id, footer))):
            footer.append(trailer)
    return _whole(text, footer) if len(footer) > size else message


def signed_off(message: str, person: str) -> str:
    """As `git commit --signoff`: the line comes last, even if it stands further up already."""
    text, footer = split_footer(message)
    line = f"Signed-off-by: {person}"
    return message if footer[-1:] == [line] else _whole(text, [*footer, line])


def joined(messages: Iterable[str]) -> str:
    """Later messages become paragraphs of the first, and their trailers join its footer."""
    texts: list[str] = []
    footer: list[str] = []
    for message in dict.fromkeys(filter(str.strip, messages)):
        text, own = split_footer(message)
        surplus = [t for t in own if is_change_id(t) and any(map(is_change_id, footer))]
        texts.append("\n".join([text.strip("\n"), *(t for t in surplus if t not in footer)]))
        footer += [trailer for trailer in own if trailer not in footer + surplus]
    return _whole("\n\n".join(texts), footer).rstrip()


def _is_trailer(entry: str) -> bool:
    return entry.startswith(_GITS_OWN) or bool(_TRAILER.match(entry))


def _whole(text: str, footer: list[str]) -> str:
    return "\n".join([text, *([""] if footer else []), *footer, ""])
