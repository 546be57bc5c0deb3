"""No proposed commit holds half of a construct, in files that have no graph either."""

import json

import pytest
from changes import change_of, proposed

from utango_hook.change.diff import NEW, FileChange, Line, split_lines
from utango_hook.git.objects import Entry
from utango_hook.graph.syntax import syntax_of
from utango_hook.model.analysis import Analysis
from utango_hook.plan.order import workable
from utango_hook.propose.needs import needs_of


def finest(change):
    """What is left of a split into single lines."""
    parts = [frozenset([line]) for line in change.lines()]
    return workable(change, parts, needs_of(Analysis(change).delta))


@pytest.mark.parametrize(
    ("path", "opening", "closing"),
    [
        ("deploy.sh", 'if [ -n "$X" ]; then', "fi"),
        ("deploy.sh", "cat <<EOF", "EOF"),
        ("bin/deploy", "for x in a b; do", "done"),
        ("App.vue", '<section v-if="a > b">', "</section>"),
        ("App.svelte", "{#if ready}", "{/if}"),
        ("page.html", "{% block body %}", "{% endblock %}"),
        ("page.html.erb", "<% items.each do |item| %>", "<% end %>"),
        ("chart.tpl", "{{- if .Values.on }}", "{{- end }}"),
        ("site.css", "@media print {", "}"),
        ("init.lua", "if ready then", "end"),
        ("Makefile", "ifeq ($(OS),Linux)", "endif"),
        ("CMakeLists.txt", "if(WIN32)", "endif()"),
        ("README.md", "```sh", "```"),
        ("Tool.swift", "if ready {", "}"),
    ],
)
def test_a_construct_opens_and_closes_in_one_commit(path, opening, closing):
    old, new = "a\nb\n\nc\nd\ne\n", f"a\n{opening}\nb\n\nc\n{closing}\nd\nunrelated\ne\n"
    change = change_of({path: (old, new)})
    first, second, unrelated = (Line(0, NEW, number) for number in (2, 6, 8))
    assert set(finest(change)) == {frozenset([first, second]), frozenset([unrelated])}


def test_a_notebook_stays_whole():
    def notebook(*sources):
        return json.dumps({"cells": [{"source": [source]} for source in sources]}, indent=1)

    assert len(finest(change_of({"a.ipynb": (notebook("a", "b"), notebook("c", "d"))}))) == 1


def test_a_gitlink_goes_with_its_own_entry():
    entry = '[submodule "{0}"]\n\tpath = {0}\n\turl = ../{0}\n'
    change = change_of({".gitmodules": ("", entry.format("one") + entry.format("two"))})
    links = [FileChange(None, Entry(path, "160000", "1")) for path in ("one", "two")]
    parts = finest(change._replace(files=(*change.files, *links)))
    assert {tuple(line.number or -line.file for line in sorted(part)) for part in parts} == {
        (1, 2, 3, -1),
        (4, 5, 6, -2),
    }


@pytest.mark.parametrize(
    ("lock", "locked", "manifest", "pin", "other", "aside"),
    [
        (
            "pnpm-lock.yaml",
            "left:\n  version: {}\n",
            "pnpm-workspace.yaml",
            "catalog:\n  left: {}\n",
            "Makefile",
            "all: {}\n",
        ),
        (
            "pnpm-lock.yaml",
            "left@{}:\n",
            "apps/web/package.json",
            '{{\n"left": "^{}"\n}}\n',
            "package.json",
            '{{\n"build": "run {}"\n}}\n',
        ),
        (
            "Cargo.lock",
            'name = "left"\nversion = "{}"\n',
            "crates/b/Cargo.toml",
            'left = "{}"\n',
            "Cargo.toml",
            'description = "{}"\n',
        ),
    ],
)
def test_a_lock_file_goes_with_the_manifest_that_changed_it(
    lock, locked, manifest, pin, other, aside
):
    texts = dict(sorted({lock: locked, manifest: pin, other: aside}.items()))
    change = change_of({path: (t.format("1.0"), t.format("2.0")) for path, t in texts.items()})
    plan = proposed(change, groups=2)
    assert {frozenset(g.paths(change)) for g in plan.groups} == {
        frozenset([lock, manifest]),
        frozenset([other]),
    }


def test_a_parse_that_keeps_looking_ahead_is_given_up():
    def parsed(comments):
        text = "def f():\n    x = 1\n" + "    # a line\n" * comments + "    return x\n"
        return syntax_of("a.py").parse(split_lines(text.encode()))

    assert (parsed(500) is None, parsed(20_000) is None) == (False, True)
