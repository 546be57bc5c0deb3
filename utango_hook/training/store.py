"""Mining a folder of clones into a folder of cases."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from utango_hook.errors import UntangleError
from utango_hook.model.card import SHIPPED
from utango_hook.parallel import in_parallel
from utango_hook.training.cases import (
    Case,
    CorpusRepo,
    find_clone,
    read_cases,
    read_sources,
    write_rows,
)
from utango_hook.training.examples import open_clone
from utango_hook.training.forecast.samples import mine_samples
from utango_hook.training.history import History
from utango_hook.training.mine import Rules, mine
from utango_hook.training.real_splits import real_splits

CORPUS = Path(SHIPPED).with_name("corpus")


def mine_all(clones: Path, listing: Path | None, out: Path, rules: Rules) -> Iterator[str]:
    """Gives a line for each repository."""
    sources = [
        s for s in sources_for(clones, listing) if s.use != "test" or rules.forecast or rules.splits
    ]
    _claim(out, rules)
    return in_parallel(partial(_mine, clones, out, rules), sources, "Mining")


def sources_for(clones: Path, listing: Path | None) -> list[CorpusRepo]:
    """Whatever a list or a folder is called, the corpus's own test data is held out."""
    corpus = read_sources(CORPUS / "repos.tsv")
    held_out = [known for known in corpus if known.use != "train"]
    found = read_sources(listing) if listing else _sources_in(clones)
    return [_restricted(source, clones, held_out) for source in found]


def _restricted(source: CorpusRepo, clones: Path, held_out: list[CorpusRepo]) -> CorpusRepo:
    """A clone is known by its name or, as a fork or under any other, by a pinned commit."""
    if source.use == "test":
        return source
    name = source.repo.lower().replace("+", "/").removesuffix(".git")
    clone = open_clone(clones, source.repo)
    for known in held_out:
        if name == known.repo.lower() or clone.resolve(known.head + "^{commit}"):
            before = min(filter(None, (source.train_before, known.train_before)), default="")
            is_stricter = known.use == "test" or source.use == "train"
            return replace(
                source, use=known.use if is_stricter else source.use, train_before=before
            )
    return source


def _sources_in(clones: Path) -> list[CorpusRepo]:
    marks = ("*/.git", "*/*/.git", "*/objects", "*/*/objects")
    folders = {
        mark.parent.relative_to(clones) for pattern in marks for mark in clones.glob(pattern)
    }
    names = sorted(folder.as_posix() for folder in folders if folder.name != ".git")
    if not names:
        raise UntangleError(f"there are no clones in {clones}; name the folder that holds them")
    return [CorpusRepo(name) for name in names]


def _claim(out: Path, rules: Rules) -> None:
    """A resumed run must not mix cases that were mined by different rules."""
    out.mkdir(parents=True, exist_ok=True)
    file = out / "rules.txt"
    if file.exists() and file.read_text().strip() != repr(rules):
        raise UntangleError(
            f"{out} holds cases mined by other rules (see {file}); name a new folder"
        )
    file.write_text(f"{rules!r}\n")


def _mine(clones: Path, out: Path, rules: Rules, source: CorpusRepo) -> str:
    file, clone = out / (source.repo.replace("/", "+") + ".jsonl"), find_clone(clones, source.repo)
    if rules.forecast:
        if not file.exists():
            write_rows(file, mine_samples(source, clone, rules.cases, rules.seed))
        return f"{source.repo}: {len(file.read_bytes().splitlines()):,} functions and classes"
    if not file.exists():
        repo = open_clone(clones, source.repo)
        cases = real_splits(source, History(repo)) if rules.splits else mine(source, repo, rules)
        write_rows(file, map(Case.as_row, cases))
    tangled = [len(case.labels) > 1 for case in read_cases(file)]
    return f"{source.repo}: {tangled.count(False):,} single and {sum(tangled):,} tangled cases"
