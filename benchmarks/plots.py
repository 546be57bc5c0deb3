"""Draw the reliability and embedding plots in docs/. It needs matplotlib."""

import json
from argparse import ArgumentParser
from itertools import islice
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from study import as_mined

from utango_hook.model.card import SHIPPED, TANGLED_SHARE, read_card
from utango_hook.model.loading import load_network
from utango_hook.training.cases import read_cases
from utango_hook.training.examples import example_of, open_clone, read_case

PROJECT = Path(__file__).parent.parent
EDGES = [0, 0.05, 0.15, 0.3, 0.45, 0.6, 0.8, 1]


def reliability(reports: dict) -> plt.Figure:
    figure, axes = plt.subplots(figsize=(4.6, 4.2), layout="constrained")
    axes.plot([0, 1], [0, 1], ":", color="grey")
    for name, report in reports.items():
        single, tangled = (report["probabilities"][kind] for kind in ("single", "tangled"))
        is_tangled = np.arange(len(single + tangled)) >= len(single)
        weights = np.where(
            is_tangled, TANGLED_SHARE / len(tangled), (1 - TANGLED_SHARE) / len(single)
        )
        total, said, true = (
            np.histogram(single + tangled, EDGES, weights=weights * values)[0]
            for values in (1, np.array(single + tangled), is_tangled)
        )
        axes.plot(said / total, true / total, "o-", label=name)
    axes.set(xlabel="probability", ylabel="share that is tangled")
    axes.legend()
    return figure


def embeddings(clones: Path) -> plt.Figure:
    """The first six tangled cases of unseen.jsonl that have 12 to 40 units."""
    figure, grid = plt.subplots(2, 3, figsize=(8, 4.6), layout="constrained")
    cases = (c for c in read_cases(PROJECT / "corpus/unseen.jsonl") if len(c.commits) > 1)
    examples = (
        example_of(
            read_case(open_clone(clones, c.repo), c), as_mined(clones, c), read_card(SHIPPED).hops
        )
        for c in cases
    )
    fitting = (example for example in examples if example and 12 <= len(example.counts) <= 40)
    for axes, example in zip(grid.flat, islice(fitting, grid.size)):
        vectors = load_network(SHIPPED).predict(example.arrays).embeddings
        directions, lengths, _ = np.linalg.svd(vectors - vectors.mean(0))
        for concern, marker in enumerate("o^s"):
            own = (example.counts.argmax(1) == concern) & example.counts.any(1)
            axes.scatter(*(directions[own, :2] * lengths[:2]).T, marker=marker, alpha=0.7)
        axes.set(xticks=[], yticks=[])
        axes.set_title(f"{example.case.repo} {example.case.commits[-1][:7]}", fontsize=9)
    return figure


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="the output of `git untangle evaluate --json`")
    parser.add_argument("--clones", type=Path, required=True)
    options = parser.parse_args()
    reliability(json.loads(options.report.read_text())).savefig(PROJECT / "docs/reliability.png")
    embeddings(options.clones).savefig(PROJECT / "docs/embeddings.png")
