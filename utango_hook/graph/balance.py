"""Constructs that open and close, in languages that we have no full description of."""

import re
from collections import Counter
from collections.abc import Iterator

from utango_hook.change.paths import base_name, extension

_MARKUP = "html htm xhtml vue svelte astro svg xaml jsp cshtml razor xsl plist md mdx"
_TEMPLATES = "jinja jinja2 j2 njk twig liquid erb ejs hbs handlebars mustache tmpl tpl gotmpl"
_PROSE = ("md", "mdx", "rst", "txt", "adoc", "tex")
_VOID = b"area base br col embed hr img input link meta param source track wbr".split()
_TAG = rb"""<(/?)([A-Za-z][-\w:.]*)(?:"[^"]{0,2000}"|'[^']{0,2000}'|=>|[^<>"']){0,2000}?(/?)>"""

# An opening and a closing pattern each.
_BRACKETS = [(rb"\{", rb"\}"), (rb"\[", rb"\]"), (rb"\(", rb"\)"), (rb"/\*", rb"\*/")]
_EVERYWHERE = [
    (rb"<!--", rb"-->"),
    (rb"\{\{?[#^]\w", rb"\{\{?/\w"),
    (rb"\{\{-?\s*(?:if|range|with|define|block)\b", rb"\{\{-?\s*end\b"),
    (rb"<%-?\s*(?:if|unless|case)\b|\bdo(?: \|[^|\n]*\|)? *-?%>", rb"<%-?\s*end\b"),
    (rb"\\begin\{", rb"\\end\{"),
]
_SHELL = [
    (rb"(?m)(?:^|;)[ \t]*then\b", rb"(?m)(?:^|;)[ \t]*(?:fi|elif)\b"),
    (rb"(?m)(?:^|;)[ \t]*do\b", rb"(?m)(?:^|;)[ \t]*done\b"),
    (rb"\bcase\b[^\n]{1,200}\bin\b", rb"\besac\b"),
]
_BY_END = {
    "lua": rb"\b(?:function|if|do)\b",
    "ex exs": rb"\b(?:do|fn)\b(?!:)",
    "jl": rb"(?m)^ *(?:function|if|for|while|let|try|module|macro)\b|\b(?:begin|do|struct)\b",
    "fish": rb"(?m)^[ \t]*(?:function|if|for|while|switch|begin)\b",
    "sql": rb"(?i:\b(?:begin|case)\b)",
}
# `endif` closes `if` and `ifeq`, in Makefiles, CMake, Vim, Jinja and many more.
_KEYWORD = (
    rb"(?mi)(?:^[ \t]*[#@]?|\{%[-+]?\s*)(end|en(?=def))?(if|for|while|fun|macro|block|with|def)"
)


def imbalance(path: str, content: bytes, model: bytes) -> Counter[object]:
    """For each kind of construct, how many are left open and how many close without opening.

    `model` is text of the same file, which shows the keywords that its language closes by name.
    """
    depths, found = Counter[object](), Counter[object]()
    for kind, step in _marks(path, content, model):
        if depths[kind] + step < 0:
            found[kind, "unopened"] += 1
        else:
            depths[kind] += step
    fences = len(re.findall(rb"(?m)^[ \t]*(?:```|~~~)", content))
    return found + depths + Counter({"fence": fences % 2})


def _marks(path: str, content: bytes, model: bytes) -> Iterator[tuple[object, int]]:
    suffixes = set(base_name(path).lower().split(".")[1:])
    is_prose = extension(path) in _PROSE
    pairs = _EVERYWHERE + ([] if is_prose else _BRACKETS + _SHELL)
    pairs += [(o, rb"(?i:\bend\b)") for own, o in _BY_END.items() if extension(path) in own.split()]
    for opening, closing in pairs:
        places = [
            (m.start(), step)
            for p, step in ((opening, 1), (closing, -1))
            for m in re.finditer(p, content)
        ]
        yield from ((opening, step) for _, step in sorted(places))
    keywords, closed = (
        re.findall(_KEYWORD, content),
        {w.lower() for e, w in re.findall(_KEYWORD, model) if e},
    )
    yield from (
        (word.lower(), -1 if end else 1) for end, word in keywords if word.lower() in closed
    )
    if suffixes.intersection(f"{_MARKUP} {_TEMPLATES}".split()):
        for closes, name, is_empty in re.findall(_TAG, content):
            if not is_empty and name.lower() not in _VOID:
                yield ("tag", name.lower()), -1 if closes else 1
