"""Fuzzing the readers of git's output, with paths and contents that imitate that output."""

import os
import random
from itertools import pairwise

import pytest

from utango_hook.change.diff import NEW, OLD
from utango_hook.change.reading import read_between, read_staged
from utango_hook.git.diffs import hunks_of_commits, records_of_commits
from utango_hook.git.log import recent_edits
from utango_hook.git.objects import Pair
from utango_hook.git.repo import Repo

SEEDS = int(os.environ.get("FUZZ_SEEDS", "12"))
SCRAPS = [
    *(b"\n@@ -1,2 +3,4 @@", b"\nindex 12ab..34cd", b"\ndiff --git a b", b"\n--- a", b"\n+++ b"),
    *(b":100644 100644 ab cd M", b"\\ No newline at end of file", b"Binary files differ"),
    *(b"R100", b" missing", b"\n", b"\n", b"\r", b"\t", b" ", b'"', b"\\", b"*", b"-", b":"),
    *(b"\xff", b"\xc3\xa9", b"\x1b[31m", b"word", b"f" * 40),
]


def noise(draw, most):
    return b"".join(draw.choices(SCRAPS, k=draw.randint(0, most)))


def edited(draw, files):
    """Each path's mode and content after some additions, edits, renames and deletions."""
    files = dict(files)
    for _ in range(draw.randint(1, 5)):
        path, fresh = draw.choice([*files] or [None]), noise(draw, 3) + b"%d" % draw.randrange(99)
        action = draw.choice(["add", "edit", "edit", "rename", "mode", "delete"]) if path else "add"
        mode, content = files.pop(path) if action != "add" else (b"100644", noise(draw, 40))
        if action in ("edit", "rename"):
            for _ in range(draw.randint(0, 3)):
                at = draw.randint(0, len(content))
                content = content[:at] + noise(draw, 3) + content[at + draw.randint(0, 9) :]
        if action == "mode":
            mode = draw.choice([b"100644", b"100755", b"120000"])
        if action != "delete":
            files[fresh if action in ("add", "rename") else path] = mode, content
    return files


def commits_of(repo, versions):
    stream = b""
    for files in versions:
        stream += b"commit refs/heads/main\ncommitter T <t@example.invalid> 1 +0000\n"
        stream += b"data 0\ndeleteall\n"
        for path, (mode, content) in files.items():
            quoted = b"".join(b"\\%03o" % byte for byte in path)
            stream += b'M %s inline "%s"\ndata %d\n%s\n' % (mode, quoted, len(content), content)
    repo.git("fast-import", "--quiet", stdin=stream)
    return repo.git("rev-list", "--reverse", "main").split()


def check(change, before, after):
    """The change names every difference, and its hunks turn one version into the other."""
    for side, own, other in ((OLD, before, after), (NEW, after, before)):
        named = {os.fsencode(file[side].path) for file in change.files if file[side]}
        assert named == {path for path in own if own[path] != other.get(path)}
    for file in change.files:
        old, new = file.versions
        rebuilt = list(old)
        for removed, added in reversed(file.hunks):
            rebuilt[removed.start - 1 : removed.stop - 1] = new[added.start - 1 : added.stop - 1]
        assert rebuilt == new
        old_text, new_text = (
            files[os.fsencode(entry.path)][1] if entry else b""
            for entry, files in ((file.old, before), (file.new, after))
        )
        if any(Pair(*file[:2]).blobs) and old_text != new_text:
            assert (b"".join(old), b"".join(new)) == (old_text, new_text)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_reader_agrees_with_what_was_committed(repo, seed):
    draw, versions = random.Random(seed), [{}]
    for _ in range(8):
        versions.append(edited(draw, versions[-1]))
    commits, opened = commits_of(repo, versions), Repo.find(str(repo.root))
    changes = [read_between(opened, *step) for step in pairwise(commits)]
    for change, step in zip(changes, pairwise(versions), strict=True):
        check(change, *step)

    repo.git("read-tree", "main")
    staged = read_staged(opened, commits[4])
    check(staged, versions[4], versions[-1])
    if edits := recent_edits(opened, commits[4], staged.old_paths):
        olds = {n: os.fsencode(file.old.path) for n, file in enumerate(staged.files) if file.old}
        assert edits[-2::-1] == [
            {n for n, path in olds.items() if before.get(path) != after.get(path)}
            for before, after in pairwise(versions[:5])
        ]

    pairs = [(commit, parent) for parent, commit in pairwise(commits)]
    hunks = hunks_of_commits(opened, pairs, ())
    for files, change in zip(records_of_commits(opened, pairs), changes, strict=True):
        assert [file[:2] for file in files] == [file[:2] for file in change.files]
        for file in change.files:
            if file.old and file.new and file.hunks:
                assert hunks[Pair(*file[:2]).blobs] == file.hunks
