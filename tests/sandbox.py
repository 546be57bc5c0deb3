"""A real repository, and git-untangle run in it."""

import io
import json
import os
import subprocess
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from utango_hook.cli.main import dispatch

PROJECT = Path(__file__).parent.parent


class Result(NamedTuple):
    status: int
    out: str
    err: str


def change(path, removed=(), added=()):
    return {"path": path, "removed": list(removed), "added": list(added)}


class Sandbox:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, *options):
        subprocess.run(["git", "init", "--quiet", *options, root], check=True)
        return cls(root)

    def clone(self, name, *options):
        self.git("clone", "--quiet", *options, self.root.as_uri(), self.root.parent / name)
        return Sandbox(self.root.parent / name)

    def process(self, *command, stdin=b"", **variables):
        done = subprocess.run(
            command, cwd=self.root, input=stdin, capture_output=True, env=os.environ | variables
        )
        return Result(done.returncode, os.fsdecode(done.stdout), os.fsdecode(done.stderr))

    def git(self, *arguments, **options):
        result = self.process("git", *arguments, **options)
        assert result.status == 0, result.err
        return result.out.removesuffix("\n")

    def write(self, files):
        """None removes a file."""
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def stage(self, files):
        self.write(files)
        self.git("add", "--all")

    def commit(self, files, message="Start", *options):
        self.stage(files)
        self.git("commit", "--quiet", "--no-verify", "--allow-empty", "-m", message, *options)
        return self.head

    def hook(self, name, script, folder=".git/hooks", shebang="#!/bin/sh"):
        self.write({f"{folder}/{name}": f"{shebang}\n{script}\n"})
        (self.root / folder / name).chmod(0o755)

    @property
    def head(self):
        return self.process("git", "rev-parse", "-q", "--verify", "HEAD").out.strip()

    def blob(self, revision, path):
        result = self.process("git", "cat-file", "blob", f"{revision}:{path}")
        return None if result.status else os.fsencode(result.out)

    def tree(self, revision):
        """Each path's mode."""
        rows = self.git("ls-tree", "-rz", "--full-tree", revision).split("\0")[:-1]
        return {row.partition("\t")[2]: row.split()[0] for row in rows}

    def log(self, template="%s"):
        """Oldest first."""
        return self.git("log", "--reverse", "-z", f"--format={template}").split("\0")[:-1]

    def work(self):
        """The index and the working files."""
        found = (f for f in self.root.rglob("*") if ".git" not in f.parts and not f.is_dir())
        files = {f: os.readlink(f) if f.is_symlink() else f.read_bytes() for f in found}
        return self.git("ls-files", "--stage", "-t", "-z"), files

    def state(self):
        return self.head, self.work()

    def untangle(self, *arguments):
        """In this process, which is much quicker than starting one."""
        out, err = io.StringIO(), io.StringIO()
        with chdir(self.root), redirect_stdout(out), redirect_stderr(err):
            try:
                status = dispatch(list(map(str, arguments)))
            except SystemExit as stop:
                status = stop.code
        return Result(status, out.getvalue(), err.getvalue())

    def ok(self, *arguments):
        result = self.untangle(*arguments)
        assert result.status == 0, result.err
        return result.out

    def refused(self, *arguments):
        """The complaint, after checking that nothing changed."""
        before = self.state()
        result = self.untangle(*arguments)
        assert (result.status, self.state()) == (2, before), result
        return result.err

    def proposal(self, *arguments):
        return json.loads(self.ok("--json", *arguments))

    def save(self, document):
        file = self.root.parent / f"{self.root.name}-plan.json"
        file.write_text(json.dumps(document))
        return file

    def plan(self, *groups, commit=None):
        """A group is a list of changes, in which a bare path stands for all that it has."""
        document = self.proposal("--groups", 1, *(["--commit", commit] if commit else []))
        whole = {item["path"]: item for item in document["groups"][0]["changes"]}
        document["groups"] = [
            {
                "message": f"Part {number}",
                "changes": [whole[item] if isinstance(item, str) else item for item in group],
            }
            for number, group in enumerate(groups, 1)
        ]
        return self.save(document)

    def split(self, *groups, options=()):
        """Commit the groups, and check what must hold after every split."""
        before, staged = self.work(), self.git("write-tree")
        self.ok("--plan", self.plan(*groups), "--yes", *options)
        assert self.git("rev-parse", "HEAD^{tree}") == staged
        assert self.work() == before
