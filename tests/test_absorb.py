"""Sending changes to a branch's earlier commits, and tidying a range."""

import random

import pytest

TAX = "def tax_rate(region):\n    table = load_rates()\n    return table[region]\n"
SHIP = "def shipping_cost(weight):\n    base = 4\n    return base + weight\n"


@pytest.fixture
def topic(repo):
    repo.commit({"README.md": "A shop.\n"})
    repo.git("switch", "--quiet", "--create", "topic")
    repo.commit({"tax.py": TAX}, "Add tax rates")
    repo.commit({"ship.py": SHIP}, "Add shipping")
    return repo


def mend(repo):
    repo.stage(
        {
            "tax.py": TAX.replace("table[region]", "table.get(region, 0)"),
            "tests/test_ship.py": "def test_cost():\n    assert shipping_cost(1) == 5\n",
        }
    )


def autosquash(repo):
    repo.git("rebase", "--quiet", "--interactive", "--autosquash", "--autostash", "main")


def files_of(repo, revision):
    return repo.git("show", "--format=", "--name-only", revision).split()


@pytest.mark.parametrize("options", [[], ["--rebase"]])
def test_edits_and_new_tests_reach_their_commits(topic, options):
    mend(topic)
    before, tree = topic.state(), topic.git("write-tree")
    assert "it wrote these lines" in topic.ok("absorb", "--dry-run")
    topic.ok("absorb", "--yes", "--verify", "test -f tax.py", *options)
    topic.ok("undo")
    assert topic.state() == before
    topic.ok("absorb", "--yes", *options)
    assert topic.work() == before[1]
    if not options:
        autosquash(topic)
    assert topic.log() == ["Start", "Add tax rates", "Add shipping"]
    assert topic.git("rev-parse", "HEAD^{tree}") == tree
    assert files_of(topic, "HEAD") == ["ship.py", "tests/test_ship.py"]


def test_what_belongs_to_none_stays_and_is_said(topic):
    topic.write({"tax.py": TAX.replace("load_", "read_"), "README.md": "A corner shop.\n"})
    assert "Left README.md" in topic.ok("absorb", "-a", "--yes")
    assert (topic.log()[-1], topic.git("status", "--short")) == (
        "fixup! Add tax rates",
        " M README.md",
    )


def test_two_commits_with_one_subject_are_told_apart(topic):
    topic.commit({"zones.py": "ZONES = 3\n"}, "Add tax rates")
    topic.stage({"zones.py": "ZONES = 4\n"})
    topic.ok("absorb", "--yes")
    autosquash(topic)
    assert (len(topic.log()), topic.blob("HEAD", "zones.py")) == (4, b"ZONES = 4\n")
    assert files_of(topic, "HEAD~2") == ["tax.py"]


@pytest.mark.parametrize("seed", range(20))
def test_fix_ups_always_fold_without_a_conflict(repo, seed):
    draw, lines = random.Random(seed), [f"line {n}\n" for n in range(12)]

    def edited(tag):
        for _ in range(draw.randint(1, 3)):
            at = draw.randrange(len(lines))
            lines[at : at + draw.randrange(2)] = [draw.choice([f"{tag} {draw.random()}\n", "\n"])]
        return {"a.txt": "".join(lines)}

    repo.commit(edited("start"))
    repo.git("switch", "--quiet", "--create", "topic")
    for number in range(4):
        repo.commit(edited(f"step{number}") | {f"{number}.txt": "x\n"}, f"Step {number}")
    repo.stage(edited("mend") | edited("mend"))
    repo.ok("absorb", "--yes")
    repo.git("reset", "--quiet", "--hard")
    tree = repo.git("rev-parse", "HEAD^{tree}")
    autosquash(repo)
    assert (repo.git("rev-parse", "HEAD^{tree}"), len(repo.log())) == (tree, 5)


def test_a_plan_that_would_conflict_is_refused(topic):
    first = topic.git("rev-parse", "HEAD~")
    topic.stage({"ship.py": SHIP.replace("4", "5")})
    plan = topic.proposal("absorb")
    plan["groups"][0]["fixup"] = first
    assert "would conflict in ship.py" in topic.refused("--yes", "--plan", topic.save(plan))


def test_a_merge_a_missing_base_and_a_push_are_named(topic):
    mend(topic)
    topic.git("update-ref", "refs/remotes/origin/topic", "HEAD")
    assert "--force" in topic.refused("absorb", "--yes")
    assert len(topic.proposal("absorb", "--force")["groups"]) == 2
    topic.git("branch", "--move", "main", "other")
    assert "--base" in topic.refused("absorb", "--yes")
    merge = topic.git("commit-tree", "-p", "HEAD", "-p", "HEAD~", "-m", "Merge", "HEAD^{tree}")
    topic.git("update-ref", "HEAD", merge)
    assert "has the merge" in topic.refused("absorb", "--yes", "--base", "other")


def test_a_tidy_branch_is_left_alone(topic):
    topic.commit({"tax.py": TAX.replace("table", "rates")}, "Rename table to rates")
    topic.commit(
        {"tax.py": TAX.replace("table", "rates").replace("[region]", "[0]")}, "Fix the key"
    )
    before = topic.state()
    assert "nothing to improve" in topic.ok("--commit", "main..HEAD", "--yes")
    assert topic.state() == before


@pytest.mark.parametrize("subject", ["wip", "fixup! Add shipping", "Address review comments"])
@pytest.mark.parametrize("is_planned", [False, True])
def test_a_throwaway_commit_joins_what_it_mends(topic, subject, is_planned):
    kept = topic.git("rev-parse", "HEAD~")
    topic.commit(
        {"notes.txt": "one\n", "logo.png": b"\0a"}, "Take notes", "--author=B <b@b.invalid>"
    )
    topic.commit({"ship.py": SHIP.replace("4", "5")}, subject)
    topic.commit({"notes.txt": None, "logo.png": b"\0b"}, "Drop the notes")
    options = ["--commit", "main..HEAD"]
    topic.ok(
        "--yes", *(["--plan", topic.save(topic.proposal(*options))] if is_planned else options)
    )
    assert topic.log("%s by %an")[2:] == [
        "Add shipping by Tester",
        "Take notes by B",
        "Drop the notes by Tester",
    ]
    assert (topic.git("rev-parse", "HEAD~3"), b"5" in topic.blob("HEAD~2", "ship.py")) == (
        kept,
        True,
    )
    assert (topic.blob("HEAD~", "notes.txt"), topic.blob("HEAD~", "logo.png")) == (b"one\n", b"\0a")


def test_a_throwaway_message_is_never_a_subject(topic):
    topic.commit({"README.md": "A shop.\n\n# Returns\n\nWithin a week.\n"}, "wip\n\nAsk legal.")
    topic.ok("--commit", "main..HEAD", "--yes")
    assert topic.log("%B")[-1] == "Document Returns\n\nAsk legal.\n"


def test_a_branch_for_each_commit(shop):
    assert "does not depend on" in shop.ok("--branches", "part", "--dry-run")
    needs = [group["depends_on"] for group in shop.proposal("--branches", "part")["groups"]]
    assert sorted(needs) == [[], [], [], [1]]
    shop.git("branch", "part-2")
    assert "exists already" in shop.refused("--branches", "part", "--yes")
    shop.ok("--branches", "stack/", "--yes")
    assert shop.git("rev-parse", *(f"stack/{n}" for n in range(1, 5))).split() == shop.log("%H")[1:]
    shop.ok("undo")
    assert shop.git("branch", "--format=%(refname:short)").split() == ["main", "part-2"]
