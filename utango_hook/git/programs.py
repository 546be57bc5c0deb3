"""Finding programs. Windows would look in the current folder first, which is the checkout."""

import os
from collections.abc import Iterable

_SUFFIX = ".exe" if os.name == "nt" else ""


def program_in(folders: Iterable[str], name: str) -> str | None:
    """A relative folder on PATH leads into the checkout too, and `shutil.which` would follow it."""
    files = (os.path.join(folder, name + _SUFFIX) for folder in folders if os.path.isabs(folder))
    return next((own for own in files if os.access(own, os.X_OK) and os.path.isfile(own)), None)
