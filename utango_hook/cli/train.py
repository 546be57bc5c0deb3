"""`git untangle train`."""

from argparse import Namespace
from pathlib import Path

from utango_hook.cli.evaluate import table_lines
from utango_hook.errors import UntangleError
from utango_hook.files import replacing
from utango_hook.git.repo import Repo
from utango_hook.output import say
from utango_hook.settings import adapted_model
from utango_hook.training.adapt import adapt
from utango_hook.training.cases import read_mined
from utango_hook.training.config import Config, config_with
from utango_hook.training.evaluate import measured
from utango_hook.training.examples import load_examples
from utango_hook.training.fit import new_network
from utango_hook.training.pipeline import train


def run(arguments: Namespace) -> None:
    places = (arguments.cases, arguments.clones, arguments.out)
    if arguments.forecast or arguments.encoder:
        if not (arguments.forecast and arguments.cases and arguments.out):
            raise UntangleError("the forecast's model needs --forecast, --cases and --out")
        _train_forecast(arguments.cases, arguments.encoder, arguments.out)
    elif all(places):
        _train_new(arguments, config_with(arguments.config, arguments.set))
    elif any(places) or arguments.set or arguments.start or arguments.config != "shipped":
        raise UntangleError("a new model needs --cases, --clones and --out; adapting needs none")
    else:
        _adapt(Repo.find(), arguments.limit)


def _train_new(arguments: Namespace, config: Config) -> None:
    cases = read_mined(arguments.cases, arguments.limit)
    store = arguments.cases / "features"
    examples = load_examples(cases, arguments.clones, store, config.hops)
    training = [example for example in examples if example.case.split == "train"]
    validation = [example for example in examples if example.case.split != "train"]
    say(f"Training on {len(training):,} cases; calibrating on {len(validation):,}.")
    network = new_network(config, training, arguments.start)
    trained = train(network, training, validation, say, store / "checkpoint.pt")
    trained.save(arguments.out)
    found = measured([own.case for own in validation], arguments.clones, arguments.out)
    say(*table_lines({"validation": found}), f"Wrote the model to {arguments.out}.")


def _train_forecast(store: Path, encoder: str | None, out: Path) -> None:
    from utango_hook.training.forecast import pipeline
    from utango_hook.training.forecast.measures import measures
    from utango_hook.training.forecast.samples import read_samples

    samples = read_samples(store)
    model = pipeline.train([s for s in samples if s.split == "train"], encoder, store, say)
    pipeline.save(model, out)
    if validation := [sample for sample in samples if sample.split == "validation"]:
        say(*table_lines({"validation": measures(model.expected(validation), validation)}))
    say(f"Wrote the model to {out}.")


def _adapt(repo: Repo, limit: int | None) -> None:
    comparison = adapt(repo, limit, say)
    say(*table_lines({"shipped": comparison.before, "adapted": comparison.after}))
    folder = Path(adapted_model(repo))
    if not comparison.is_better:
        say("The adapted model is no better, or raises more false alarms, so it was discarded.")
        return
    with replacing(folder) as partial:
        comparison.adapted.save(partial)
    say(f"The adapted model is better and now in use. To go back, delete {folder}.")
