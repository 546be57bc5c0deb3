"""What a proposal needs from outside the change: history, settings and the model."""

from collections.abc import Callable, Collection
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from utango_hook.background import in_background
from utango_hook.change.diff import Change
from utango_hook.git.log import recent_edits, recent_subjects
from utango_hook.git.repo import Repo
from utango_hook.mechanical.kinds import Mentions
from utango_hook.settings import Settings

if TYPE_CHECKING:
    from utango_hook.model.analysis import Analysis
    from utango_hook.propose.other_files import OtherFiles


class Context(NamedTuple):
    """The defaults are those of a repository without history."""

    settings: Settings = Settings()
    edits: Callable[[list[str | None]], list[set[int]]] = lambda _: []
    subjects: Callable[[], list[str]] = list
    left_out: Collection[str] = ()
    # Whether a file, other than those given, uses a name that is defined at some path.
    is_used: Callable[[Collection[str | None], bytes, str], bool] = lambda *_: False

    def mentions(self, change: Change) -> Mentions:
        return partial(self.is_used, set(change.old_paths))

    def analyse(self, change: Change, is_fine: bool = False) -> Analysis:
        history = in_background(partial(self.edits, change.old_paths))
        from utango_hook.model.analysis import Analysis  # Late: most commits stop at the gate.
        from utango_hook.model.loading import start_loading

        ignored, model = self.settings.ignored(change), self.settings.model
        # With two hunks the network is nearly always needed. It loads while the graph is built.
        if sum(len(file.hunks) or 1 for n, file in enumerate(change.files) if n not in ignored) > 1:
            start_loading(model)
        return Analysis(change, history, model, ignored, is_fine)


def context_for(
    repo: Repo, base: str | None, settings: Settings, left_out: Collection[str] = ()
) -> Context:
    subjects = cache(partial(recent_subjects, repo, base))

    @cache
    def other_files() -> OtherFiles:
        from utango_hook.propose.other_files import OtherFiles  # Late: only a rename asks.

        return OtherFiles(repo, base)

    edits = partial(recent_edits, repo, base)
    return Context(
        settings, edits, subjects, left_out, lambda *asked: other_files().mention(*asked)
    )
