"""Everything the model finds in one change. Each part is worked out when it is first asked for."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import TYPE_CHECKING

from utango_hook.change.diff import Change
from utango_hook.graph.delta import build_delta
from utango_hook.model.card import SHIPPED, Card, read_card
from utango_hook.model.loading import load_network
from utango_hook.model.profiles import Profile, profile_of
from utango_hook.model.statements import refined
from utango_hook.model.units import find_units

if TYPE_CHECKING:
    from utango_hook.model.features.extract import Features
    from utango_hook.model.judgement import Judgement
    from utango_hook.model.runtime import Prediction


class Analysis:
    """A change of one unit never loads numpy or the network, which take most of a run's time."""

    def __init__(
        self,
        change: Change,
        recent_edits: Callable[[], list[set[int]]] = list,
        model: str = SHIPPED,
        ignored: Collection[int] = (),
        is_fine: bool = False,
    ) -> None:
        self.change, self.model, self._recent_edits = change, model, recent_edits
        self.delta = build_delta(change, ignored)
        self.units = find_units(self.delta, is_fine)
        finer = self.units if is_fine else refined(self.units, self.delta)
        if len(finer) > len(self.units) and self.card.cuts_statements:
            self.units = finer

    @cached_property
    def card(self) -> Card:
        return read_card(self.model)

    @cached_property
    def profiles(self) -> list[Profile]:
        return [profile_of(self.delta, unit) for unit in self.units]

    @cached_property
    def features(self) -> Features:
        from utango_hook.model.features.extract import extract

        return extract(self.delta, self.profiles, self._recent_edits(), self.card.hops)

    @cached_property
    def prediction(self) -> Prediction:
        arrays = self.features.arrays  # First, as the network may still be loading.
        return load_network(self.model).predict(arrays)

    @cached_property
    def judgement(self) -> Judgement:
        from utango_hook.model.judgement import judge

        return judge(self.prediction, self.features.arrays, self.features.clones, self.card)

    @property
    def probability(self) -> float:
        return self.card.probability(self.judgement.score) if len(self.units) > 1 else 0.0

    def is_alarming(self, sensitivity: str) -> bool:
        return len(self.units) > 1 and self.probability > self.card.alarm_above[sensitivity]
