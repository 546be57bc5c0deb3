"""Time whole processes on real changes, as ratios within one run, with peak memory."""

import compileall
import json
import os
import random
import shutil
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import NamedTuple

from scratch import borrowing, empty, stage
from terminal import Terminal

from utango_hook.git.repo import Repo
from utango_hook.training.cases import read_cases, read_sources
from utango_hook.training.examples import open_clone

CORPUS = Path(__file__).parent.parent / "corpus"
OURS = str(Path(sys.executable).with_name("git-untangle"))
FLOOR = (sys.executable, "-c", "import onnxruntime")
HEADS = {source.repo: source.head for source in read_sources(CORPUS / "repos.tsv")}
EVERYDAY = ("pallets/flask", "caddyserver/caddy", "tokio-rs/tokio", "square/okhttp", "vitejs/vite")
KEYS = {
    "changing commit": "jkjkjkjk",
    "moving": "lj]j]jGguhl",
    "correcting": "j2n3zJxxmz",
    "finer and coarser": "++++----",
}

Row = tuple[str, str, str]  # What was timed, the target, and the result.


class Run(NamedTuple):
    seconds: float
    megabytes: float


def timed(repo: Repo, *command: str) -> Run:
    start = time.perf_counter()
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=repo.root, **streams) as process:
        complaint = process.stderr.read().decode(errors="replace")
        _, status, usage = os.wait4(process.pid, 0)
    if status or "not checked" in complaint:  # A hook that gives up still exits with 0.
        raise SystemExit(f"{command} failed in {repo.root}: {complaint}")
    return Run(time.perf_counter() - start, usage.ru_maxrss / 1024)


def in_turn(*runs: Callable[[], Run], rounds: int = 9) -> list[Run]:
    """Medians of alternating runs, so that a slow moment costs all of them alike."""
    table = [[run() for run in runs] for _ in range(rounds)]
    return [Run(*map(median, zip(*column))) for column in zip(*table)]


def against_floor(repo: Repo, *words: str, before: Callable[[], object] = list) -> str:
    def run() -> Run:
        before()
        return timed(repo, OURS, *words)

    ours, floor = in_turn(run, lambda: timed(repo, *FLOOR), rounds=7)
    return f"{ours.seconds / floor.seconds:.2f}x floor, {ours.megabytes:.0f} MB"


def commit_files(repo: Repo, files: dict[str, bytes], staged_only: bool = False) -> None:
    for path, content in files.items():
        Path(repo.root, path).parent.mkdir(parents=True, exist_ok=True)
        Path(repo.root, path).write_bytes(content)
    repo.run("add", "--pathspec-from-file=-", stdin="\n".join(files).encode())
    if not staged_only:
        repo.run("commit", "--quiet", "--message=Work")


class Benchmark:
    def __init__(self, clones: Path, peer: str, folder: str) -> None:
        self.clones, self.peer, self.folder = clones, peer, folder

    def at(self, name: str, base: str | None = None, tip: str | None = None) -> Repo:
        repo = borrowing(open_clone(self.clones, name), self.folder)
        stage(repo, base or HEADS[name], tip or HEADS[name])
        return repo

    def real_edits(self, files: int) -> tuple[dict[str, bytes], dict[str, bytes]]:
        """Two versions, years apart, of Java files that differ by about 67 lines each."""
        source, new = open_clone(self.clones, "netty/netty"), HEADS["netty/netty"]
        versions: tuple[dict[str, bytes], dict[str, bytes]] = {}, {}
        for age in range(2000, 9000, 1500):
            old = source.text("rev-parse", f"{new}~{age}")
            listing = ("diff-tree", "-r", "--numstat", "--diff-filter=M", old, new)
            for added, removed, path in map(str.split, source.text(*listing).split("\n")):
                is_fit = path.endswith(".java") and 25 <= int(added) + int(removed) <= 135
                if is_fit and len(versions[0]) < files:
                    contents = source.objects([f"{old}:{path}", f"{new}:{path}"])
                    for version, content in zip(versions, contents):
                        version[f"{age}/{path}"] = content
        return versions

    def large(self, files: int) -> tuple[Repo, str]:
        repo, (old, new) = empty(self.folder), self.real_edits(files)
        commit_files(repo, old)
        commit_files(repo, new, staged_only=True)
        counts = repo.text("diff", "--cached", "--numstat").split()
        lines = sum(map(int, counts[0::3] + counts[1::3]))
        return repo, f"{lines:,} lines in {len(new):,} files"

    def history(self) -> Iterator[Row]:
        """Commits as they come, which are smaller and less often tangled than the lists' cases."""
        runs = []
        for name in EVERYDAY:
            repo = self.at(name)
            listing = ("rev-list", "--no-merges", "--parents", "-30", "HEAD")
            for tip, base in map(str.split, repo.text(*listing).split("\n")):
                stage(repo, base, tip)
                runs.append((timed(repo, OURS, "hook").seconds, timed(repo, *FLOOR).seconds))
        ratios = [ours / floor for ours, floor in runs]
        ours, floor = (1000 * median(column) for column in zip(*runs))
        result = f"{median(ratios):.2f}x floor: {ours:.0f} ms against {floor:.0f}"
        yield f"hook, {len(runs)} consecutive real commits: median", "0.7x floor", result
        yield "the same: 95th percentile", "", f"{quantiles(ratios, n=20)[-1]:.2f}x floor"

    def hook(self) -> Iterator[Row]:
        ratios, repos = [], []
        for case in random.Random(0).sample(read_cases(CORPUS / "unseen.jsonl"), 100):
            repo = self.at(case.repo, case.base, case.commits[-1])
            ours, floor = timed(repo, OURS, "hook"), timed(repo, *FLOOR)
            ratios.append(ours.seconds / floor.seconds)
            repos.append(repo)
        slowest = [repos[ratios.index(own)] for own in sorted(ratios)[-5:]]
        yield "hook, 100 unseen cases: median", "1.5x floor", f"{median(ratios):.2f}x floor"
        yield "the same: 95th percentile", "3x floor", f"{quantiles(ratios, n=20)[-1]:.2f}x floor"
        # Spelled like this, it works in one process, whose memory is then what is counted.
        peaks = (timed(own, OURS, "hook", "--status", "1").megabytes for own in slowest)
        yield "the same: peak memory", "150 MB", f"{max(peaks):.0f} MB"

    def shapes(self) -> Iterator[Row]:
        old, new = self.real_edits(2)
        repos = [empty(self.folder) for _ in range(3)]
        blob = repos[1].text("hash-object", "-w", "--stdin", stdin=b"filler\n")
        listing = "".join(f"100644 {blob}\tfiller/{n // 200}/{n}.txt\n" for n in range(50_000))
        repos[1].run("update-index", "--index-info", stdin=listing.encode())
        repos[2] = self.at("spring-projects/spring-boot")
        for repo in repos:
            commit_files(repo, old)
            commit_files(repo, new, staged_only=True)
        small, *others = in_turn(*(lambda r=repo: timed(r, OURS, "hook") for repo in repos))
        commits = int(repos[2].text("rev-list", "--count", "HEAD"))
        for name, run in zip(("50,000 files", f"{commits:,} commits"), others):
            yield f"hook, {name}", "1.2x a small one", f"{run.seconds / small.seconds:.2f}x"

        path, text = next(iter(old.items()))
        long = b"".join(self.real_edits(150)[0].values()).splitlines(keepends=True)[:20_000]
        for name, target, content in (
            ("one unit", "0.5x floor", text),
            ("one edit in 20,000 lines", "3x floor", b"".join(long)),
        ):
            repo = empty(self.folder)
            commit_files(repo, {path: content})
            edited = b"return (Object) ".join(content.rsplit(b"return ", 1))
            commit_files(repo, {path: edited}, staged_only=True)
            yield f"hook, {name}", target, against_floor(repo, "hook")

    def large_changes(self) -> Iterator[Row]:
        (repo, size), (huge, huge_size) = self.large(150), self.large(1500)
        committed, _ = self.large(150)
        committed.run("commit", "--quiet", "--message=Work")
        ours, peer, tenfold = in_turn(
            lambda: timed(repo, OURS, "--json"),
            lambda: timed(committed, self.peer, "--dry-run", "--base", "HEAD^"),
            lambda: timed(huge, OURS, "--json"),
            rounds=3,
        )
        faster = f"{peer.seconds / ours.seconds:.1f}x faster, {ours.megabytes:.0f} MB"
        yield f"`--json`, {size}", "10x faster than the peer, 500 MB", faster
        slower = f"{tenfold.seconds / ours.seconds:.1f}x, {tenfold.megabytes:.0f} MB"
        yield f"`--json`, {huge_size}", "13x that time, 2 GB", slower

    def huge_files(self) -> Iterator[Row]:
        text = b"".join(self.real_edits(150)[0].values()).ljust(1_900_000, b"\n")[:1_900_000]
        repo, names = empty(self.folder), [f"Part{n}.java" for n in range(100)]
        commit_files(repo, {name: f"// {name}\n".encode() + text for name in names})
        edited = text.replace(b"return null;", b"return this;", 3)
        commit_files(repo, {name: f"// {name}\n".encode() + edited for name in names}, True)
        run = timed(repo, OURS, "--json")
        result = f"{run.seconds:.0f} s, {run.megabytes:.0f} MB"
        yield "`--json`, 100 source files of 1.9 MB", "30 s", result

    def options(self) -> Iterator[Row]:
        for files in (3, 150):
            repo, size = self.large(files)
            asked = {
                "--split": ["--json", "--split"],
                "-m": ["--json", "-m", "Release the buffers", "-m", "Drop unused imports"],
                "--dry-run": ["--dry-run"],
            }
            runs = (partial(timed, repo, OURS, *own) for own in (["--json"], *asked.values()))
            plain, *others = in_turn(*runs, rounds=3)
            for name, run in zip(asked, others):
                yield f"`{name}`, {size}", "", f"{run.seconds / plain.seconds:.2f}x `--json`"

    def working_files(self) -> Iterator[Row]:
        repo, _ = self.large(3)
        commit_files(repo, {f"filler/{n // 200}/{n}.txt": b"filler\n" for n in range(50_000)}, True)
        repo.run("commit", "--quiet", "--message=Fill", "--", "filler")
        ours, staged, status = in_turn(
            lambda: timed(repo, OURS, "--json", "-a"),
            lambda: timed(repo, OURS, "--json"),
            lambda: timed(repo, "git", "status"),
            rounds=5,
        )
        ratio = ours.seconds / (staged.seconds + status.seconds)
        yield "`-a`, in a tree of 50,000 files", "", f"{ratio:.2f}x (`--json` + `git status`)"

    def absorb(self) -> Iterator[Row]:
        """A real branch, with its last commit taken as the fix."""
        for count, target in ((20, "2x `--json`"), (200, "")):
            repo = self.at("caddyserver/caddy", HEADS["caddyserver/caddy"] + "^")
            ours, plain = in_turn(
                partial(timed, repo, OURS, "absorb", "--json", f"--base=HEAD~{count}"),
                partial(timed, repo, OURS, "--json"),
                rounds=5,
            )
            ratio = ours.seconds / plain.seconds
            yield f"`absorb`, a branch of {count} commits", target, f"{ratio:.2f}x `--json`"

    def applying(self) -> Iterator[Row]:
        repo, _ = self.large(200)
        base, file = repo.text("rev-parse", "HEAD"), Path(self.folder, "plan.json")
        plan = json.loads(subprocess.check_output([OURS, "--json", "--groups", "1"], cwd=repo.root))
        changes = plan["groups"][0]["changes"]
        plan["groups"] = [{"message": f"Part {n}", "changes": changes[n::10]} for n in range(10)]
        file.write_text(json.dumps(plan))

        def from_base(*command: str) -> Run:
            repo.run("update-ref", "HEAD", base)
            return timed(repo, *command)

        ours, plain, floor = in_turn(
            lambda: from_base(OURS, "--plan", str(file), "--yes"),
            lambda: from_base("git", "commit", "--message=All"),
            lambda: timed(repo, *FLOOR),
        )
        ratio = ours.seconds / (plain.seconds + floor.seconds)
        yield "applying 10 groups over 200 files", "10x (`git commit` + floor)", f"{ratio:.1f}x"

    def check(self) -> Iterator[Row]:
        repo = self.at("caddyserver/caddy")
        commits = repo.text("rev-list", "--first-parent", "-501", "HEAD").split()
        short, long = (timed(repo, OURS, "check", f"{commits[n]}..HEAD") for n in (50, 500))
        hooks = 0.0
        for tip, base in zip(commits[:500:5], commits[1::5]):
            stage(repo, base, tip)
            hooks += 5 * timed(repo, OURS, "hook").seconds
        memory = f"{long.megabytes:.0f} MB ({short.megabytes:.0f} MB for 50)"
        yield "`check`, 500 commits", "0.2x 500 hook runs", f"{long.seconds / hooks:.2f}x, {memory}"

    def forecast(self) -> Iterator[Row]:
        repo, words = self.at("restic/restic"), ("forecast", "--json", "cmd", "internal/repository")
        count = len(json.loads(subprocess.check_output([OURS, *words], cwd=repo.root))["forecasts"])
        forget = Path(repo.git_dir, "untangle", "forecast-cache.json").unlink
        first = against_floor(repo, *words, before=forget)
        yield f"`forecast`, {count:,} definitions", "30x floor", first
        yield "the same, from its cache", "5x floor", against_floor(repo, *words)

    def screen(self) -> Iterator[Row]:
        def first_paint() -> Run:
            with Terminal([OURS], repo.root) as terminal:
                return Run(terminal.wait_for(b" quit"), 0)

        case = next(case for case in read_cases(CORPUS / "unseen.jsonl") if len(case.commits) > 1)
        repo = self.at(case.repo, case.base, case.commits[-1])
        paint, plan, textual = in_turn(
            first_paint,
            lambda: timed(repo, OURS, "--json"),
            lambda: timed(repo, sys.executable, "-c", "import textual.app"),
            rounds=5,
        )
        ratio = paint.seconds / (plan.seconds + textual.seconds)
        yield "screen, first paint", "1.5x (`--json` + importing Textual)", f"{ratio:.2f}x"
        repo, size = self.large(150)
        with Terminal([OURS, "--groups", "3"], repo.root) as terminal:
            terminal.wait_for(b" quit")
            terminal.settle(3)
            for name, keys in KEYS.items():
                times = [1000 * terminal.press(key.encode()) for key in keys]
                result = f"{median(times):.0f} ms, {max(times):.0f} at worst"
                yield f"screen, {size}: {name}", "50 ms", result

    def mining(self) -> Iterator[Row]:
        repo, listing = empty(self.folder), Path(self.folder, "repos.tsv")
        listing.write_text("repo\npallets/flask\n")
        places = ("--clones", str(self.clones), "--repos", str(listing), "--out", "cases")
        run = timed(repo, OURS, "mine", *places)
        cases = len(read_cases(Path(repo.root, "cases", "pallets+flask.jsonl")))
        yield "`mine`, one repository", "", f"{cases / run.seconds:.0f} cases a second"


PARTS = (
    *("history", "hook", "shapes", "large_changes", "huge_files", "options", "working_files"),
    *("absorb", "applying", "check", "forecast", "screen", "mining"),
)

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all if left out")
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--peer", default=shutil.which("git-split"))
    options = parser.parse_args()
    compileall.compile_dir(CORPUS.with_name("utango_hook"), quiet=1)  # As an installation does.
    print("| work | target | measured |\n|---|---|---|")
    with TemporaryDirectory() as scratch:
        benchmark = Benchmark(options.clones.resolve(), options.peer, scratch)
        for part in options.parts or PARTS:
            for row in getattr(benchmark, part)():
                print("|", " | ".join(row), "|", flush=True)
