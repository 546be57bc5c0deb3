"""Cases: chains of commits whose squashed diff has known concerns."""

import csv
import json
import random
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from utango_hook.change.blame import Labels
from utango_hook.errors import UntangleError
from utango_hook.files import write_whole
from utango_hook.git.objects import Entry, Pair


@dataclass(frozen=True)
class Case:
    repo: str
    base: str
    commits: list[str]
    labels: Labels = field(default_factory=list)
    landed: list[str] = field(default_factory=list)  # The commits that people split it into.
    # A mined case has the rest too. Other commits may lie between those of its chain.
    files: list[Pair] = field(default_factory=list)
    edited: dict[str, list[int]] = field(default_factory=dict)  # So many commits before `base`.
    subjects: list[str] = field(default_factory=list)
    split: str = "test"

    def as_row(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if value}


@dataclass(frozen=True)
class CorpusRepo:
    """A repository to mine, as a row of corpus/repos.tsv describes it."""

    repo: str
    language: str = ""
    use: str = "train"
    train_before: str = ""
    head: str = "HEAD"


def read_sources(path: Path) -> list[CorpusRepo]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    if not rows or "repo" not in rows[0]:
        raise UntangleError(f"{path} needs a tab-separated header with a `repo` column")
    known = CorpusRepo.__dataclass_fields__
    sources = [CorpusRepo(**{key: row[key] for key in known if row.get(key)}) for row in rows]
    for source in sources:
        if source.use not in ("train", "train+test", "validation", "test"):
            raise UntangleError(
                f"{path}: {source.repo} has the use `{source.use}`; "
                "write train, train+test, validation or test"
            )
    return sources


def read_cases(path: Path) -> list[Case]:
    cases = []
    for number, line in enumerate(path.read_text("utf-8-sig").split("\n"), 1):
        if line.strip():
            try:
                cases.append(_parse(line))
            except ValueError, KeyError, TypeError, AttributeError:
                raise UntangleError(
                    f"{path}, line {number}: expected a JSON object with repo, base and commits"
                ) from None
    return cases


def read_mined(folder: Path, most: int | None = None) -> list[Case]:
    """Up to `most` cases of each repository, in their order."""
    files = sorted(folder.glob("*.jsonl"))
    if not files:
        raise UntangleError(f"no mined cases in {folder}; run `git untangle mine` first")
    found: list[Case] = []
    for cases in map(read_cases, files):
        if not all(case.files for case in cases):
            raise UntangleError(f"the cases in {folder} name no files; mine them into a new folder")
        taken = random.Random(0).sample(range(len(cases)), min(most or len(cases), len(cases)))
        found += (cases[index] for index in sorted(taken))
    return found


def _parse(line: str) -> Case:
    row = json.loads(line)
    if isinstance(row, dict) and isinstance(named := row.get("labels"), dict):
        # Defects4J names its concerns, and lists the sides under each path.
        row["labels"] = [
            {
                side: {path: sides.get(side, []) for path, sides in files.items()}
                for side in ("removed", "added")
            }
            for files in named.values()
        ]
    row["files"] = [Pair(*(own and Entry(*own) for own in pair)) for pair in row.get("files", ())]
    return Case(**{key: row[key] for key in Case.__dataclass_fields__ if key in row})


def write_rows(path: Path, rows: Iterable[object]) -> None:
    """The file appears whole or not at all, which is what makes mining resumable."""
    write_whole(path, "".join(json.dumps(row) + "\n" for row in rows).encode())


def find_clone(clones: Path, repo: str) -> Path:
    for name in (repo, repo + ".git", repo.replace("/", "+"), repo.rpartition("/")[2]):
        if (clones / name).is_dir():
            return clones / name
    raise UntangleError(f"no clone of {repo}; clone it to {clones / repo}")
