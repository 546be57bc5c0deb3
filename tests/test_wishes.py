"""--split, -m, the things that people want apart, and the user's own drafter."""

import pytest
from changes import change_of, commits_of, proposed

from utango_hook.rewrite import drafter

CLIENT = "import requests\n\n\ndef fetch(url):\n    limit = 3\n    return get(url, limit)\n"
FIXED = CLIENT.replace("3", "5")
PACKAGES = '{{\n  "dependencies": {{\n    "left-pad": "^{}"\n  }}\n}}\n'


def subjects(files, **wish):
    return [group.subject for group in proposed(change_of(files), **wish).groups]


def test_asking_splits_what_looks_like_one_concern(shop):
    shop.git("reset")
    shop.git("add", "shop/cart.py", "tests")
    assert "add --split" in shop.ok("--dry-run")
    assert "Split as asked" in shop.ok("--dry-run", "--split")
    assert (len(shop.proposal()["groups"]), len(shop.proposal("--split")["groups"]) > 1) == (
        1,
        True,
    )


@pytest.mark.parametrize("options", [[], ["--commit", "HEAD"]])
def test_each_message_gets_the_lines_that_it_describes(shop, options):
    if options:
        shop.commit({}, "wip")
    wanted = {
        "Correct the spelling of dependencies": "README.md",
        "Treat negative stock as sold out": "shop/stock.py",
        "Offer a discount": "shop/cart.py\ntests/test_cart.py",
        "Rename fetch_all": "shop/report.py\nshop/stock.py",
    }
    shop.ok("--yes", *options, *(f"-m{message}" for message in wanted))
    made = dict(zip(shop.log()[1:], shop.log("%H")[1:], strict=True))
    assert {
        m: shop.git("show", "--format=", "--name-only", oid) for m, oid in made.items()
    } == wanted


def test_messages_part_two_neighbouring_statements():
    new = FIXED.replace("get(url, limit)", "get(url, limit, verify=True)")
    plan = proposed(
        change_of({"a.py": (CLIENT, new)}), messages=["Verify certificates", "Raise the limit"]
    )
    assert commits_of(plan)[0]["a.py"] == new.replace("5", "3")


def test_too_many_messages_are_refused(pair):
    assert "fewer messages" in pair.refused("--yes", "-ma", "-mb", "-mc")


def test_a_bump_has_its_own_commit_unless_the_code_needs_it():
    bump = {
        "package-lock.json": tuple(
            f'"node_modules/left-pad": {{\n"version": "{v}"\n' for v in ("1.0", "1.3")
        ),
        "package.json": (PACKAGES.format("1.0.0"), PACKAGES.format("1.3.0")),
    }
    code = "import pad from 'left-pad'\nconst width = {}\npad(x, {})\n"
    apart = proposed(change_of({"a.js": (code.format(1, 1), code.format(2, 1)), **bump}))
    assert (apart.groups[0].message, apart.groups[0].paths(apart.change)) == (
        "Bump left-pad to 1.3.0",
        list(bump),
    )
    assert proposed(change_of({"b.js": ("f(1)\n", "f(2)\n"), **bump})).tangled
    assert len(subjects({"a.js": (code.format(1, 1), code.format(1, 2)), **bump})) == 1


@pytest.mark.parametrize(
    ("path", "old", "debugging"),
    [
        ("a.py", CLIENT, "    print(url)\n"),
        ("a.py", CLIENT, "    import pdb\n    pdb.set_trace()\n"),
        ("a.js", "function f() {\n    limit = 3\n    return 1\n}\n", "    console.log(\n a)\n"),
        ("a.rs", "fn f() {\n    let limit = 3;\n    return 1;\n}\n", "    dbg!(limit);\n"),
    ],
)
def test_debug_output_is_a_group_of_its_own(path, old, debugging):
    fixed = old.replace("3", "5")
    plan = proposed(change_of({path: (old, fixed.replace("    return", debugging + "    return"))}))
    assert plan.groups[-1].reasons == ("left-over debug output",)
    assert commits_of(plan)[0][path] == fixed


def test_a_program_that_prints_anyway_has_no_debug_group():
    old = CLIENT + "    print('done')\n"
    assert "debug" not in " ".join(
        subjects({"a.py": (old, old.replace("3\n", "5\n    print(url)\n"))})
    )


def test_only_a_files_first_commit_could_add_it():
    files = {"notes.txt": (None, "- one thing\n- another\n")}
    assert subjects(files, groups=2).count("Add notes.txt") < 2


def test_the_drafter_gets_each_commits_diff(pair):
    pair.git("config", "untangle.drafter", "sed -n 's/^+++ b.\\(.*\\)/Touch \\1/p'")
    pair.ok("--yes", "--split")
    assert sorted(pair.log()[1:]) == ["Touch a.txt", "Touch b.txt"]


@pytest.mark.parametrize("command", ["exit 3", "true", "sleep 100 | cat", "yes"])
def test_a_drafter_that_fails_or_stalls_costs_one_line(pair, monkeypatch, command):
    monkeypatch.setattr(drafter, "_PATIENCE_SECONDS", 0.3)
    usual = pair.ok("--json", "--split")
    pair.git("config", "untangle.drafter", command)
    result = pair.untangle("--json", "--split")
    assert (result.out, result.err.count("\n")) == (usual, 1)


def test_neither_a_committed_file_nor_the_hook_runs_a_drafter(shop):
    shop.git("config", "untangle.drafter", "touch .git/ran")
    assert "seems to mix" in shop.untangle("hook").err
    shop.git("config", "--unset", "untangle.drafter")
    shop.write({".untangle.toml": 'drafter = "touch .git/ran"'})
    assert "not a setting" in shop.refused("--yes")
    assert not (shop.root / ".git/ran").exists()


def test_asking_divides_a_change_that_only_edits_comments():
    notes = "".join(f"# Note {n} is about {{0}}.\n" for n in range(10)) + "x = 1\n"
    topics = {"cart.py": ("prices", "taxes"), "mail.py": ("senders", "replies")}
    files = {path: tuple(map(notes.format, own)) for path, own in topics.items()}
    assert (len(subjects(files)), len(subjects(files, is_split=True))) == (1, 2)


@pytest.mark.parametrize(("lock", "count"), [("yarn.lock", 2), ("go.sum", 1)])
def test_a_lock_file_that_no_manifest_changed_can_be_split_off(lock, count):
    files = {lock: ("left 1.0\n", "left 1.1\n"), "client.py": (CLIENT, FIXED)}
    assert len(subjects(files, is_split=True)) == count


def test_a_bump_that_was_also_indented_anew_is_not_lifted_alone():
    old = "steps:\n- uses: actions/checkout@v4.1\n- run: make\n"
    new = "steps:\n  - uses: actions/checkout@v5.1\n  - name: Test\n    shell: sh\n"
    files = {".github/workflows/a.yml": (old, new)}
    assert not any("Bump" in subject for subject in subjects(files))
