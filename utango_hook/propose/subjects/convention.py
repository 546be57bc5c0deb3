"""How a repository writes its subjects, as its recent history shows."""

import re
from collections import Counter
from typing import NamedTuple

from utango_hook.change import paths

_PREFIX = re.compile(r"([\w./-]+)(?:\(([^)]*)\))?!?: +(.*)")
_TYPES = {"feat", "fix", "docs", "style", "refactor", "perf", "test", "build", "ci", "chore"}


class Draft(NamedTuple):
    """`text` starts with a verb; `path` is the file that it is mostly about."""

    text: str
    intent: str
    path: str


class Convention(NamedTuple):
    style: str = "plain"  # Or conventional, or area.
    areas: tuple[str, ...] = ()  # Commonest first.
    capital: bool = True

    @classmethod
    def of(cls, subjects: list[str]) -> Convention:
        prefixed = [match for match in map(_PREFIX.match, subjects) if match]
        typed = [match for match in prefixed if match[1].lower() in _TYPES]
        if 2 * len(typed) > len(subjects):
            style, areas, texts = "conventional", [m[2] for m in typed], [m[3] for m in typed]
        elif 2 * len(prefixed) > len(subjects):
            style, areas, texts = "area", [m[1] for m in prefixed], [m[3] for m in prefixed]
        else:
            style, areas, texts = "plain", [], subjects
        lower = sum(text[:1].islower() for text in texts)
        common = tuple(area for area, _ in Counter(filter(None, areas)).most_common())
        # One or two subjects, such as "init", are no convention.
        return cls(style, common, len(texts) < 3 or 2 * lower <= len(texts))

    def format(self, draft: Draft) -> str:
        text = (str.upper if self.capital else str.lower)(draft.text[:1]) + draft.text[1:]
        area = self._known_area(draft.path)
        if self.style == "conventional":
            text = re.sub("^[Ff]ix ", "", text) if draft.intent == "fix" else text
            return f"{draft.intent}({area}): {text}" if area else f"{draft.intent}: {text}"
        if self.style == "area":
            aside = draft.intent if draft.intent in ("docs", "test") else paths.topic(draft.path)
            area = area or aside
            return f"{area}: " + re.sub(rf" (to|in|from) {re.escape(area)}$", "", text)
        return text

    def _known_area(self, path: str) -> str | None:
        """The area that names the deepest part of the path."""
        rooted = "/" + re.sub(r"[._]", "/", path.lower()) + "/"
        depths = {a: rooted.rfind("/" + re.sub(r"[._]", "/", a.lower()) + "/") for a in self.areas}
        return max((a for a in depths if depths[a] >= 0), key=depths.__getitem__, default=None)
