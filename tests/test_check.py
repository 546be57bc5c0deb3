"""The pull-request check."""

import json
import re

import pytest
import yaml
from sandbox import PROJECT

HOSTILE = "\x1b[31m ::error::x ##[error] <img src=x> @someone `[link](url)` %0A {0}"


@pytest.fixture
def pull(shop):
    """The branch `topic`: a tangled commit and then a focused one, while main moves on."""
    shop.git("switch", "-c", "topic")
    shop.commit({}, f"Tangled {HOSTILE}")
    stock = shop.root / "shop/stock.py"
    shop.commit({"shop/stock.py": '"""Stock."""\n' + stock.read_text()}, "Focused")
    shop.git("switch", "main")
    shop.commit({"NEWS": "news\n"}, "Elsewhere")
    shop.git("switch", "topic")
    return shop


def verdicts(repo, *arguments):
    commits = json.loads(repo.ok("check", "--format", "json", *arguments))["commits"]
    return [
        (found["subject"].split()[0], found["skipped"] or found["tangled"]) for found in commits
    ]


def event_file(repo, base, head):
    event = {"action": "opened", "pull_request": {"base": {"sha": base}, "head": {"sha": head}}}
    return str(repo.save(event))


EXPECTED = [("Tangled", True), ("Focused", False)]


def test_it_reports_by_default_and_fails_when_asked(pull):
    assert verdicts(pull) == verdicts(pull, "main..topic") == EXPECTED
    assert pull.untangle("check", "--fail").status == 1
    assert pull.untangle("check", "HEAD", "--fail").status == 0
    assert verdicts(pull, "--squash") == [("2", True)]


def test_the_reported_command_makes_the_split(pull):
    command = re.search("To split it: git untangle (.*)", pull.ok("check"))[1]
    pull.ok(*command.split(), "--yes")
    assert pull.untangle("check", "--fail").status == 0


def test_merges_fixups_and_accepted_tangles_are_skipped(pull):
    pull.git("reset", "--hard", "HEAD^")
    pull.git("commit", "--amend", "-m", "Tangled\n\nuntangle: Skip")
    pull.commit({"x": "x\n"}, "fixup! Tangled")
    pull.commit({"x": None}, "shop: revert the fixup")
    pull.git("merge", "main")
    assert verdicts(pull) == [
        ("Tangled", "accepted"),
        ("fixup!", "fixup"),
        ("shop:", "revert"),
        ("Merge", "merge"),
    ]


@pytest.mark.parametrize("service", ["github", "gitlab", "pre-commit"])
def test_the_range_is_found_in_a_bare_clone(pull, monkeypatch, service):
    base, head = pull.git("rev-parse", "main", "topic").split()
    bare = pull.clone("bare", "--bare")
    bare.git("update-ref", "--no-deref", "HEAD", base)
    variables = {
        "github": {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_PATH": event_file(bare, base, head)},
        "gitlab": {
            "GITLAB_CI": "true",
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": base,
            "CI_COMMIT_SHA": head,
        },
        "pre-commit": {"PRE_COMMIT_FROM_REF": base, "PRE_COMMIT_TO_REF": head},
    }
    for name, value in variables[service].items():
        monkeypatch.setenv(name, value)
    assert verdicts(bare) == EXPECTED


@pytest.mark.parametrize("options", [[], ["--no-single-branch"]])
def test_missing_history_is_an_error_that_names_the_fix(pull, options):
    shallow = pull.clone("shallow", "--depth=1", *options)
    assert "fetch-depth: 0" in shallow.refused("check", "origin/main..HEAD")
    assert "fetch-depth: 0" in shallow.refused("check", "HEAD")


def test_a_long_range_keeps_its_order_and_imports_no_file_of_the_checkout(repo):
    start = repo.commit({"multiprocessing.py": "open('ran', 'w')\n"})
    for number in range(14):
        repo.commit({"a": f"{number}\n", "b": f"{number}\n"}, str(number))
    report = json.loads(repo.git("untangle", "check", f"{start}..", "--format", "json"))
    assert [commit["subject"] for commit in report["commits"]] == list(map(str, range(14)))
    assert not (repo.root / "ran").exists()


def test_annotations_are_on_the_lines_of_the_last_commit(pull):
    lines = pull.ok("check", "--format", "github").split("\n")
    spots = [re.match(r"::warning file=(.*?),line=(\d+),", line) for line in lines[:4]]
    shown = {(pull.root / m[1]).read_text().split("\n")[int(m[2]) - 1].strip() for m in spots}
    assert {"from shop.stock import load_all", "def total(self, discount=0):"} < shown
    assert not any(line.lstrip().startswith("::") for line in lines[4:])


@pytest.mark.parametrize("format", ["text", "json", "markdown", "github", "sarif"])
def test_hostile_text_stays_text(shop, format):
    shop.commit({f"a\n{HOSTILE},b": "unrelated\n"}, HOSTILE)
    report = shop.ok("check", "HEAD", "--format", format)
    assert "someone" in report or format in ("sarif", "github")
    assert not re.search(r"\x1b|##\[|^\s*::error", report, re.MULTILINE)
    if format == "markdown":
        assert not re.search(r"<img|@someone|\]\(", re.sub(r"(`+).+?(?<!`)\1(?!`)", "", report))


def test_sarif_locates_each_concern(pull):
    log = json.loads(pull.ok("check", "--format", "sarif"))
    [run] = log["runs"]
    [rule] = run["tool"]["driver"]["rules"]
    assert (log["version"], [r["ruleId"] for r in run["results"]]) == ("2.1.0", [rule["id"]] * 4)
    for result in run["results"]:
        place = result["locations"][0]["physicalLocation"]
        assert (pull.root / place["artifactLocation"]["uri"]).is_file()
        assert 1 <= place["region"]["startLine"] <= place["region"]["endLine"]


def test_findings_keep_their_fingerprints_when_the_commit_is_amended(pull):
    def fingerprints():
        findings = json.loads(pull.ok("check", "HEAD", "--format", "gitlab"))
        [run] = json.loads(pull.ok("check", "HEAD", "--format", "sarif"))["runs"]
        for finding in findings:
            assert (pull.root / finding["location"]["path"]).is_file()
            assert (finding["severity"], finding["location"]["lines"]["begin"] > 0) == (
                "minor",
                True,
            )
        hashes = [own["partialFingerprints"]["primaryLocationLineHash"] for own in run["results"]]
        return [finding["fingerprint"] for finding in findings], hashes

    pull.git(
        "checkout",
        "--quiet",
        json.loads(pull.ok("check", "--format", "json"))["commits"][0]["commit"],
    )
    gitlab, github = fingerprints()
    assert len({*gitlab}) == len({*github}) > 1
    pull.git("commit", "--amend", "--no-edit", "--no-verify", "--date=2001-01-01")
    assert fingerprints() == (gitlab, github)


def test_the_action_on_a_pull_request_checkout(pull, tmp_path):
    base, head = pull.git("rev-parse", "main", "topic").split()
    checkout = pull.clone("checkout")
    checkout.git("checkout", "--detach", base)
    checkout.git("merge", head)
    step = yaml.safe_load((PROJECT / "action.yml").read_text())["runs"]["steps"][-1]
    variables = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_EVENT_PATH": event_file(checkout, base, head),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
        "PROGRAM": "git-untangle",
        "LD_LIBRARY_PATH": "",
        "RANGE": "",
        "SQUASH": "false",
    }
    assert {*step["env"]} == {*variables, "FAIL"} - {n for n in variables if n.startswith("GITHUB")}
    for fail, status, level in (("false", 0, "::warning"), ("true", 1, "::error")):
        result = checkout.process(
            "bash", "-eo", "pipefail", "-c", step["run"], FAIL=fail, **variables
        )
        assert (result.status, result.out.split()[0]) == (status, level)
    assert "git untangle --commit" in (tmp_path / "summary.md").read_text()


@pytest.mark.parametrize("event", ["push", "pull_request", "gitlab", "pre-push"])
def test_commits_that_main_has_are_not_blamed_on_a_branch_that_merged_it(shop, monkeypatch, event):
    old = shop.head
    shop.commit({}, "Tangled")
    shop.git("switch", "-c", "topic", old)
    before = shop.commit({"z": "z\n"}, "Own")
    shop.git("merge", "main")
    shop.git("update-ref", "refs/remotes/origin/main", "main")
    pushed = {"before": before, "after": shop.head, "ref": "refs/heads/topic"}
    pull = {"base": {"sha": old, "ref": "main"}, "head": {"sha": shop.head}}
    details = pushed if event == "push" else {"pull_request": pull}
    file = shop.save({**details, "repository": {"default_branch": "main"}})
    variables = {
        "gitlab": {"GITLAB_CI": 1, "CI_COMMIT_BEFORE_SHA": before, "CI_DEFAULT_BRANCH": "main"},
        "pre-push": {"PRE_COMMIT_FROM_REF": before, "PRE_COMMIT_REMOTE_NAME": "origin"},
    }.get(event, {"GITHUB_ACTIONS": 1, "GITHUB_EVENT_PATH": file})
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    assert verdicts(shop) == [("Own", False)] * (event == "pull_request") + [("Merge", "merge")]
    assert shop.untangle("check", "--squash", "--fail").status == 0
    if event != "pre-push":
        shop.git("update-ref", "-d", "refs/remotes/origin/main")
        assert "lacks the main branch" in shop.refused("check")


def test_a_push_to_the_main_branch_is_judged(shop, monkeypatch):
    before = shop.head
    shop.git("update-ref", "refs/remotes/origin/main", shop.commit({}, "Tangled"))
    push = {"before": before, "after": shop.head, "ref": "refs/heads/main"}
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv(
        "GITHUB_EVENT_PATH", str(shop.save({**push, "repository": {"default_branch": "main"}}))
    )
    assert verdicts(shop) == [("Tangled", True)]


@pytest.mark.parametrize("branch", ["topic", "main"])
@pytest.mark.parametrize("option", ["--depth=1", "--single-branch"])
def test_a_single_branch_clone_does_not_pass_unchecked(pull, branch, option):
    assert "give a range" in pull.clone("ci", option, "--branch", branch).refused("check")


@pytest.mark.parametrize("variables", [{}, {"PRE_COMMIT_LOCAL_BRANCH": "refs/heads/line"}])
def test_a_first_push_is_judged_and_needs_no_force(shop, variables):
    shop.git("branch", "-m", "line")
    shop.commit({}, "Tangled")
    report = shop.git("untangle", "check", **variables)
    assert ("1 tangled" in report, "--force" in report) == (True, False)
    shop.git("update-ref", "refs/remotes/origin/line", "HEAD")
    assert "--force" in shop.ok("check", "HEAD")


def test_a_range_is_read_as_for_a_split(pull):
    assert verdicts(pull, ":/Tangled..HEAD") == [("Focused", False)]
