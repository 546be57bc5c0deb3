"""What each commit of a split holds, for every kind of file."""

import os
import random

import pytest
from sandbox import change


@pytest.mark.parametrize(
    "settings",
    [{}, {"core.autocrlf": "true"}, {"core.autocrlf": "input"}, {"attributes": "* text=auto"}],
)
def test_line_ends_are_the_blobs_own(repo, settings):
    repo.commit({"f": b"one\r\ntwo\nthree\r\n"})
    repo.stage({"f": b"ONE\r\ntwo\nTHREE\r\n"})
    for key, value in settings.items():
        if key == "attributes":
            repo.write({".git/info/attributes": value})
        else:
            repo.git("config", key, value)
    repo.split([change("f", [3], [3])], [change("f", [1], [1])])
    assert repo.blob("HEAD^", "f") == b"one\r\ntwo\nTHREE\r\n"


@pytest.mark.parametrize(
    ("order", "between"), [(1, b"first\nlast, edited\n"), (-1, b"first\nlast\nappended")]
)
def test_a_last_line_without_an_ending_is_never_joined(repo, order, between):
    repo.commit({"f": "first\nlast"})
    repo.stage({"f": "first\nlast, edited\nappended"})
    repo.split(*[[change("f", [2], [2])], [change("f", [], [3])]][::order])
    assert repo.blob("HEAD^", "f") == between


@pytest.mark.parametrize(("order", "between"), [(1, b"x = 10\ny = 2\n"), (-1, b"x = 1\ny = 20\n")])
def test_neighbours_keep_their_order(repo, order, between):
    repo.commit({"f": "x = 1\ny = 2\n"})
    repo.stage({"f": "x = 10\ny = 20\n"})
    repo.split(*[[change("f", [1], [1])], [change("f", [2], [2])]][::order])
    assert repo.blob("HEAD^", "f") == between


def test_lines_pair_by_similarity_before_position(repo):
    repo.commit({"f": "timeout = 30\nretries = 3\n"})
    repo.stage({"f": "import logging\ntimeout = 30  # seconds\nretries = 5\n"})
    repo.split([change("f", [2], [3])], [change("f", [], [1])], [change("f", [1], [2])])
    assert repo.blob("HEAD^", "f") == b"import logging\ntimeout = 30\nretries = 5\n"


def test_modes_go_with_the_first_group(repo):
    repo.commit({"old.sh": "a\nb\nc\n"})
    repo.write({"old.sh": "A\nb\nC\n", "new.sh": "1\n2\n"})
    for name in ("old.sh", "new.sh"):
        (repo.root / name).chmod(0o755)
    repo.stage({})
    repo.split(
        [change("old.sh", [3], [3]), change("new.sh", [], [2])],
        [change("old.sh", [1], [1]), change("new.sh", [], [1])],
    )
    assert repo.tree("HEAD^") == {"old.sh": "100755", "new.sh": "100755"}
    assert repo.blob("HEAD^", "new.sh") == b"2\n"


def test_a_deletion_goes_with_the_last_group(repo):
    repo.commit({"f": "1\n2\n", "g": "g\n"})
    repo.stage({"f": None})
    repo.split([change("f", [1])], [change("f", [2])])
    assert (repo.blob("HEAD^", "f"), repo.blob("HEAD", "f")) == (b"2\n", None)


def test_a_file_that_becomes_a_symlink_is_whole(repo):
    repo.commit({"f": "text\n", "g": "g\n"})
    repo.write({"f": None})
    (repo.root / "f").symlink_to("g")
    repo.stage({"g": "G\n"})
    repo.split([change("f")], ["g"])
    assert (repo.tree("HEAD^")["f"], repo.blob("HEAD^", "g")) == ("120000", b"g\n")


def test_a_file_that_becomes_a_folder_stays_in_one_group(repo):
    repo.commit({"a": "one thing\n", "z": "z\n"})
    repo.stage({"a": None, "a/b": "quite another\n", "z": "Z\n"})
    for group in repo.proposal("--groups", 3)["groups"]:
        assert {item["path"] for item in group["changes"]} in ({"a", "a/b"}, {"z"})
    assert "cannot exist together" in repo.refused("--plan", repo.plan(["a/b"], ["a", "z"]), "-y")
    repo.split(["a", "a/b"], ["z"])
    assert set(repo.tree("HEAD^")) == {"a/b", "z"}


def test_empty_files_are_kept(repo):
    repo.commit({"full": "1\n2\n"})
    repo.stage({"full": "", "empty": ""})
    repo.split([change("full", [1, 2])], [change("empty")])
    assert (repo.blob("HEAD^", "full"), repo.blob("HEAD^", "empty")) == (b"", None)
    assert repo.blob("HEAD", "empty") == b""


def test_both_paths_of_a_rename_change_in_one_commit(repo):
    lines = [f"line {number}\n" for number in range(20)]
    repo.commit({"edited": "".join(lines), "pure": "as it was\n", "case": "upper and lower\n"})
    repo.git("mv", "pure", "moved")
    repo.git("mv", "case", "CASE")
    repo.stage({"edited": None, "renamed": "".join(["top\n", *lines, "bottom\n"])})
    repo.split([change("renamed", [], [22])], ["moved"], [change("renamed", [], [1])], ["CASE"])
    assert set(repo.tree("HEAD~3")) == {"renamed", "pure", "case"}
    assert repo.blob("HEAD~3", "renamed") == "".join([*lines, "bottom\n"]).encode()
    assert set(repo.tree("HEAD~2")) == {"renamed", "moved", "case"}


def test_files_without_lines_are_indivisible(repo):
    start = repo.commit({"z": "z\n"})
    (repo.root / "link").symlink_to("z")
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
    repo.stage({"binary": b"\0\1\n\2\n", "pointer": pointer, "large": "a line\n" * 400_000})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{start},module")
    paths = ["binary", "large", "link", "module", "pointer"]
    changes = [item for group in repo.proposal()["groups"] for item in group["changes"]]
    assert sorted(changes, key=str) == [{"old_path": None, **change(path)} for path in paths]
    repo.split(*([change(path)] for path in paths))
    assert set(repo.tree("HEAD^")) == {"z", *paths[:-1]}


@pytest.mark.parametrize(
    "line",
    [
        "café €".encode("cp1252"),
        "日本語".encode("shift_jis"),
        b"\xef\xbb\xbfmarked",
        b"form\x0cfeed and bare\rreturn",
        "line\u2028separator".encode(),
    ],
)
def test_encodings_change_neither_bytes_nor_numbers(repo, line):
    repo.commit({"f.py": line + b"\nkept\nend\n"})
    repo.stage({"f.py": line + b"!\nkept\nend " + line + b"\n"})
    assert "f.py" in repo.ok("--dry-run")
    repo.split([change("f.py", [3], [3])], [change("f.py", [1], [1])])
    assert repo.blob("HEAD^", "f.py") == line + b"\nkept\nend " + line + b"\n"


def test_utf16_moves_whole(pair):
    pair.stage({"wide.cs": "class A {}\n".encode("utf-16")})
    pair.split([change("wide.cs")], ["a.txt", "b.txt"])
    assert pair.blob("HEAD^", "wide.cs") == "class A {}\n".encode("utf-16")


def test_odd_paths_are_listed_and_committed(repo):
    paths = ["a b", "q\"uo'te", "t\tab", "new\nline", "-dash", "*[x]?", ":(top)", "é"]
    paths.append(os.fsdecode(b"latin\xe9"))
    repo.commit({path: f"old {number}\n" for number, path in enumerate(paths)})
    repo.stage({path: f"new {number}\n" for number, path in enumerate(paths)})
    repo.split(*([change(path, [1], [1])] for path in paths))
    assert [repo.blob("HEAD~8", path)[:3] for path in paths] == [b"new"] + [b"old"] * 8


def test_files_with_the_same_contents_are_told_apart(repo):
    repo.commit({"a": "1\n2\n3\n", "b": "1\n2\n3\n"})
    repo.stage({"a": "one\n2\nthree\n", "b": "one\n2\nthree\n"})
    repo.split([change("a", [1], [1]), "b"], [change("a", [3], [3])])
    assert (repo.blob("HEAD^", "a"), repo.blob("HEAD^", "b")) == (
        b"one\n2\n3\n",
        b"one\n2\nthree\n",
    )


def script(draw, name):
    """A file's history as slots of (old line, new line); a line is unlike all but its partner."""
    slots, last = [], "keep"
    for number in range(draw.randint(1, 12)):
        word = f"{name}{number:02}" + "".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=16))
        old, new = word + draw.choice(["\n", "\r\n"]), word + " edited\n"
        # A removal beside an addition has no one right order.
        barred = {"remove": "add", "add": "remove"}.get(last)
        last = draw.choice([kind for kind in ("keep", "edit", "remove", "add") if kind != barred])
        sides = {"keep": (old, old), "edit": (old, new), "remove": (old, ""), "add": ("", new)}
        slots.append(sides[last])
    return [*slots, (f"the end of {name}\n",) * 2, ("", "appended\n")]


@pytest.mark.parametrize("seed", range(25))
def test_every_tree_matches_a_naive_oracle(repo, seed):
    draw = random.Random(seed)
    scripts = {name: script(draw, name) for name in "abc"[: draw.randint(1, 3)]}
    repo.commit({name: "".join(old for old, _ in slots) for name, slots in scripts.items()})
    repo.stage({name: "".join(new for _, new in slots) for name, slots in scripts.items()})
    groups, when = [[] for _ in range(4)], {}
    for name, slots in scripts.items():
        numbers = [0, 0]
        for slot in slots:
            for side, line in enumerate(slot):
                numbers[side] += bool(line)
                if line and slot[0] != slot[1]:
                    when[name, line] = draw.randrange(4)
                    key = ("removed", "added")[side]
                    groups[when[name, line]].append({"path": name, key: [numbers[side]]})
    used = [index for index, group in enumerate(groups) if group]
    repo.split(*(groups[index] for index in used))
    for commit, done in zip(repo.log("%H")[1:], used, strict=True):
        for name, slots in scripts.items():
            expected = "".join(
                old
                if old == new
                else old * (when.get((name, old), 0) > done)
                + new * (when.get((name, new), 9) <= done)
                for old, new in slots
            )
            assert repo.blob(commit, name) == expected.encode()


@pytest.mark.parametrize("seed", range(15))
def test_any_assignment_of_any_bytes_takes_each_line_once(repo, seed):
    draw = random.Random(seed)
    pieces = [b"a\n", b"b\n", b"\n", b"a\r\n", b"\xff\n", b"}\n", b"@@ -1 +1 @@\n", b"index 1..2\n"]
    old, new = (draw.choices(pieces, k=draw.randint(2, 15)) for _ in range(2))
    repo.commit({"f": b"".join(old)})
    repo.stage({"f": b"".join(new) + b"end"})
    [whole] = repo.proposal("--groups", 1)["groups"][0]["changes"]
    lines = [(key, number) for key in ("removed", "added") for number in whole[key]]
    first = draw.sample(lines[:-1], draw.randint(1, len(lines) - 1))
    parts = first, [line for line in lines if line not in first]
    repo.split(*([{"path": "f", key: [number]} for key, number in part] for part in parts))
    expected = [line for number, line in enumerate(old, 1) if ("removed", number) not in first]
    expected += [new[number - 1] for key, number in first if key == "added"]
    assert sorted(repo.blob("HEAD^", "f").splitlines(keepends=True)) == sorted(expected)
