"""Whether a message is about one of the layers that rules set apart."""

from collections.abc import Sequence

from utango_hook.change.words import subwords_in
from utango_hook.mechanical.kinds import RENAME
from utango_hook.propose.layering import BUMP, DEBUG

_FILLERS = (
    "a an the and or of to in on at for from with by as is it be not no when if that this into "
    "fix add use make update feat chore"
)
WORDS_FOR_SORT = {
    "format": "format reformat formatting formatter style whitespace indent indentation wrap "
    "black ruff prettier gofmt rustfmt fmt clang",
    "rename": "rename",
    "move": "move reorder relocate",
    "imports": "import isort include",
    "comments": "comment docstring typo spelling doc javadoc",
    BUMP: "bump upgrade dependency dependencies deps pin",
    DEBUG: "debug debugging print breakpoint trace",
}


def words_of(text: str) -> set[bytes]:
    return subwords_in(text) - subwords_in(_FILLERS)


def claim(sort: str, subject: str, messages: Sequence[str]) -> int | None:
    """The message that is about the layer with that drafted subject, if any is."""
    general = words_of(WORDS_FOR_SORT.get(sort, ""))
    particular = words_of(subject) - general if sort in (BUMP, RENAME) else set()

    def fit(message: str) -> int:
        words = words_of(message.partition("\n")[0])
        named = len(words & particular)
        is_named = named >= (1 if sort == BUMP else max(len(particular), 2))
        return 2 + named if words & general else named * is_named

    fits = list(map(fit, messages))
    return fits.index(max(fits)) if any(fits) else None
