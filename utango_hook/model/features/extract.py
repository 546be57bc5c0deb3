"""One feature extractor, for training and for use."""

from typing import NamedTuple

import numpy as np

from utango_hook.graph.delta import Delta
from utango_hook.model.arrays import Array
from utango_hook.model.features.clones import clone_sets
from utango_hook.model.features.flows import flow_evidence
from utango_hook.model.features.graph import graph_arrays
from utango_hook.model.features.messages import message_arrays
from utango_hook.model.features.pairs import pair_evidence
from utango_hook.model.features.term_arrays import term_arrays
from utango_hook.model.features.terms import Term, Usage, terms_of, usage_of
from utango_hook.model.features.units import unit_arrays
from utango_hook.model.profiles import Profile

# Raise it when the inputs change, as cached ones no longer fit. Models that users trained are fed
# by name, so an input keeps its meaning for good and a new one gets a new name.
FEATURES_VERSION = 3


class Features(NamedTuple):
    """`arrays` are the model's inputs. The rest explains its answer."""

    arrays: dict[str, Array]
    evidence: dict[str, Array]
    terms: list[dict[Term, int]]
    usage: Usage
    clones: list[list[int]]


def extract(delta: Delta, profiles: list[Profile], edits: list[set[int]], hops: int) -> Features:
    """`edits` lists, for each recent commit, the changed files that it edited too."""
    terms = [terms_of(profile, delta.change.files[profile.unit.file]) for profile in profiles]
    usage = usage_of(delta, profiles)
    clones = clone_sets([profile.net for profile in profiles])
    evidence = pair_evidence(delta, profiles, terms, usage, edits, clones)
    arrays = {
        **graph_arrays(delta, profiles, hops),
        **unit_arrays(delta, profiles, usage, edits),
        **term_arrays(profiles, terms, usage),
        **message_arrays(terms),
        "pair_features": _in_bytes(list(evidence.values())),
        "flow_features": _in_bytes(flow_evidence(delta, profiles)),
    }
    return Features(arrays, evidence, terms, usage, clones)


def _in_bytes(matrices: list[Array]) -> Array:
    shares = np.stack(matrices, axis=-1, dtype=np.float32).clip(0, 1)
    return np.asarray(np.rint(shares * 255), np.uint8)
