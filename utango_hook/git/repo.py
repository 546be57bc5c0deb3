"""Finding a repository and running git in it."""

import os
import re
import subprocess
from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import NamedTuple

from utango_hook import BLAS_THREADS_ARE_OURS
from utango_hook.background import in_background
from utango_hook.errors import UntangleError
from utango_hook.git.programs import program_in

_CHUNK_BYTES = 1 << 16
_OLDEST_GIT = (2, 39)
_PLUMBING = {
    "GIT_NO_LAZY_FETCH": "1",  # A partial clone would otherwise reach the network.
    "GIT_ALLOW_PROTOCOL": "none",  # Some versions ignore that, and all obey this.
    "GIT_DIFF_OPTS": "",  # It overrides -U.
    "GIT_FLUSH": "0",
    "LANGUAGE": "en",  # A few of git's complaints are recognised by their words.
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_GLOB_PATHSPECS": "0",
    "GIT_ICASE_PATHSPECS": "0",
}


class GitError(UntangleError):
    pass


class Repo(NamedTuple):
    """`root` is the top of the working tree, or the git directory of a bare repository."""

    root: str
    git_dir: str
    common_dir: str
    environment: Mapping[str, str]
    version: tuple[int, ...] = _OLDEST_GIT

    @classmethod
    def find(cls, start: str = ".") -> Repo:
        if not os.path.isdir(start):
            raise UntangleError(f"{start} is not a folder; give the path of a git repository")
        environment = dict(os.environ)
        if BLAS_THREADS_ARE_OURS:
            environment.pop("OPENBLAS_NUM_THREADS", None)
        environment |= _anchored(environment, os.path.abspath(start))
        probe = cls(start, "", "", environment)
        supported = in_background(probe._supported_version)
        try:
            found = probe.text("rev-parse", "--show-cdup", "--absolute-git-dir")
        except GitError as error:
            supported()
            if "not a git repository" in str(error):
                raise UntangleError("not a git repository; run this inside one") from None
            raise
        up, _, git_dir = found.partition("\n") if not os.path.isdir(found) else ("", "", found)
        common_dir = git_dir
        if os.path.exists(pointer := os.path.join(git_dir, "commondir")):
            with open(pointer, "rb") as file:
                common_dir = os.path.join(git_dir, os.fsdecode(file.read().rstrip(b"\r\n")))
        root = os.path.realpath(os.path.join(start, up))
        if index := environment.get("GIT_INDEX_FILE"):
            environment["GIT_INDEX_FILE"] = os.path.join(root, index)  # As git reads it.
        return cls(root, git_dir, os.path.normpath(common_dir), environment, supported())

    def _supported_version(self) -> tuple[int, ...]:
        version = tuple(map(int, re.findall(r"\d+", self.text("version"))[:2]))
        if version < _OLDEST_GIT:
            found, oldest = (".".join(map(str, numbers)) for numbers in (version, _OLDEST_GIT))
            raise UntangleError(f"git {found} is too old; install git {oldest} or later")
        return version

    @property
    def index_file(self) -> str:
        return self.environment.get("GIT_INDEX_FILE") or os.path.join(self.git_dir, "index")

    @property
    def is_bare(self) -> bool:
        return self.root == os.path.realpath(self.git_dir)

    def using(self, **variables: str) -> Repo:
        return self._replace(environment={**self.environment, **variables})

    def configured(self, settings: Mapping[str, str]) -> Repo:
        """With these over the user's git config, also in the programs that git starts."""
        count = int(self.environment.get("GIT_CONFIG_COUNT") or 0)
        variables = {"GIT_CONFIG_COUNT": str(count + len(settings))}
        for number, (key, value) in enumerate(settings.items(), count):
            variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return self.using(**variables)

    @property
    def git(self) -> str:
        if found := program_in(os.get_exec_path(self.environment), "git"):
            return found
        raise UntangleError("git was not found; install it and put it on PATH")

    @property
    def shell(self) -> str:
        """Git for Windows brings its own, and does not put it on PATH."""
        own = os.path.normpath(os.path.join(self.text("--exec-path"), "../../../bin"))
        if found := program_in([*os.get_exec_path(self.environment), own, "/bin"], "sh"):
            return found
        raise UntangleError("no shell was found; put the folder of git's `sh` on PATH")

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [self.git, *arguments],
            cwd=self.root,
            env={**self.environment, **_PLUMBING},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def call(self, *command: str, stdin: bytes | None = None) -> int:
        """Run one of the user's own programs, on their terminal and in their environment."""
        feed = None if stdin is None else subprocess.PIPE
        # Not `subprocess.run`: on Ctrl+C it kills the program, which may be restoring files.
        with subprocess.Popen(command, cwd=self.root, env=self.environment, stdin=feed) as process:
            process.communicate(stdin)
        return process.returncode

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        with self.start(*arguments) as process:
            output, complaint = process.communicate(stdin)
        if process.returncode:
            raise _failure(arguments, complaint)
        return output

    def beginning(self, size: int, *arguments: str) -> bytes:
        """Git is stopped once it has written more than `size` bytes."""
        with self.start(*arguments) as process:
            assert process.stdout
            assert process.stderr
            complaint = in_background(process.stderr.read)
            chunks = iter(partial(process.stdout.read, _CHUNK_BYTES), b"")
            if len(output := b"".join(islice(chunks, size // _CHUNK_BYTES + 1))) > size:
                process.kill()
            said = complaint()
        if process.returncode and len(output) <= size:
            raise _failure(arguments, said)
        return output

    def text(self, *arguments: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.run(*arguments, stdin=stdin)).removesuffix("\n")

    def ask(self, *arguments: str) -> str | None:
        """The output of a query that fails when there is no answer."""
        try:
            return self.text(*arguments)
        except GitError:
            return None

    def config(self, pattern: str) -> list[tuple[str, str]]:
        """The keys that match, in lower case but for their middle part, with their values."""
        entries = (self.ask("config", "-z", "--get-regexp", pattern) or "").split("\0")[:-1]
        return [entry.partition("\n")[::2] for entry in entries]

    def naming(self, folder: str, *arguments: str) -> list[str]:
        """The paths that a command lists. Pathspecs are as the user types them in `folder`."""
        start = ("-C", f"./{folder}", "--no-literal-pathspecs")
        return self.text(*start, arguments[0], "-z", *arguments[1:]).split("\0")[:-1]

    def is_enabled(self, key: str) -> bool:
        return self.text("config", "--type=bool", "--default=false", key) == "true"

    def is_ancestor(self, commit: str, descendant: str) -> bool:
        return not self.text("rev-list", "-1", commit, "^" + descendant, "--")

    def resolve(self, revision: str) -> str | None:
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", revision)

    def tree_of(self, commit: str | None) -> str:
        """No commit stands for the empty tree, before the first commit."""
        if commit is None:
            return self.text("hash-object", "-t", "tree", "--stdin")
        return self.text("rev-parse", commit + "^{tree}")

    def objects(self, names: list[str]) -> list[bytes]:
        if not names:
            return []
        request = "".join(name + "\n" for name in names).encode()
        output = self.run("cat-file", "--batch", "--buffer", stdin=request)
        contents, position = [], 0
        for name in names:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            if not size.isdigit():
                raise GitError(f"object {name} is not in this clone; fetch it and try again")
            contents.append(output[start : start + int(size)])
            position = start + int(size) + 1
        return contents


def _anchored(environment: Mapping[str, str], start: str) -> dict[str, str]:
    """Git's variables for a hook suppose the top of the working tree, which hooks often leave."""
    if "GIT_DIR" not in environment:
        return {}
    top = start
    while "GIT_INDEX_FILE" in environment and not os.path.exists(os.path.join(top, ".git")):
        if top == (top := os.path.dirname(top)):
            top = start
            break
    places = {"GIT_WORK_TREE": top} if top != start else {}
    for name in environment.keys() & {"GIT_DIR", "GIT_WORK_TREE"}:
        places[name] = os.path.normpath(os.path.join(top, environment[name]))
    return places


def _failure(arguments: tuple[str, ...], complaint: bytes) -> GitError:
    command = next(word for word in arguments if re.fullmatch("[a-z][-a-z]*", word))
    reason = " ".join(complaint.decode(errors="replace").split()) or "no reason given"
    return GitError(f"git {command} failed: {reason}")
