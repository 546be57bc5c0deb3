"""Settings: the team's committed file first, then git config over it."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from utango_hook.change.diff import Change
from utango_hook.errors import UntangleError
from utango_hook.git.repo import Repo
from utango_hook.model.card import CARD_FILE, MEDIUM, SENSITIVITIES, SHIPPED

_CHOICES = {"mode": ("warn", "block", "off"), "sensitivity": SENSITIVITIES}
# A file that anyone can commit must not choose what gets loaded or run.
_SHARED_KEYS = ("mode", "sensitivity", "ignore", "timeout")
_MAX_FILE_BYTES = 1 << 20
_MAX_TIMEOUT = 3600


class Settings(NamedTuple):
    mode: str = "warn"
    sensitivity: str = MEDIUM
    ignore: tuple[str, ...] = ()
    timeout: float = 2.0
    model: str = SHIPPED
    drafter: str = ""

    def ignored(self, change: Change) -> set[int]:
        if not self.ignore:
            return set()
        from pathspec import GitIgnoreSpec

        try:
            spec = GitIgnoreSpec.from_lines(self.ignore)
        except ValueError as error:
            raise UntangleError(f"`ignore` has a wrong pattern ({error}); correct it") from None
        return {index for index, file in enumerate(change.files) if spec.match_file(file.path)}


def adapted_model(repo: Repo) -> str:
    return os.path.join(repo.common_dir, "untangle", "model")


def read_settings(repo: Repo) -> Settings:
    adapted = adapted_model(repo)
    values: dict[str, Any] = {"ignore": ()}
    if os.path.exists(os.path.join(adapted, CARD_FILE)):
        values["model"] = adapted
    for source, keys, pairs in (_committed(repo), ("git config", Settings._fields, _config(repo))):
        for key, value in pairs:
            name = (
                f"`{key}` in {source}"
                if source != "git config"
                else f"`untangle.{key}` in {source}"
            )
            if (key := key.lower()) not in keys:
                raise UntangleError(f"{name} is not a setting; the settings are {', '.join(keys)}")
            parsed = _parsed(key, value, name, repo)
            values[key] = values[key] + parsed if key == "ignore" else parsed
    return Settings(**values)


def _parsed(key: str, value: object, name: str, repo: Repo) -> Any:
    if key in _CHOICES:
        if isinstance(value, str) and value.strip().lower() in _CHOICES[key]:
            return value.strip().lower()
        wanted = "one of " + ", ".join(_CHOICES[key])
    elif key == "ignore":
        patterns = value if isinstance(value, list) else [value]
        if all(isinstance(pattern, str) for pattern in patterns):
            return tuple(patterns)
        wanted = "a list of patterns, as in .gitignore"
    elif key == "timeout":
        text = str(value).strip().lower().removesuffix("s")
        if text.replace(".", "", 1).isdecimal() and 0 < float(text) <= _MAX_TIMEOUT:
            return float(text)
        wanted = f"a number of seconds, above 0 and up to {_MAX_TIMEOUT}"
    elif key == "drafter":
        return str(value).strip()
    else:
        return os.path.join(repo.root, os.path.expanduser(str(value)))
    raise UntangleError(f"{name} is `{value}`; write {wanted}")


def _config(repo: Repo) -> Iterator[tuple[str, str]]:
    return ((key.removeprefix("untangle."), value) for key, value in repo.config(r"^untangle\."))


def _committed(repo: Repo) -> tuple[str, tuple[str, ...], list[tuple[str, object]]]:
    for name in (".untangle.toml", "pyproject.toml"):
        content = _read(repo, name)
        if content is not None and (name == ".untangle.toml" or b"untangle" in content):
            return name, _SHARED_KEYS, list(_table(name, content).items())
    return "", _SHARED_KEYS, []


def _read(repo: Repo, name: str) -> bytes | None:
    if repo.is_bare:
        oid = repo.resolve(f"HEAD:{name}")
        return repo.objects([oid])[0] if oid else None
    path = os.path.join(repo.root, name)
    # A link in a pull request could name any file of the machine, and errors quote what they read.
    if not os.path.isfile(path) or not os.path.realpath(path).startswith(repo.root + os.sep):
        return None
    with open(path, "rb") as file:
        return file.read(_MAX_FILE_BYTES + 1)


def _table(name: str, content: bytes) -> dict[str, object]:
    import tomllib

    if len(content) > _MAX_FILE_BYTES:
        raise UntangleError(f"{name} is over 1 MiB; put the settings in a short .untangle.toml")
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise UntangleError(f"the encoding of {name} is not UTF-8; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cause = "its encoding is not UTF-8" if b"\0" in content else error
        raise UntangleError(f"{name} is not valid TOML ({cause}); correct it") from None
    if name == "pyproject.toml" or list(document) == ["tool"]:
        tools = document.get("tool")
        document = tools.get("untangle", {}) if isinstance(tools, dict) else {}
    if not isinstance(document, dict):
        raise UntangleError(f"`tool.untangle` in {name} must be a table; write [tool.untangle]")
    return document
