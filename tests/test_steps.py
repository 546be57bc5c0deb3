"""What counts as a mechanical step, and what only looks like one."""

import pytest
from changes import change_of, commits_of, proposed

LAYOUT = [
    (
        "a.py",
        "if a:\n  b('x',y)\n  c = (1)\n",
        'if a:\n    b(\n        "x",\n        y,\n    )\n    c = 1\n',
    ),
    ("a.py", "def f():\n    return (a, b)\n", "def f():\n    return a, b\n"),
    ("a.py", "x = ('a'\n     'b')\r\n", 'x = "ab"\n'),
    ("a.js", "const f = x => ({'a':1})\nnew A\n", "const f = (x) => ({ a: 1 });\nnew A();\n"),
    (
        "a.ts",
        "type U = A|B\ninterface I {a:1,b:2}\n",
        "type U =\n  | A\n  | B;\ninterface I {\n  a: 1;\n  b: 2;\n}\n",
    ),
    ("a.tsx", "x = <a b='c'>hi {y}</a>\n", 'x = (\n  <a b="c">\n    hi {y}\n  </a>\n);\n'),
    (
        "a.go",
        "package p\nfunc f(){g(1,2);h()}\n",
        "package p\n\nfunc f() {\n\tg(\n\t\t1, 2,\n\t)\n\th()\n}\n",
    ),
    (
        "a.rs",
        "fn f(){match a{1=>{b()}_=>c}}\n",
        "fn f() {\n    match a {\n        1 => b(),\n        _ => c,\n    }\n}\n",
    ),
    (
        "a.c",
        "#define A(x) x+\\\n 1\nint f(){return(a+1);}\n",
        "#define A(x) x + 1\nint f()\n{\n  return a + 1;\n}\n",
    ),
    (
        "a.cpp",
        "API void f() NOEXCEPT_IF(x) { A<B<int>> a{1,2}; }\n",
        "API void f() NOEXCEPT_IF(x)\n{\n  A<B<int>> a{1, 2};\n}\n",
    ),
    ("A.java", "class A{int f(){return 1;}}\n", "class A {\n  int f() {\n    return 1;\n  }\n}\n"),
    ("A.cs", "class A{int F()=>1;}\n", "class A\n{\n    int F() => 1;\n}\n"),
    ("A.kt", "fun f(a:Int){g(a,1);}\n", "fun f(a: Int) {\n  g(\n    a,\n    1,\n  )\n}\n"),
    ("a.rb", 'def f(a)\nputs "x"\nend\n', "def f(a)\n  puts 'x'\nend\n"),
    (
        "a.php",
        '<?php\nfunction f($a){return ["x",$a];}\n',
        "<?php\nfunction f($a)\n{\n    return ['x', $a,];\n}\n",
    ),
    ("a.json", '{"a":[1,2]}\n', '{\n  "a": [1, 2]\n}\n'),
    ("a.yml", "a:\n- 'x'\n- b: |\n    t\n", 'a:\n  - "x"\n  - b: |\n      t\n'),
    ("a.toml", "a=['x','y']\n", 'a = [\n  "x",\n  "y",\n]\n'),
    ("a.md", "One two\nthree. \n\n\n- a\n  b\n", "One two three.\n\n- a b\n"),
    ("a.py", "x = f'{n-1:>3}'\n", 'x = f"{n - 1:>3}"\n'),
    ("a.css", "a {\r\n}\r\n", "a {\n}\n"),
]
# The old name and the new one take the place of @.
RENAMES = [
    ("a.py", "def f(@):\n    # @ grows\n    return f'{@}', x.acc\nf(@=1)\n"),
    (
        "a.py",
        "class A:\n    def __init__(self):\n        self.@ = 0\n    def f(s): return s.@\n",
    ),
    ("a.ts", "function @(a: T) {}\n@(1)\nexport {@}\n"),
    ("a.go", "package p\ntype T struct{ @ int }\nfunc f() int { return T{@: 1}.@ }\n"),
    ("a.rs", 'fn f(acc: u8) {\n    let @ = acc + 1;\n    println!("{@}");\n}\n'),
    ("a.c", "int f(int @);\nint f(int @) {\n  return s->acc + @;\n}\n"),
    ("a.cpp", "struct A { int @(); };\nint A::@() { return 1; }\nint x = a.@();\n"),
    ("A.java", "class A {\n  int @;\n  int f() { return @ + this.@; }\n}\n"),
    ("A.cs", "class A {\n  void F(int @) { G(@); }\n  void H() { F(@: 1); }\n}\n"),
    ("A.kt", 'fun f() {\n  val @ = 1\n  g("$@", @)\n}\n'),
    ("a.rb", "def f(@)\n  l.each { |v| @ += v }\n  @\nend\n"),
    ("a.php", '<?php\nfunction f() {\n  $@ = 1;\n  return "$@" . $@;\n}\n'),
]
OTHER_STEPS = [
    (
        "rename",
        "a.js",
        "function f() {\n  let a = 1\n  return {a}\n}\n",
        "function f() {\n  let b = 1\n  return {a: b}\n}\n",
    ),
    (
        "imports",
        "a.py",
        "import sys\nfrom a import c, b\nimport os\n",
        "import os\nimport sys\n\nfrom a import b\nfrom a import c\n",
    ),
    (
        "imports",
        "a.ts",
        "import {b, a} from 'x'\nimport c from 'c'\n",
        "import c from 'c'\nimport {a, b} from 'x'\n",
    ),
    (
        "imports",
        "a.go",
        'package p\nimport (\n\t"os"\n\t"fmt"\n)\n',
        'package p\nimport (\n\t"fmt"\n\n\t"os"\n)\n',
    ),
    ("imports", "a.rs", "use a::c;\nuse a::b::d;\n", "use a::{b::d, c};\n"),
    ("imports", "a.c", "#include <b.h>\n#include <a.h>\n", "#include <a.h>\n#include <b.h>\n"),
    ("imports", "A.java", "import b.B;\nimport a.A;\n", "import a.A;\nimport b.B;\n"),
    ("imports", "A.cs", "using B;\nusing A;\n", "using A;\nusing B;\n"),
    ("imports", "A.kt", "import b.B\nimport a.A\n", "import a.A\nimport b.B\n"),
    ("imports", "a.php", "<?php\nuse B\\B;\nuse A\\A;\n", "<?php\nuse A\\A;\nuse B\\B;\n"),
    ("imports", "a.rb", "require 'b'\nrequire 'a'\n", "require 'a'\nrequire 'b'\n"),
    (
        "comments",
        "a.py",
        'def f():\n    "Old."\n    g() # one\n',
        'def f():\n    "New."\n    g() # two\n',
    ),
    ("comments", "a.go", "package p\nfunc f() {}\n", "package p\n// f does it.\nfunc f() {}\n"),
    ("comments", "a.yml", "a: 1 # old\n", "a: 1 # new\n"),
]
DEFINITIONS = [
    ("a.py", "", "def {}():\n    return {}\n\n\n", ""),
    ("a.js", "", "function {}() {{\n  return {}\n}}\n\n", ""),
    ("a.ts", "class A {\n", "  {}() {{\n    return {}\n  }}\n", "}\n"),
    ("a.go", "package p\n", "func {}() int {{\n\treturn {}\n}}\n", ""),
    ("a.rs", "impl A {\n", "    #[inline]\n    fn {}() -> u8 {{\n        {}\n    }}\n", "}\n"),
    ("a.c", "", "int {}(void) {{\n  return {};\n}}\n", ""),
    ("a.cpp", "namespace n {\n", "int {}() {{\n  return {};\n}}\n", "}\n"),
    ("A.java", "class A {\n", "  int {}() {{\n    return {};\n  }}\n", "}\n"),
    ("A.cs", "class A {\n", "  int {}() {{\n    return {};\n  }}\n", "}\n"),
    ("A.kt", "class A {\n", "  fun {}(): Int {{\n    return {}\n  }}\n", "}\n"),
    ("a.rb", "class A\n", "  def {}\n    {}\n  end\n", "end\n"),
    ("a.php", "<?php\n", "function {}() {{\n  return {};\n}}\n", ""),
]
LOOK_ALIKES = [
    ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
    ("a.py", "x = (a)\n", "x = (a,)\n"),
    ("a.py", "x = y[a]\n", "x = y[a,]\n"),
    ("a.py", "for (a) in b: pass\n", "for (a,) in b: pass\n"),
    ("a.py", "x = (a + b) * c\n", "x = a + b * c\n"),
    ("a.py", "x = (a < b) < c\n", "x = a < b < c\n"),
    ("a.py", "assert a, 'b'\n", "assert (a, 'b')\n"),
    ("a.py", "join(' ')\n", "join('')\n"),
    ("a.py", "f('a', 'b')\n", "f('a' 'b')\n"),
    ("a.py", "x = 1\n", "x = 1.\n"),
    ("a.py", "x = '{a}'\n", "x = f'{a}'\n"),
    ("a.py", "x = '''\n  a\n'''\n", "x = '''\n    a\n'''\n"),
    ("a.py", "def f():\n    lock()\n    write()\n", "def f():\n    write()\n    lock()\n"),
    ("a.py", "def f(a, b):\n    return a\n", "def f(a, b):\n    return b\n"),
    ("a.py", "def f(a, b):\n    return a - b\n", "def f(b, a):\n    return a - b\n"),
    ("a.py", "def f():\n    return min(x)\n", "def f():\n    return max(x)\n"),
    ("a.py", "def f(a):\n    return a + g\n", "def f(g):\n    return g + g\n"),
    (
        "a.py",
        "def f():\n    a = 1\n    g(a)\n    h(a)\n",
        "def f():\n    b = 1\n    g(b)\n    h(a)\n",
    ),
    ("a.py", "def f(a):\n    return a\nf(a=1)\n", "def f(b):\n    return b\nf(a=1)\n"),
    ("a.py", "from m import a\na()\n", "from m import b\nb()\n"),
    ("a.py", "class A:\n    def __eq__(s, o): pass\n", "class A:\n    def __ne__(s, o): pass\n"),
    ("a.py", "x = {'a': 1}\nx['a']\n", "x = {'b': 1}\nx['b']\n"),
    ("a.py", "from a import x\nfrom b import x\n", "from b import x\nfrom a import x\n"),
    ("a.py", "import a\nsetup()\nimport b\n", "import a\nimport b\nsetup()\n"),
    ("a.py", "def f():\n    return 1\nx = f()\n", "x = f()\ndef f():\n    return 1\n"),
    ("a.py", "a = one()\nb = two()\n", "b = two()\na = one()\n"),
    ("a.py", "#!/bin/python2\nx\n", "#!/bin/python3\nx\n"),
    ("a.py", "# coding: latin-1\nx\n", "# coding: utf-8\nx\n"),
    ("a.py", "x = f()\n", "x = f()  # type: ignore\n"),
    ("a.py", 'def f():\n    """>>> f()\n    1"""\n', 'def f():\n    """>>> f()\n    2"""\n'),
    ("a.js", "function f() { return x }\n", "function f() { return\n x }\n"),
    ("a.js", "function f() { return (x) }\n", "function f() { return\n (x) }\n"),
    ("a.py", "x = f'{a=}'\n", "x = f'{a = }'\n"),
    ("a.py", "x = f'{a:>3}'\n", "x = f'{a: >3}'\n"),
    ("a.js", "a;\n(b)()\n", "a\n(b)()\n"),
    ("a.js", "if (a) b()\n", "if (a); b()\n"),
    ("a.js", "x = [a,]\n", "x = [a,,]\n"),
    ("a.js", "x = (a?.b).c\n", "x = a?.b.c\n"),
    ("a.js", "x = '${a}'\n", "x = `${a}`\n"),
    ("a.js", "x = {a: 1}; x.a\n", "x = {b: 1}; x.b\n"),
    (
        "a.js",
        "function f() {\n let a = 1\n return {a}\n}\n",
        "function f() {\n let b = 1\n return {b}\n}\n",
    ),
    ("a.js", "function f({a}) {\n return a\n}\n", "function f({b}) {\n return b\n}\n"),
    ("a.js", "import 'a'\nimport 'b'\n", "import 'b'\nimport 'a'\n"),
    ("a.jsx", "x = <p><a/> <b/></p>\n", "x = <p><a/>\n<b/></p>\n"),
    ("a.ts", "f()\n", "// @ts-ignore\nf()\n"),
    ("a.go", "//go:build linux\npackage p\n", "// go:build linux\npackage p\n"),
    ("a.go", "package p\nvar x = `a b`\n", "package p\nvar x = `a  b`\n"),
    ("a.go", "package p\ntype T struct{ Name int }\n", "package p\ntype T struct{ name int }\n"),
    (
        "a.go",
        "package p\nconst (\n\tA = iota\n\tB\n)\n",
        "package p\nconst (\n\tB = iota\n\tA\n)\n",
    ),
    ("a.rs", "fn f() { g() }\n", "fn f() { g(); }\n"),
    ("a.rs", "fn f() { m!((a)); }\n", "fn f() { m!((a,)); }\n"),
    (
        "a.rs",
        "fn f() { match a { One => 1, _ => 2 } }\n",
        "fn f() { match a { Two => 1, _ => 2 } }\n",
    ),
    ("a.rs", "#[cfg(x)]\nuse a::a;\nuse b::b;\n", "#[cfg(x)]\nuse b::b;\nuse a::a;\n"),
    ("a.c", "#define F(x) x\n", "#define F (x) x\n"),
    ("a.c", "#define A a \\\n b\nint x;\n", "#define A a\n b\nint x;\n"),
    ("a.c", "int x = (SIZE) * 2;\n", "int x = SIZE * 2;\n"),
    ("a.c", "int x = 'a';\n", 'int x = "a";\n'),
    ("a.c", "void f() { x = a - -b; }\n", "void f() { x = a--b; }\n"),
    ("a.c", "struct s {\n int a;\n char b;\n};\n", "struct s {\n char b;\n int a;\n};\n"),
    (
        "A.java",
        "class A {\n int n;\n void f(int k) { n = k; }\n}\n",
        "class A {\n int n;\n void f(int n) { n = n; }\n}\n",
    ),
    (
        "A.java",
        "class A {\n @Override\n void run() {}\n}\n",
        "class A {\n @Override\n void call() {}\n}\n",
    ),
    ("A.cs", 'class A { string s = @"a\n b"; }\n', 'class A { string s = @"a\n  b"; }\n'),
    ("A.kt", "fun f() {\n val x = a + b\n}\n", "fun f() {\n val x = a\n + b\n}\n"),
    ("a.rb", "puts '#{a}'\n", 'puts "#{a}"\n'),
    ("a.rb", "x = <<E\n a\nE\n", "x = <<E\n  a\nE\n"),
    ("a.rb", "f(1) + 2\n", "f (1) + 2\n"),
    ("a.rb", "def f\n super\nend\n", "def f\n super()\nend\n"),
    (
        "a.rb",
        "class A\n def f\n  1\n end\n private\nend\n",
        "class A\n private\n def f\n  1\n end\nend\n",
    ),
    ("a.rb", "x\n", "# frozen_string_literal: true\nx\n"),
    ("a.php", "<?php echo '$a';\n", '<?php echo "$a";\n'),
    ("a.php", "<?php\n$x = <<<E\n a\nE;\n", "<?php\n$x = <<<E\n  a\nE;\n"),
    ("a.json", '{"a": "1"}\n', '{"a": 1}\n'),
    ("a.yml", "a:\n  b: 1\n  c: 2\n", "a:\n  b: 1\nc: 2\n"),
    ("a.yml", "a: 'no'\n", "a: no\n"),
    ("a.yml", "a: '3.10'\n", "a: 3.10\n"),
    ("a.yml", "a: |\n  x\n  y\n", "a: |\n  x\n    y\n"),
    ("a.toml", "a = 'x\\n'\n", 'a = "x\\n"\n'),
    ("a.md", "One  \ntwo\n", "One\ntwo\n"),
    ("a.md", "```\na\n  b\n```\n", "```\na\nb\n```\n"),
    ("a.md", "- a\n  - b\n", "- a\n- b\n"),
    ("Makefile", "a:\n\tb\n", "a:\n    b\n"),
    ("a.sh", "a\r\nb\r\n", "a\nb\n"),
]


def asked(files):
    return proposed(change_of(files), is_split=True)


def kinds(files):
    return [group.kind for group in asked(files).groups]


@pytest.mark.parametrize(
    ("kind", "path", "old", "new"),
    [
        *(("format", *case) for case in LAYOUT),
        *(("rename", path, t.replace("@", "acc"), t.replace("@", "sum")) for path, t in RENAMES),
        *OTHER_STEPS,
    ],
)
def test_a_mechanical_edit_is_a_step(kind, path, old, new):
    assert set(kinds({path: (old, new)})) == {kind}


@pytest.mark.parametrize(("path", "head", "body", "foot"), DEFINITIONS)
def test_a_definition_moves_unchanged_and_its_edit_follows(path, head, body, foot):
    def text(*members):
        return head + "".join(body.format(*member) for member in members) + foot

    others = ("beta", 2), ("gamma", 3)
    plan = asked({path: (text(("alpha", 1), *others), text(*others, ("alpha", 9)))})
    assert [group.kind for group in plan.groups] == ["move", None]
    assert commits_of(plan)[0][path].split() == text(*others, ("alpha", 1)).split()


@pytest.mark.parametrize(("path", "old", "new"), LOOK_ALIKES)
def test_a_look_alike_is_no_step(path, old, new):
    last = asked({path: (old, new)}).groups[-1]
    assert last.kind is None
    assert not last.subject.startswith(("Reformat", "Rename", "Move"))


def test_a_rename_and_a_fix_on_one_line_come_apart():
    text = "def mean(xs):\n    {0} = sum(xs)\n    return {0} / {1}\n"
    old, new = text.format("acc", "len(xs)"), text.format("total", "max(len(xs), 1)")
    plan = proposed(change_of({"a.py": (old, new)}))
    assert plan.groups[0].message == "Rename acc to total"
    assert commits_of(plan) == [{"a.py": text.format("total", "len(xs)")}, {"a.py": new}]


def test_a_changed_statement_is_reformatted_with_its_old_meaning():
    old = "def f(a):\n  x = g(a,'k',1)\n  gone()\n  if x:\n    h('y')\n  return x\n"
    call = 'g(\n        a,\n        "k",\n        2,\n    )'
    new = f'def f(a):\n    x = {call}\n    if x:\n        h("y")\n    return x\n'
    [first, _] = commits_of(proposed(change_of({"a.py": (old, new)})))
    assert first["a.py"] == new.replace("2,\n    )\n", "1,\n    )\n    gone()\n")


def test_code_that_is_nested_anew_or_realigned_is_not_a_reformat():
    body = "".join(f"\tstep{n}()\n" for n in range(6))
    narrow, wide = ("".join(f"\tf{n}{gap}int\n" for n in range(6)) for gap in (" ", "     "))
    old = f"package p\nfunc f() {{\n{body}}}\ntype T struct {{\n{narrow}}}\n"
    nested = "\tif ok {\n" + body.replace("\t", "\t\t") + "\t}\n"
    new = old.replace(body, nested).replace(narrow, wide + "\tlonger int\n")
    assert set(kinds({"a.go": (old, new)})) == {None}


def test_a_block_that_shifts_with_its_new_wrapper_is_not_a_reformat():
    def function(opening, indent, closing):
        body = "".join(f"{indent}  step{n}(value);\n" for n in range(8))
        block = f"{indent}next: (value) => {{\n{body}{indent}}},\n"
        return f"function f() {{\n  {opening}\n{block}  {closing}\n}}\n"

    old = function("this.listen(\n    {", " " * 6, "  },\n    signal\n  );")
    new = function("subscribe(this, {", " " * 4, "});")
    assert set(kinds({"a.js": (old, new)})) == {None}
    assert "format" in kinds({"a.js": (old, new.replace("  ", "\t"))})


def moved_to_a_new_file(imports):
    helper = "def slug(text):\n    text = text.lower()\n    return re.sub(' ', '-', text)\n"
    page = "def page(title):\n    return slug(title) + '.htm'\n"
    new = f"from text import slug\n\n\n{page}".replace(".htm", ".html")
    return {
        "page.py": (f"import re\n\n\n{helper}\n\n{page}", new),
        "text.py": (None, f"{imports}\n\n\n{helper}"),
    }


def test_a_move_to_another_file_brings_its_imports():
    files = moved_to_a_new_file("import re")
    plan = proposed(change_of(files))
    assert plan.groups[0].message == "Move slug to text.py"
    assert commits_of(plan)[0] == {
        path: new.replace(".html", ".htm") for path, (_, new) in files.items()
    }


def test_a_move_that_changes_what_a_name_means_is_no_step():
    assert "move" not in kinds(moved_to_a_new_file("import regex as re"))


def test_a_comment_stays_with_the_code_that_it_describes():
    text = "# Tries {} times.\ndef f():\n    go()\n    again({})\n\n\n# {}\ndef g():\n    pass\n"
    plan = asked({"a.py": (text.format("three", 3, "Old."), text.format("a few", 5, "Says why."))})
    assert commits_of(plan)[0]["a.py"] == text.format("three", 3, "Says why.")


def test_a_file_does_not_move_before_the_line_that_declares_it(repo):
    repo.commit({"a/mod.rs": "mod hint;\n", "b/mod.rs": "mod x;\n", "a/hint.rs": "fn f() {}\n"})
    repo.git("mv", "a/hint.rs", "b/hint.rs")
    repo.stage({"a/mod.rs": "mod y;\n", "b/mod.rs": "mod x;\npub mod hint;\n"})
    assert [group for group in repo.proposal("--split")["groups"] if "kind" in group] == []
