"""Comments that a compiler, a linter or a test runner obeys."""

import re
from functools import lru_cache

_BEFORE_A_COLON = (
    b"type|pyright|mypy|ruff|fmt|isort|flake8|yapf|pylint|pragma|cython|rubocop|phpcs|checkstyle"
    b"|lint|frozen_string_literal|typed|yaml-language-server|renovate|language|vim?|spotless|go"
)
_ANYWHERE = (
    b"noqa nolint nosec nocov noinspection nosonar eslint jshint jslint tslint prettier- biome- "
    b"oxlint deno- ktlint clang-format istanbul lcov_ coverity sourcemappingurl __pure__ __no_side "
    b"resharper +build -*- #cgo <reference should_panic compile_fail"
).split()
_AFTER_AN_AT_SIGN = (
    b"ts-|jsx|flow|vite|jest-|phpstan|psalm|codecov|dataprovider|depends|covers|test|group|expected"
    b"|requires|before|after|runin|formatter:|generated|preserve|internal|inject"
)
_PATTERN = re.compile(
    rb"^#!|^#.*coding[:=]|^//(?:export|line|extern|sys) |^// ?(?:unordered )?output:|[cv]8 ignore"
    rb"|falls? ?-?thr(?:ough|u)\W*$|webpack[a-z]+:|^/\* ?globals? |(?-i:\* @[A-Z]\w*[\\(])"
    rb"|^\W*(?:%s):\s?\S|# (?:type|pragma|pylint):|(?<!\w)@(?:%s)"
    % (_BEFORE_A_COLON, _AFTER_AN_AT_SIGN),
    re.IGNORECASE,
)


@lru_cache(4096)
def is_directive(comment: bytes) -> bool:
    return any(map(comment.lower().__contains__, _ANYWHERE)) or bool(_PATTERN.search(comment))
