"""From what the user asked for to a source and its plan, and on to the commits."""

from functools import cached_property
from typing import NamedTuple

from utango_hook.errors import UntangleError
from utango_hook.forecast.outlook import for_marks
from utango_hook.forecast.ranking import Forecast, touched_by
from utango_hook.git.commits import Commit
from utango_hook.git.repo import Repo
from utango_hook.git.working_files import Pathspec
from utango_hook.output import complain
from utango_hook.plan.groups import Destination, Plan
from utango_hook.plan.json_format import from_document
from utango_hook.plan.json_layers import Document
from utango_hook.plan.order import dependencies
from utango_hook.propose.adviser import Adviser
from utango_hook.propose.context import Context, context_for
from utango_hook.propose.layering import layering_in
from utango_hook.propose.wishes import Wish, proposal_for
from utango_hook.rewrite.branch.folding import Folded, folded_or_refused
from utango_hook.rewrite.branch.own_commits import commits_back_to, own_commits, recent_commits
from utango_hook.rewrite.committing import Done, Options, commit_plan
from utango_hook.rewrite.drafter import Drafter
from utango_hook.rewrite.saved_plan import forget_plan
from utango_hook.rewrite.sources.commits import Commits
from utango_hook.rewrite.sources.source import Source
from utango_hook.rewrite.sources.uncommitted import Files, Index, WorkingFiles
from utango_hook.rewrite.verify.passing_plan import verify, verify_folded
from utango_hook.settings import Settings, read_settings
from utango_hook.text import counted


class Request(NamedTuple):
    """`document` is an edited plan."""

    commit: str | None = None
    files: Files | None = None
    pathspec: Pathspec = Pathspec()
    wish: Wish = Wish()
    document: Document | None = None
    is_on_screen: bool = False
    absorbs: bool = False
    base: str | None = None
    force: bool = False

    @property
    def is_plain(self) -> bool:
        """Nothing is said about the groups, so earlier work on them can go on."""
        return not (self.document or self.wish.groups or self.wish.messages)


def source_for(repo: Repo, request: Request) -> Source:
    planned = request.document or {}
    pathspec = request.pathspec
    if not pathspec.paths:
        pathspec = Pathspec(planned.get("paths", ()), planned.get("folder", ""))
    files = next((own for own in Files if own == planned.get("files")), request.files)
    if revision := request.commit or planned.get("target"):
        if files or pathspec.paths:
            raise UntangleError("--commit splits whole commits; drop it, or -a, -A and the paths")
        return Commits(repo, revision)
    if not files:
        staged = Index(repo, pathspec)
        if staged.change.files or planned or not (pathspec.paths or request.is_on_screen):
            return staged
    if request.is_on_screen and not planned and files is not Files.ALL:
        files = Files.LISTED
    return WorkingFiles(repo, pathspec, files or Files.TRACKED)


class Planning:
    """An edited plan is applied literally, so it needs neither the graph nor the model."""

    def __init__(self, repo: Repo, request: Request) -> None:
        self.repo, self.request, self.source = repo, request, source_for(repo, request)

    @property
    def has_nothing(self) -> bool:
        return not self.source.change.files and not self.request.document

    @cached_property
    def settings(self) -> Settings:
        return read_settings(self.repo)

    @cached_property
    def context(self) -> Context:
        return context_for(self.source.store, self.source.base, self.settings, self.source.left_out)

    @cached_property
    def proposal(self) -> tuple[Adviser, Plan]:
        source, request = self.source, self.request
        if request.absorbs:
            from utango_hook.rewrite.branch.absorb_plan import absorb_plan  # Late: it loads numpy.

            return absorb_plan(source, self.context, self.branch, request.force)
        if (
            request.is_plain
            and (tidy := source.tidied(self.settings))
            and len(tidy.groups) > request.wish.is_split
        ):
            context = self.context
            return Adviser(context, source.change, layering_in(tidy.change, context)), tidy
        wish = request.wish._replace(is_split=request.wish.is_split or request.is_on_screen)
        adviser, plan = proposal_for(self.context, source.change, wish)
        if plan.groups and len(plan.committed) < (wish.groups or 0):
            complain(
                f"this change divides into no more than {counted(len(plan.groups), 'group')} that "
                "can stand alone; move single lines on the screen or in a plan"
            )
        if plan.groups:
            plan = source.with_own_messages(plan, bool(wish.messages))
        return adviser, plan

    @cached_property
    def branch(self) -> list[Commit]:
        """The earlier commits to which a group can go."""
        if self.request.absorbs:
            return own_commits(self.repo, self.request.base)
        return recent_commits(self.repo) if self.source.stays else []

    def dependencies(self, plan: Plan) -> list[list[int]]:
        """For each group, the numbers of the earlier ones that it cannot do without."""
        needs = self.proposal[0].over(plan.change).needs
        found = dependencies(plan.change, [group.lines for group in plan.groups], needs)
        return [sorted(earlier + 1 for earlier in own) for own in found]

    @cached_property
    def drafter(self) -> Drafter | None:
        return Drafter(self.source, self.settings.drafter) if self.settings.drafter else None

    def forecasts(self, waits: bool = True) -> list[Forecast]:
        change = self.source.change
        parts = [touched_by(change, change.lines())]
        return for_marks(self.repo, self.source.tip, parts, self.settings.model, waits=waits)

    def plan(self) -> Plan:
        """The screen asks the drafter by itself, in the background."""
        source, request = self.source, self.request
        if request.document:
            return from_document(
                request.document, source.change, source.fingerprint, source.passing
            )
        adviser, plan = self.proposal
        if request.is_on_screen or not self.drafter:
            return plan
        ours = [g.lines for g in plan.committed if g.message == adviser.group(g.lines).message]
        drafts = self.drafter.drafts(plan, ours)
        if self.drafter.failure:
            complain(self.drafter.failure)
        groups = (g._replace(message=drafts.get(g.lines, g.message)) for g in plan.groups)
        return plan._replace(groups=tuple(groups))

    def commit(self, plan: Plan, options: Options, test: str | None, folds: bool = False) -> Done:
        """`test` is a command that every commit has to pass. `folds` folds fix-ups in at once."""
        source = self.source
        if source.stays and all(group.destination is Destination.NONE for group in plan.groups):
            return Done([], [f"Every group stays {source.stays}, so nothing was committed."])
        if (
            plan.committed
            and source.is_unchanged_by(plan)
            and not (options.sign or options.signoff or options.branches)
        ):
            if len(plan.groups) > 1:
                return Done([], ["There is nothing to improve, so these commits stay as they are."])
            return Done(
                [], ["This commit is one concern and was left as it is. --split splits it anyway."]
            )
        result = self._folded(plan) if any(group.target for group in plan.committed) else []
        if test and folds and result:
            verify_folded(source, result, test)
        elif test and plan.committed:
            source.replaced(options.force)  # Its refusal comes before the long wait.
            verify(source, plan, test)
        done = commit_plan(source, plan, options, result if folds else ())
        if result and not folds:
            start = result[0].commit.parent
            done.notes.append(
                f"To fold them in: git rebase -i --autosquash {start[:10] if start else '--root'}"
            )
        forget_plan(source)
        return done

    def _folded(self, plan: Plan) -> list[Folded]:
        """It refuses fix-ups that would conflict."""
        if not self.source.stays:
            raise UntangleError("a part of an existing commit cannot be a fix-up; drop `fixup`")
        branch = commits_back_to(self.repo, {str(group.target) for group in plan.committed})
        branch = self.branch if self.request.absorbs else branch
        return folded_or_refused(self.repo, branch, plan, self.source.checked_trees(plan))
