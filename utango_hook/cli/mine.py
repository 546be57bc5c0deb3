"""`git untangle mine`."""

from argparse import Namespace
from dataclasses import asdict
from functools import partial
from pathlib import Path

from utango_hook.cli.output import say
from utango_hook.errors import UntangleError
from utango_hook.parallel import in_parallel
from utango_hook.training.cases import Source, find_clone, read_cases, read_sources, write_rows
from utango_hook.training.forecast.samples import mine_samples
from utango_hook.training.mine import Rules, mine


def run(arguments: Namespace) -> None:
    clones, out = arguments.clones, arguments.out
    sources = read_sources(arguments.repos) if arguments.repos else _sources_in(clones)
    sources = [source for source in sources if source.use != "test" or arguments.forecast]
    for source in sources:
        find_clone(clones, source.repo)
    seed = Rules.seed if arguments.seed is None else arguments.seed
    rules = Rules(arguments.limit or Rules.cases, seed, arguments.paper_filters, arguments.forecast)
    _claim(out, rules)
    say(*in_parallel(partial(_mine, clones, out, rules), sources, "Mining"))


def _sources_in(clones: Path) -> list[Source]:
    marks = ("*/.git", "*/*/.git", "*/objects", "*/*/objects")
    folders = {
        mark.parent.relative_to(clones) for pattern in marks for mark in clones.glob(pattern)
    }
    names = sorted(folder.as_posix() for folder in folders if folder.name != ".git")
    if not names:
        raise UntangleError(f"there are no clones in {clones}; name the folder that holds them")
    return [Source(name) for name in names]


def _claim(out: Path, rules: Rules) -> None:
    """A resumed run must not mix cases that were mined by different rules."""
    out.mkdir(parents=True, exist_ok=True)
    file = out / "rules.txt"
    if file.exists() and file.read_text().strip() != repr(rules):
        raise UntangleError(
            f"{out} holds cases mined by other rules (see {file}); name a new folder"
        )
    file.write_text(f"{rules!r}\n")


def _mine(clones: Path, out: Path, rules: Rules, source: Source) -> str:
    file, clone = out / (source.repo.replace("/", "+") + ".jsonl"), find_clone(clones, source.repo)
    if rules.forecast:
        if not file.exists():
            write_rows(file, mine_samples(source, clone, rules.cases, rules.seed))
        return f"{source.repo}: {len(file.read_bytes().splitlines()):,} functions and classes"
    if not file.exists():
        write_rows(file, map(asdict, mine(source, clone, rules)))
    tangled = [len(case.commits) > 1 for case in read_cases(file)]
    return f"{source.repo}: {tangled.count(False):,} single and {sum(tangled):,} tangled cases"
