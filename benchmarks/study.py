"""The UTango paper's ablations, as short training runs scored on the three test lists."""

import random
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from utango_hook.model import runtime
from utango_hook.model.analysis import Analysis
from utango_hook.model.features.graph import graph_arrays
from utango_hook.parallel import in_parallel
from utango_hook.training.cases import read_cases, read_mined
from utango_hook.training.config import PAPER, SHIPPED, Config
from utango_hook.training.examples import Example, load_examples, open_clone, read_case
from utango_hook.training.fit import new_network
from utango_hook.training.measures import Outcome, intervals, means
from utango_hook.training.pipeline import Trained, outcomes, train

CORPUS = Path(__file__).parent.parent / "corpus"
HOPS = range(1, 6)
COLUMNS = ("accuracy", "ari", "exact", "shared_ari", "whole")
PAPER_CASES = 2500


def at_each_depth(clones: Path, example: Example) -> dict[int, Example]:
    analysis = Analysis(read_case(open_clone(clones, example.case.repo), example.case))
    graphs = {k: graph_arrays(analysis.delta, analysis.profiles, k) for k in HOPS}
    return {k: example._replace(arrays=example.arrays | graphs[k]) for k in HOPS}


def fitted(config: Config, training: list[Example], validation: list[Example]) -> Trained:
    return train(new_network(config, training), training, validation, lambda _: None)


def on(examples: list[Example], model: Trained, **changes: bool) -> list[Outcome]:
    return outcomes(runtime.Network(model.onnx), model.card._replace(**changes), examples)


def rows(cases: Path, clones: Path) -> Iterator[tuple[str, list[Outcome]]]:
    load = partial(load_examples, clones=clones, store=cases / "features", hops=SHIPPED.hops)
    mined = load(read_mined(cases, 400))
    training = [e for e in mined if e.case.split == "train"]
    validation = [e for e in mined if e.case.split != "train"]
    lists = {
        name: load(read_cases(CORPUS / f"{name}.jsonl")) for name in ("csharp", "java", "unseen")
    }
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
    deep = list(in_parallel(partial(at_each_depth, clones), tangled + test, "Widening contexts"))
    for k in HOPS:
        examples = [found[k] for found in deep]
        model = fitted(replace(PAPER, hops=k), examples[:PAPER_CASES], [])
        yield f"the paper's, k = {k}", on(examples[PAPER_CASES:], model)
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
