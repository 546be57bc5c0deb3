"""Runs as `sitecustomize` in the user's own Python, of any version, under `--verify`.

An editable install names the working files, by a path or by an import hook. This sends both to the
scratch checkout.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from typing import Any


def _twin(path: str) -> str:
    project, real = os.environ["UNTANGLE_PROJECT"] + os.sep, os.path.realpath(path) + os.sep
    prefixes = [os.path.realpath(prefix) + os.sep for prefix in (sys.prefix, sys.base_prefix)]
    # A Python that is installed inside the project keeps its own packages.
    is_installed = any(
        real.startswith(p) and p.startswith(project) and p != project for p in prefixes
    )
    if not real.startswith(project) or is_installed:
        return path
    return os.path.normpath(os.path.join(os.environ["UNTANGLE_CHECKOUT"], real[len(project) :]))


class _Redirector:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        others = (f for f in sys.meta_path if f is not self and hasattr(f, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if not spec or not spec.has_location or not spec.origin:
            return spec
        twin = _twin(spec.origin)
        if twin == spec.origin:
            return spec
        if not os.path.exists(twin):
            raise ModuleNotFoundError(f"No module named {name!r} in this commit", name=name)
        return spec_from_file_location(name, twin)


def _start() -> None:
    here = os.path.dirname(__file__)
    sys.path[:] = [_twin(path) for path in sys.path if path != here]
    sys.meta_path.insert(0, _Redirector())
    if PathFinder.find_spec(__name__):  # The Python's own, which this one hides.
        del sys.modules[__name__]
        import_module(__name__)


if __name__ == "sitecustomize":
    _start()
