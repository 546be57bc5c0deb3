"""Commits come out as those of `git commit` do."""

import json
import os

import pytest
from changes import change_of

from utango_hook.git.trailers import joined
from utango_hook.plan.groups import Group, Plan
from utango_hook.plan.message_sheet import Editor, from_sheet, to_sheet

PARTS = ["a.txt"], ["b.txt"]
MESSAGE = "Réparer  \n\n\n# hash\n; semicolon\n\nFixes: #1\n"


def plan_with(repo, message, *parts):
    document = json.loads(repo.plan(*(parts or [["a.txt", "b.txt"]])).read_text())
    document["groups"][0]["message"] = message
    return repo.save(document)


@pytest.mark.parametrize(
    "settings",
    [
        "core.abbrev=7",
        "commit.cleanup=strip",
        "commit.cleanup=strip core.commentChar=;",
        "commit.cleanup=verbatim",
        "commit.cleanup=scissors",
        "i18n.commitEncoding=ISO-8859-1 user.name=Ren\udce9",
        "trailer.ifMissing=doNothing trailer.where=start trailer.sign.key=Sign",
        "commit.template=b.txt",
    ],
)
def test_the_commit_is_the_one_that_git_would_make(pair, monkeypatch, settings):
    for setting in settings.split():
        pair.git("config", *setting.split("="))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", "2020-02-02T02:02:02+05:30")
    pair.hook("commit-msg", 'printf "\\n; $GIT_AUTHOR_NAME $GIT_AUTHOR_DATE\\n# $2\\n" >> "$1"')
    pair.ok("--plan", plan_with(pair, MESSAGE), "--yes", "--signoff")
    ours = pair.git("cat-file", "commit", "HEAD")
    pair.ok("undo")
    message = MESSAGE.encode("latin-1" if "8859" in settings else "utf-8")
    pair.git("commit", "--signoff", "-m", os.fsdecode(message))
    assert ours == pair.git("cat-file", "commit", "HEAD")


def test_a_message_that_the_encoding_cannot_hold_is_refused(pair):
    pair.git("config", "i18n.commitEncoding", "ISO-8859-1")
    for command in (["--yes"], ["stage"]):
        assert "has no `日`" in pair.refused(*command, "--plan", plan_with(pair, "日本"))


def test_a_staged_message_has_the_encoding_and_the_template(pair):
    pair.write({".git/form": "Ticket: none\n# Say why.\n"})
    pair.git("config", "commit.template", ".git/form")
    pair.git("config", "i18n.commitEncoding", "ISO-8859-1")
    pair.ok("stage", "--plan", plan_with(pair, "Réparer", *PARTS))
    pair.git("commit", "--no-edit")
    assert pair.git("log", "-1", "--encoding=UTF-8", "--format=%B") == "Réparer\n\nTicket: none\n"


def test_the_editors_comments_go_and_a_messages_own_stay():
    change = change_of({"a": ("", "a\n"), "b": ("", "b\n")})
    one, two = (frozenset([line]) for line in change.lines())
    plan = Plan(change, (Group(one, "One\n\n; kept"), Group(two, "Two")))
    editor = Editor(str, ";", True, "Ticket: none\n; Say why.\n")
    sheet = to_sheet(plan, editor) + "; private\n# text\n"
    assert from_sheet(sheet, plan, editor) == {0: "One\n\n; kept", 1: "Two\n\nTicket: none\n# text"}


@pytest.mark.parametrize("command", ["--yes", "stage"])
def test_a_squash_message_is_used_up_and_comes_back_with_undo(pair, command):
    pair.write({".git/SQUASH_MSG": "Squashed\n"})
    pair.ok(command, "--plan", pair.plan(*PARTS))
    file = pair.root / ".git/SQUASH_MSG"
    assert not file.exists() or file.read_text() == "Part 1\n"
    pair.ok("undo")
    assert file.read_text() == "Squashed\n"


def test_the_subjects_shown_are_those_committed_and_a_ticket_is_not_doubled(shop):
    shop.hook("prepare-commit-msg", 'sed -i.old "1s/^/[SHOP-7] /" "$1"')
    shop.commit({}, "Allow a discount")
    printed = shop.ok("--commit", "HEAD", "--groups", 3, "--yes").splitlines()[:3]
    assert [line[11:] for line in printed] == shop.log()[1:]
    assert [subject.count("[SHOP-7]") for subject in shop.log()[1:]] == [1, 1, 1]


def test_joined_messages_keep_one_footer():
    messages = ["One\n\nChange-Id: I1\nA: b\n", "fixup! One", "Two\n\nChange-Id: I2\nC: d"]
    assert (
        joined(messages) == "One\n\nfixup! One\n\nTwo\nChange-Id: I2\n\nChange-Id: I1\nA: b\nC: d"
    )


def test_hooks_in_git_config_run_where_gits_would_and_nowhere_else(pair):
    if pair.process("git", "hook", "list", "pre-commit").status == 129:
        pytest.skip("this git has no hooks in its config")
    pair.commit({}, "Both")
    for event in ("commit-msg", "post-rewrite", "post-index-change", "post-checkout"):
        pair.git("config", f"hook.on-{event}.event", event)
        pair.git("config", f"hook.on-{event}.command", f"echo {event} >> {pair.root}/.git/calls #")
    pair.ok("--plan", pair.plan(*PARTS, commit="HEAD"), "--yes", "--verify", "true")
    assert (pair.root / ".git/calls").read_text().split() == ["commit-msg"] * 2 + ["post-rewrite"]
