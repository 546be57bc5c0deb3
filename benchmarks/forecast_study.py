"""The change-prediction thesis's four questions, on the test repositories."""

import random
import re
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from torch import Tensor
from torch.nn.functional import softplus

from utango_hook.forecast.features import CONVENTIONAL, OWN_PAST, SIZE
from utango_hook.forecast.runtime import Forecaster
from utango_hook.model.arrays import Array
from utango_hook.model.card import SHIPPED
from utango_hook.training.forecast.measures import measures
from utango_hook.training.forecast.pipeline import LARGE_ENCODER_RATE, code_encoder
from utango_hook.training.forecast.regression import Recipe, Regression, squared_error
from utango_hook.training.forecast.samples import Sample, read_samples

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
FEW, TESTED = 3000, 4000  # What the English encoder can read in a few minutes.
OPERANDS = re.compile(r"(?<![\w.])([A-Za-z_][\w.]*) (-|/|%|<=?|>=?) (\w[\w.]*)(?![\w.(\[])")
SEEN_CHARACTERS = 300


def forecasts(training: list[Sample], test: list[Sample], code: str) -> Iterator[tuple[str, Array]]:
    few = random.Random(0).sample(training, FEW)
    plain = Recipe(paced=False)
    text = replace(plain, encoder=code, columns=(SIZE,))
    short = replace(text, batch=16)
    english = replace(short, encoder=ENGLISH, encoder_rate=LARGE_ENCODER_RATE)
    inputs = [sample.definition for sample in test], [sample.features for sample in test]
    yield "**shipped: code and history**", np.array(Forecaster(SHIPPED).expected(*inputs))
    for name, recipe, samples in (
        ("conventional", replace(plain, columns=(CONVENTIONAL,)), training),
        ("own past changes", replace(plain, columns=(SIZE, OWN_PAST)), training),
        ("counts and history, no encoder", Recipe(), training),
        ("code, fine-tuned", text, training),
        ("code, frozen", replace(text, frozen=True, epochs=3), training),
        ("code, fine-tuned, MSE loss", replace(text, loss=squared_error), training),
        ("code, fine-tuned, few samples", short, few),
        ("English, fine-tuned, few samples", english, few),
        ("code, frozen, few samples", replace(short, frozen=True, epochs=3), few),
        ("English, frozen, few samples", replace(english, frozen=True, epochs=3), few),
    ):
        yield name, Regression(recipe).fit(samples).expected(test)


def with_swaps(samples: list[Sample], classes: bool) -> list[Sample]:
    """Each distinct one twice: as it is, and with two operands swapped in one of its methods."""
    found, draw = [], random.Random(0)
    for sample in {sample.definition.text: sample for sample in samples}.values():
        own = sample.definition
        texts = own.methods if classes else [own.text]
        places = [n for n, text in enumerate(texts) if OPERANDS.search(text[:SEEN_CHARACTERS])]
        if own.is_class is classes and places and (not classes or len(own.text) > 900):
            swapped, place = list(texts), draw.choice(places)
            swapped[place] = OPERANDS.sub(r"\3 \2 \1", texts[place], count=1)
            wrong = own._replace(methods=swapped) if classes else own._replace(text=swapped[0])
            found += [sample, sample._replace(definition=wrong)]
    return found


def swap_loss(_: list[int], scores: Tensor) -> Tensor:
    """Twins differ in the swap alone, so their difference shows it; `scores` alternate."""
    return softplus(scores[0::2] - scores[1::2]).mean()


def swap_accuracies(training: list[Sample], test: list[Sample], code: str) -> Iterator[str]:
    model = Regression(Recipe(code, epochs=12, batch=32, rate=1e-3, encoder_rate=1e-3))
    model.learn_text(with_swaps(training, False) + with_swaps(training, True), swap_loss, run=2)
    for classes, name in ((False, "methods"), (True, "pooled classes")):
        right, wrong = model.expected(with_swaps(test, classes)).reshape(-1, 2).T
        accuracy = np.mean(np.sign(wrong - right) + 1) / 2
        yield f"Swapped operands, {len(right):,} pairs of {name}: {accuracy:.3f} told apart"


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=Path, required=True)
    store = parser.parse_args().cases
    everything = read_samples(store)
    training, held_out = ([s for s in everything if s.split == use] for use in ("train", "test"))
    test, code = random.Random(0).sample(held_out, TESTED), code_encoder(training, store, print)
    is_class = np.array([sample.definition.is_class for sample in test])
    print(f"{len(training):,} to train; {len(test):,} to test, {is_class.sum()} of them classes")
    for name, expected in forecasts(training, test, code):
        cells = list(measures(expected, test).values())
        for wanted in (~is_class, is_class):
            chosen = [sample for sample, keep in zip(test, wanted) if keep]
            cells.append(measures(expected[wanted], chosen)["deviance"])
        print("|", " | ".join([name, *(f"{cell:.3f}" for cell in cells)]), "|", flush=True)
    print(
        *swap_accuracies(
            training, held_out + [s for s in everything if s.split == "validation"], code
        ),
        sep="\n",
    )
