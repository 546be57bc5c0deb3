"""The delta-PDG, in every language."""

import random
from pathlib import Path

import pytest
from changes import change_of

from utango_hook.graph import languages
from utango_hook.graph.delta import build_delta
from utango_hook.graph.languages import language_of
from utango_hook.graph.nodes import BOTH, Kind, Link
from utango_hook.model.analysis import Analysis
from utango_hook.model.units import find_units

# One program, written in each language. A comment such as `@set` names its line.
SAMPLES = {file.stem: file.read_text() for file in Path(__file__).with_name("samples").iterdir()}


def edges_of(text, path, link):
    marks = {
        n: line.rpartition("@")[2] for n, line in enumerate(text.split("\n"), 1) if "@" in line
    }
    return {
        (marks.get(edge.source.first), marks.get(edge.target.first))
        for edge in build_delta(change_of({path: (None, text)})).edges
        if edge.link is link and Kind.COMMENT not in (edge.source.kind, edge.target.kind)
    }


def test_every_language_has_a_sample():
    described = Path(languages.__file__).parent
    assert len({language_of(path) for path in SAMPLES}) == len(list(described.glob("[a-z]*.py")))


@pytest.mark.parametrize("path", SAMPLES)
def test_definitions_reach_their_uses(path):
    data = edges_of(SAMPLES[path], path, Link.DATA)
    assert {("total", "if"), ("set", "return"), ("reset", "return")} <= data
    assert ("step", "while") in data, "a loop carries a definition round"
    assert not {("other", "return"), ("set", "use"), ("dead", "return")} & data
    assert ("helper", "reset") in edges_of(SAMPLES[path], path, Link.CALL)


@pytest.mark.parametrize("path", SAMPLES)
def test_control_dependence_and_flow(path):
    control, flow = (edges_of(SAMPLES[path], path, link) for link in (Link.CONTROL, Link.FLOW))
    assert {("total", "if"), ("if", "reset"), ("while", "step"), ("total", "return")} <= control
    assert {("set", "if"), ("if", "reset"), ("if", "while"), ("reset", "while")} <= flow
    assert {("while", "step"), ("step", "while"), ("while", "return")} <= flow
    assert ("if", "return") not in control | flow


def test_a_block_hides_its_variables():
    text = "class A { int f() {\nint x; // @outer\n{\nint x; // @inner\n}\nreturn x; // @use\n}}"
    assert edges_of(text, "A.java", Link.DATA) == {("outer", "use")}


def test_versions_are_merged_with_labels():
    old, new = (f"def f():\n    x = {number}\n    return x\n" for number in (1, 2))
    delta = build_delta(change_of({"f.py": (old, new)}))
    labels = sorted((node.first, node.label) for node in delta.nodes[1:])
    assert labels == [(1, BOTH), (2, 0), (2, 1), (3, BOTH)]
    assert {e.source.label for e in delta.edges if e.name == b"x" and e.target.first == 3} == {0, 1}


def test_calls_link_files():
    files = {
        "a.go": (None, "package p\nfunc Load() {}\n"),
        "b.go": (None, "package p\nvar x = Load()\n"),
    }
    calls = [edge for edge in build_delta(change_of(files)).edges if edge.link is Link.CALL]
    assert [(edge.source.file, edge.target.file, edge.name) for edge in calls] == [(0, 1, b"Load")]


@pytest.mark.parametrize(
    ("path", "old", "added"),
    [
        ("a.py", "import os\n", ["def f():\n    return 1\n", "def g():\n    return 2\n"]),
        ("a.md", "# Title\n\n", ["- one\n  goes on\n", "- two\n"]),
        ("a.rst", "Title\n=====\n\nText.\n\n", ["One\n---\nText.\n", "Two\n---\nText.\n"]),
        ("a.yaml", "name: x\n", ["build:\n  - make\n", "test:\n  - check\n"]),
        ("a.toml", "[tool]\n", ["one = 1\n", "two = [\n  2,\n]\n"]),
        ("a.json", "{\n", ['  "one": 1,\n', '  "two": [\n    2\n  ]\n']),
        ("Makefile", "all: one\n", ["one:\n\techo 1\n", "two:\n\techo 2\n"]),
    ],
)
def test_a_hunk_is_cut_into_units(path, old, added):
    units = find_units(build_delta(change_of({path: (old, old + "".join(added))})))
    assert [len(unit.lines) for unit in units] == [text.count("\n") for text in added]


@pytest.mark.parametrize("path", SAMPLES)
def test_line_ends_and_a_bom_do_not_change_the_graph(path):
    def shape(text):
        delta = build_delta(change_of({path: (None, text)}))
        return [
            (e.source.first, e.target.first, e.target.kind, e.link, e.name) for e in delta.edges
        ]

    assert shape("\ufeff" + SAMPLES[path].replace("\n", "\r\n")) == shape(SAMPLES[path])


def mutated(draw, text):
    pieces = [b"{", b"}", b"(", b")", b'"', b"\n", b"\xff", b"\t", b"/*", b" else ", b"\r", b"#if"]
    for _ in range(draw.randint(0, 5)):
        start, other = draw.randint(0, len(text)), draw.randint(0, len(text))
        piece = draw.choice([b"", draw.choice(pieces), text[other : other + 40]])
        text = text[:start] + piece + text[start + draw.choice([0, 1, 20]) :]
    return text


@pytest.mark.parametrize("path", [*SAMPLES, "notes.md", "settings.yaml"])
def test_every_line_of_damaged_code_is_in_one_node_and_one_unit(path):
    draw, source = random.Random(path), SAMPLES.get(path, SAMPLES["sample.py"]).encode()
    for _ in range(30):
        change = change_of({path: (mutated(draw, source), mutated(draw, source))})
        analysis, lines = Analysis(change), sorted(change.lines())
        assert sorted(line for node in analysis.delta.nodes for line in node.lines) == lines
        assert sorted(line for unit in analysis.units for line in unit.lines) == lines
        assert 0 <= analysis.probability <= 1


@pytest.mark.parametrize(
    "text", ["x = " + "[\n" * 5000 + "]\n" * 5000, "var a=1;" * 50_000], ids=["nested", "minified"]
)
def test_extreme_code_is_one_unit(text):
    assert len(Analysis(change_of({"a.js": (None, text)})).units) == 1


def test_the_graph_is_written_as_dot(shop, tmp_path):
    shop.ok("--graph", tmp_path / "graph.dot")
    text = (tmp_path / "graph.dot").read_text()
    for part in ("digraph", "version=old", "version=new", "version=both", "data discount"):
        assert part in text
    assert "not a graph" in shop.refused("--graph", "README.md")


def test_the_largest_files_of_a_huge_change_are_placed_whole(monkeypatch):
    monkeypatch.setattr("utango_hook.change.roles._MAX_READ_BYTES", 150)
    text = "def f():\n    return {0}\n\n\ndef g():\n    return {0}\n".format
    files = {f"{n}.py": (text(1) + "#\n" * 20 * n, text(2) + "#\n" * 20 * n) for n in range(3)}
    assert [unit.file for unit in Analysis(change_of(files)).units] == [0, 0, 1, 1, 2]


def test_units_end_where_no_flow_joins_the_statements():
    old = "def f(a, b):\n    start()\n    return a\n"
    body = "    n = len(a)\n    if n:\n        log(n)\n    b.clear()\n"
    analysis = Analysis(change_of({"a.py": (old, old.replace("    return", body + "    return"))}))
    assert [[line.number for line in unit.lines] for unit in analysis.units] == [[3, 4, 5], [6]]
