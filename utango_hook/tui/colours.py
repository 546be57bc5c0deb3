"""Colours come from the terminal's own palette, so they suit light and dark alike."""

from functools import cache, lru_cache

from pygments.lexer import Lexer
from pygments.lexers import LEXERS, get_lexer_by_name
from rich.syntax import ANSI_LIGHT, ANSISyntaxTheme
from rich.text import Text

_COMMIT_COLOURS = ("blue", "magenta", "cyan", "green", "red", "yellow")
_THEME = ANSISyntaxTheme(ANSI_LIGHT)


def commit_badge(index: int) -> Text:
    return Text.assemble(
        (f" {index + 1} ", f"bold reverse {_COMMIT_COLOURS[index % len(_COMMIT_COLOURS)]}")
    )


@lru_cache(4096)
def highlighted(code: str, extension: str) -> Text:
    """Line by line, so that only what is on the screen is ever lexed."""
    lexer = _lexer(extension)
    if lexer is None:
        return Text(code)
    text = Text()
    for token, piece in lexer.get_tokens(code):
        text.append(
            piece.rstrip("\n"), _THEME.get_style_for_token(token) if piece.strip() else None
        )
    return text if text.plain == code else Text(code)


@cache
def _lexer(extension: str) -> Lexer | None:
    # Pygments' own search by file name scans every installed package for plugins.
    found = [aliases for _, _, aliases, globs, _ in LEXERS.values() if f"*.{extension}" in globs]
    names = [aliases[0] for aliases in sorted(found, key=lambda a: extension not in a) if aliases]
    return get_lexer_by_name(names[0], startinline=True) if names else None
