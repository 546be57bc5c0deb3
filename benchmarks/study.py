"""The UTango paper's ablations, as short training runs scored on the three test lists."""

import random
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from utango_hook.git.log import recent_edits
from utango_hook.git.objects import Pair
from utango_hook.model import runtime
from utango_hook.training.cases import Case, read_cases, read_mined
from utango_hook.training.config import PAPER, SHIPPED, Config
from utango_hook.training.examples import Example, labels_of, load_examples, open_clone, read_case
from utango_hook.training.fit import new_network
from utango_hook.training.measures import Outcome, intervals, means
from utango_hook.training.pipeline import Trained, outcomes, train

CORPUS = Path(__file__).parent.parent / "corpus"
HOPS = range(1, 6)
COLUMNS = ("accuracy", "ari", "exact", "shared_ari", "whole")
PAPER_CASES = 2500


def as_mined(clones: Path, case: Case) -> Case:
    """A listed case, with what mining would have added."""
    repo = open_clone(clones, case.repo)
    change = read_case(repo, case)
    edits = recent_edits(repo, case.base, change.old_paths)
    edited = {
        path: [age for age, own in enumerate(edits) if index in own]
        for index, path in enumerate(change.old_paths)
    }
    files = [Pair(file.old, file.new) for file in change.files]
    return replace(case, labels=labels_of(repo, case), files=files, edited=edited)


def fitted(config: Config, training: list[Example], validation: list[Example]) -> Trained:
    return train(new_network(config, training), training, validation, lambda _: None)


def on(examples: list[Example], model: Trained, **changes: bool) -> list[Outcome]:
    return outcomes(runtime.Network(model.onnx), model.card._replace(**changes), examples)


def rows(cases: Path, clones: Path) -> Iterator[tuple[str, list[Outcome]]]:
    load = partial(load_examples, clones=clones, store=cases / "features", hops=SHIPPED.hops)
    sample = read_mined(cases, 150)
    mined = load(sample)
    training = [e for e in mined if e.case.split == "train"]
    validation = [e for e in mined if e.case.split != "train"]
    listed = {
        name: [as_mined(clones, case) for case in read_cases(CORPUS / f"{name}.jsonl")]
        for name in ("csharp", "java", "unseen")
    }
    lists = {name: load(own) for name, own in listed.items()}
    test, known = [e for found in lists.values() for e in found], lists["csharp"] + lists["java"]
    projects = {example.case.repo for example in known}

    model = fitted(SHIPPED, training, validation)
    yield f"ours, {len(training):,} cases", on(test, model)
    yield "ours with clone voting", on(test, model, clones=True)
    for name in ("context", "graph"):
        config = replace(SHIPPED, **{name: False})
        yield f"ours without the {name}", on(test, fitted(config, training, validation))

    def across_and_within(name: str, config: Config, cases: list[Example]) -> Iterator:
        sides = [[e for e in cases if (e.case.repo in projects) is own] for own in (True, False)]
        size = min(map(len, sides))
        for setting, side in zip(("within", "across"), sides):
            model = fitted(config, random.Random(0).sample(side, size), validation)
            yield f"{name}, {setting} projects, {size:,} cases", on(known, model)

    yield from across_and_within("ours", SHIPPED, training)
    tangled = random.Random(0).sample([e for e in training if e.concerns > 1], PAPER_CASES)
    yield from across_and_within("the paper's", PAPER, tangled)
    yield (
        "the paper's without context",
        on(test, fitted(replace(PAPER, context=False), tangled, [])),
    )
    chosen = {tuple(example.case.commits) for example in tangled}
    for k in HOPS:
        own = load([case for case in sample if tuple(case.commits) in chosen], hops=k)
        model = fitted(replace(PAPER, hops=k), own, [])
        deep = [example for found in listed.values() for example in load(found, hops=k)]
        yield f"the paper's, k = {k}", on(deep, model)
        if k == PAPER.hops:
            yield "the paper's without clone voting", on(test, model, clones=False)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=Path, required=True)
    parser.add_argument("--clones", type=Path, required=True)
    options = parser.parse_args()
    for name, found in rows(options.cases, options.clones):
        mean, spread = means(found), intervals(found)
        cells = (f"{mean[c]:.3f} ± {(spread[c][1] - spread[c][0]) / 2:.3f}" for c in COLUMNS)
        print("|", " | ".join([name, *cells]), "|", flush=True)
