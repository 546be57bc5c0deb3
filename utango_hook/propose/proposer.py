"""From the model's judgement to groups of lines."""

from collections import Counter, defaultdict
from functools import cached_property

from utango_hook.change.diff import NEW, Line
from utango_hook.change.roles import Role
from utango_hook.model.analysis import Analysis
from utango_hook.model.card import HIGH, LOW, MEDIUM
from utango_hook.plan.groups import Group
from utango_hook.plan.order import Need, Parts, workable
from utango_hook.propose.followers import Held, followers_labels
from utango_hook.propose.needs import needs_of
from utango_hook.propose.reasons import reasons_for
from utango_hook.propose.subjects.convention import Convention
from utango_hook.propose.subjects.rules import draft

_LEADERS = (Role.SOURCE, Role.DOC)
_STRICTER = {HIGH: MEDIUM, MEDIUM: LOW, LOW: LOW}
_UNSURE_MARGIN = 0.5
_EXTRA_CUTS = 12


class Proposer:
    def __init__(self, analysis: Analysis, convention: Convention, sensitivity: str) -> None:
        self.analysis, self.convention, self.sensitivity = analysis, convention, sensitivity
        self.change = analysis.change
        self._lines = list(self.change.lines())

    @cached_property
    def needs(self) -> list[Need]:
        return needs_of(self.analysis.delta)

    @cached_property
    def best_parts(self) -> Parts:
        analysis = self.analysis
        if len(analysis.units) > 1 and analysis.probability > analysis.card.split_above:
            return self.parts_of(analysis.judgement.labels)
        return [frozenset(self._lines)] if self.change.files else []

    @property
    def is_tangled(self) -> bool:
        """Code often needs the tests, CI or upgrade beside it, so those take stronger evidence."""
        if not self.analysis.is_alarming(self.sensitivity) or len(self.best_parts) < 2:
            return False
        roles = [treatment.role for treatment in self.analysis.delta.treatments]
        held = [{roles[line.file] for line in part} for part in self.best_parts]
        others = [part for part, own in zip(self.best_parts, held) if own.isdisjoint(_LEADERS)]
        if len(held) - len(others) > 1:
            return True
        are_new_tests = all(n.side == NEW and roles[n.file] is Role.TEST for p in others for n in p)
        is_tested = are_new_tests and any(
            Role.SOURCE in own and Role.TEST not in own for own in held
        )
        return not is_tested and self.analysis.is_alarming(_STRICTER[self.sensitivity])

    @property
    def split_parts(self) -> Parts:
        """The best split, supposing that there is one."""
        if len(self.analysis.units) < 2:
            return self.best_parts
        parts = self._forced(self.analysis.judgement.labels)
        return parts if len(parts) > 1 else self.parts_for(2)

    def parts_for(self, count: int) -> Parts:
        """`count` groups, or as near below it as the units and their needs allow."""
        best = self.best_parts if len(self.best_parts) <= count else [frozenset(self._lines)]
        units = len(self.analysis.units)
        for clusters in range(min(count, units), min(count + _EXTRA_CUTS, units) + 1):
            if len(best) == count or units < 2:
                break
            from utango_hook.model.cluster import cut

            parts = self._forced(cut(self.analysis.judgement.merges, clusters))
            best = parts if len(best) < len(parts) <= count else best
        return best

    def _forced(self, labels: list[int]) -> Parts:
        """Unasked, groups that need each other are taken for one concern. Asked, units move."""
        from utango_hook.propose.cycles import MOST_GROUPS, without_cycles  # Late: it loads numpy.

        parts = self.parts_of(labels)
        if len(parts) < len(set(labels)) <= MOST_GROUPS:
            return self.parts_of(without_cycles(self.analysis, labels, self.needs))
        return parts

    def group(self, lines: frozenset[Line]) -> Group:
        message = self.convention.format(draft(self.analysis, lines))
        return Group(lines, message, reasons_for(self.analysis, lines))

    def unsure(self, parts: Parts) -> set[Line]:
        """Lines that would fit another group nearly as well, or fit their own badly."""
        units = self.analysis.units
        if len(units) < 2 or len(parts) < 2:
            return set()
        similarity = self.analysis.prediction.similarity
        members = [[i for i, unit in enumerate(units) if unit.lines[0] in part] for part in parts]
        members = [own for own in members if own]
        fits = [similarity[:, own].mean(axis=1).tolist() for own in members]
        found = set()
        for own, own_fits in zip(members, fits):
            for index in own:
                rival = max((other[index] for other in fits if other is not own_fits), default=-1)
                if peers := len(own) - 1:
                    fit = (own_fits[index] * len(own) - similarity[index, index]) / peers
                else:
                    fit = self.analysis.card.threshold
                if fit - rival < _UNSURE_MARGIN / (1 if peers else 2):
                    found.update(units[index].lines)
        return found

    def label_of(self, labels: list[int]) -> dict[Line, int]:
        """From a label for each unit to one for each line."""
        label_of = {
            n: label for unit, label in zip(self.analysis.units, labels) for n in unit.lines
        }
        held: Held = defaultdict(Counter)
        for line, label in label_of.items():
            held[line.file][label] += 1
        followed = followers_labels(self.analysis.delta, held)
        return {n: followed[n.file] if n.file in followed else label_of[n] for n in self._lines}

    def parts_of(self, labels: list[int]) -> Parts:
        members = defaultdict(list)
        for line, label in self.label_of(labels).items():
            members[label].append(line)
        parts = sorted(map(frozenset, members.values()), key=len, reverse=True)
        return workable(self.change, parts, self.needs)
