"""A source knows whether it is still current, and how to finish."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from hashlib import sha256

from utango_hook.change.diff import Change, FileChange
from utango_hook.errors import UntangleError
from utango_hook.git.head import current_branch, read_state, require_unlocked
from utango_hook.git.hooks import Hooks
from utango_hook.git.refs import Move
from utango_hook.git.repo import Repo
from utango_hook.git.scratch import keep_objects
from utango_hook.plan.groups import Plan
from utango_hook.plan.json_layers import Document
from utango_hook.rewrite.plan_trees import build_trees
from utango_hook.rewrite.records import objects_between
from utango_hook.rewrite.replaced_commits import Replaced
from utango_hook.rewrite.split_record import IndexMove, move_undoably
from utango_hook.settings import Settings

TOO_LATE = "after the plan was made, so nothing was done; run it again"


class Source(ABC):
    """`head` and `branch` are as they were when the change was read."""

    change: Change
    base: str | None
    name: str | None = None  # What `--commit` takes.
    tip: str | None = None  # The commit that holds the whole change, if there is one.
    stays: str | None = None  # How a group that is not committed is left, if it can be.
    nothing: str  # What to say of an empty change.
    left_out: Collection[str] = ()  # Paths that are listed, and committed only if they are picked.

    def __init__(self, repo: Repo) -> None:
        state = read_state(repo)
        state.require_idle()
        self.repo, self.head, self.branch = repo, state.head, current_branch(repo)
        self.store = repo  # It has the change's objects.
        self._scratch = ExitStack()  # It ends with the source.

    @property
    def described(self) -> Document:
        """The keys by which a plan finds this source again."""
        return {}

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.change, self.base, self.name)

    def checked_trees(self, plan: Plan) -> list[str]:
        """The tree after each group, the uncommitted ones last."""
        if not self.stays and len(plan.committed) < len(plan.groups):
            raise UntangleError(
                "every group of an existing commit must be committed; drop `commit: false`"
            )
        trees = self.trees(plan)
        self.require_current(trees[-1])
        if self.store is not self.repo:
            wanted = [self.repo.tree_of(self.base), *trees[: len(plan.committed)]]
            keep_objects(self.store, self.repo, objects_between(self.store, wanted))
        return trees

    @property
    def passing(self) -> dict[str, FileChange]:
        """Files that change only on the way, and end as they began."""
        return {}

    def tidied(self, settings: Settings) -> Plan | None:
        """For several commits, a plan that starts from them."""
        return None

    def trees(self, plan: Plan) -> list[str]:
        """As `checked_trees`, but unchecked and in the `store`."""
        parts = [group.lines for group in plan.in_effect_order()]
        return build_trees(self.store, self.base, plan.change, parts)

    def index_move(self, plan: Plan, trees: list[str]) -> IndexMove | None:
        """What has to happen to the index when the plan is committed."""
        return None

    def untracked_uses(self, plan: Plan) -> list[list[str]]:
        """For each group, the files that it uses and that stay untracked."""
        return [[] for _ in plan.groups]

    def require_current(self, last_tree: str, culprit: str = "something") -> None:
        require_unlocked(self.repo)
        state = read_state(self.repo)
        state.require_idle()
        if (state.head, current_branch(self.repo)) != (self.head, self.branch):
            raise UntangleError(f"HEAD moved {TOO_LATE}")
        self._require_content(last_tree, culprit)

    @abstractmethod
    def _require_content(self, last_tree: str, culprit: str) -> None: ...

    def replaced(self, force: bool) -> Replaced:
        """The commits that committing this source rewrites; a refusal if it must not."""
        return Replaced()

    def with_own_messages(self, plan: Plan, is_worded: bool) -> Plan:
        """`is_worded` if the user gave the messages."""
        return plan

    def is_unchanged_by(self, plan: Plan) -> bool:
        return False

    @contextmanager
    def shown_to_hooks(self, tree: str) -> Iterator[dict[str, str]]:
        """Variables under which the user's hooks see what is being committed."""
        yield {}

    @abstractmethod
    def run_pre_commit(self, hooks: Hooks, author: Repo, last_tree: str) -> None: ...

    def finish(self, moves: list[Move], first: str | None, index: IndexMove | None) -> None:
        """Make the new commits the branch's, in a way that `undo` takes back."""
        move_undoably(self.repo, moves, first, {}, index)


def fingerprint(change: Change, base: str | None, name: str | None = None) -> str:
    entries = [[entry and tuple(entry) for entry in file[:2]] for file in change.files]
    return sha256(ascii((base, name, entries)).encode()).hexdigest()[:32]
