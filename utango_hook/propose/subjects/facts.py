"""The facts about a group of lines that a subject is drafted from."""

import re
from collections import Counter, defaultdict
from functools import cached_property

from utango_hook.change.diff import NEW, OLD, FileChange, Line
from utango_hook.change.roles import Role
from utango_hook.change.words import is_name, names
from utango_hook.graph.nodes import Kind, Node
from utango_hook.model.analysis import Analysis
from utango_hook.model.card import INTENTS
from utango_hook.model.profiles import Profile, profile_of
from utango_hook.propose.quoting import quoting_for

# What a commit is about, when it touches several kinds of file.
_PRECEDENCE = (Role.SOURCE, Role.BUILD, Role.TEST, Role.CI, Role.SETTINGS, Role.DOC)
_TEST_SCOPE = re.compile(rb"tests?$|[Tt]est[_A-Z]")


class Facts:
    """`main` are the pieces in the leading kind of file, and `largest` the weightiest of them."""

    def __init__(self, analysis: Analysis, lines: frozenset[Line]) -> None:
        self.analysis, self.lines = analysis, lines
        self.quoting = quoting_for(analysis)
        self._members: list[int] = []
        self.by_role: dict[Role, list[Profile]] = defaultdict(list)
        for index, unit in enumerate(analysis.units):
            if own := [line for line in unit.lines if line in lines]:
                self._members.append(index)
                piece = unit._replace(lines=own)
                profile = (
                    analysis.profiles[index] if piece == unit else profile_of(analysis.delta, piece)
                )
                scopes = [scope for scope in profile.scopes if self.quoting.allows(scope.name)]
                self.by_role[self._role_of(profile)].append(profile._replace(scopes=scopes))
        self.role = next((r for r in (*_PRECEDENCE, *Role) if r in self.by_role), Role.GENERATED)
        self.main = self.by_role[self.role]

    def file(self, profile: Profile) -> FileChange:
        return self.analysis.change.files[profile.unit.file]

    def scopes(self, node: Node) -> list[Node]:
        """The named things that it is or lies in, innermost first, as far as we may quote them."""
        return [outer for outer in node.lineage() if outer.name and self.quoting.allows(outer.name)]

    def _role_of(self, profile: Profile) -> Role:
        """Tests also live inside source files, as in Rust."""
        role = self.analysis.delta.treatments[profile.unit.file].role
        is_test = any(_TEST_SCOPE.match(scope.name) for scope in profile.scopes)
        return Role.TEST if role is Role.SOURCE and is_test else role

    @cached_property
    def largest(self) -> Profile:
        def weight(profile: Profile) -> tuple[bool, int]:
            is_code = any(node.kind not in (Kind.IMPORT, Kind.COMMENT) for node in profile.nodes)
            return is_code, sum(map(len, profile.net))

        return max(self.main, key=weight)

    @cached_property
    def files(self) -> list[FileChange]:
        return [self.analysis.change.files[i] for i in sorted({p.unit.file for p in self.main})]

    @cached_property
    def nodes(self) -> list[Node]:
        """Those with a word on their changed lines."""
        has_word = self.analysis.change.has_word
        return [n for p in self.main for n in p.nodes if any(map(has_word, n.lines))]

    @cached_property
    def net(self) -> tuple[Counter[bytes], Counter[bytes]]:
        """The names that go and come, commonest first."""
        old, new = (
            Counter(name for p in self.main for name in p.net[side].elements() if is_name(name))
            for side in (OLD, NEW)
        )
        return old - new, new - old

    def text(self, side: int) -> list[bytes]:
        return [line for profile in self.main for line in profile.lines[side]]

    @property
    def has_whole_files(self) -> bool:
        counts = Counter(line.file for line in self.lines)
        return all(counts[p.unit.file] >= self.file(p).size for p in self.main)

    def definitions(self, side: int) -> list[Node]:
        """What only that version defines outside functions: types first, then the longest."""
        theirs = {name for node in self.nodes if node.label != side for name in node.defines}
        found = [
            node
            for node in self.nodes
            if node.label == side
            and node.kind is not Kind.IMPORT
            and (node.kind is Kind.FUNCTION or not node.is_local)
            and (name := defined(node))
            and name not in theirs
            and self.quoting.allows(name)
            and any(line.number == node.first for line in node.lines)
            and self.net[side].keys() & names(name)
        ]
        return sorted(found, key=lambda n: (n.kind is not Kind.TYPE, not n.name, n.first - n.last))

    @cached_property
    def intent(self) -> str:
        """The model's guess at why source code changed."""
        if len(self.analysis.units) < 2 or not self._members:
            return "fix"
        scores = self.analysis.prediction.intents[self._members].mean(axis=0)
        return max(("fix", "feat", "refactor"), key=lambda intent: scores[INTENTS.index(intent)])


def defined(node: Node) -> bytes:
    return node.name or (node.defines[0] if node.defines else b"")
