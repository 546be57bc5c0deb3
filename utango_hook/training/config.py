"""Everything that defines a training run."""

import json
from dataclasses import asdict, dataclass, replace

from utango_hook.errors import UntangleError


@dataclass(frozen=True)
class Config:
    # What the model may use.
    hops: int = 2
    graph: bool = True
    context: bool = True
    clones: bool = False  # Voting. The pair evidence has clones anyway, and weighs them better.
    evidence: bool = True  # Typed edges, pair evidence and the head that counts concerns.
    # Sizes.
    vocabulary: int = 6000
    word_width: int = 24
    node_width: int = 32
    unit_width: int = 96
    pair_width: int = 48
    term_heads: int = 10
    rounds: int = 2
    # Optimisation.
    epochs: int = 3  # More overfit: a commit recurs in several cases.
    batch_cases: int = 64
    learning_rate: float = 3e-3
    weight_decay: float = 0.05
    dropout: float = 0.1
    word_dropout: float = 0.15
    count_weight: float = 0.6
    intent_weight: float = 0.15
    subject_weight: float = 0.1
    message_weight: float = 0.6
    usual_units: int = 32
    max_units: int = 100
    start_share: float = 0.0  # Of the first weights in the last ones, so that less is forgotten.
    seed: int = 2027


SHIPPED = Config()
PAPER = Config(clones=True, evidence=False)
TINY = Config(vocabulary=200, unit_width=16, pair_width=16, rounds=1, epochs=8, batch_cases=8)
CONFIGS = {"shipped": SHIPPED, "paper": PAPER, "tiny": TINY}


def config_with(name: str, changes: list[str]) -> Config:
    config = CONFIGS[name]
    for change in changes:
        key, _, text = change.partition("=")
        known = asdict(config)
        if key not in known:
            raise UntangleError(f"`{key}` is not a setting; the settings are {', '.join(known)}")
        try:
            value = type(known[key])(json.loads(text.lower()))
        except ValueError, TypeError:
            raise UntangleError(f"write `{key}` as in {key}={json.dumps(known[key])}") from None
        config = replace(config, **{key: value})
    return config
