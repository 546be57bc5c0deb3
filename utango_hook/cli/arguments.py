"""The command line's grammar. Each command names the module that runs it."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from utango_hook import __version__
from utango_hook.model.card import MEDIUM, SENSITIVITIES
from utango_hook.text import inert

FORMATS = ("text", "json", "markdown", "github", "sarif", "gitlab")
METHODS = ("model", "one", "file", "def-use", "voters", "kernel")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if "invalid choice" in message and "COMMAND" in message:
            message = f"{message.split(' (choose')[0].partition(': ')[2]}; paths go after `--`"
        self.exit(2, inert(f"git-untangle: {message}; see `{self.prog} -h`") + "\n")


def parse(words: list[str]) -> Namespace:
    # As in git, a key is attached to its option, so that `-S` alone takes no following word.
    attached = {"-S": "--gpg-sign=", "--gpg-sign": "--gpg-sign="}
    end = words.index("--") if "--" in words and words[0] != "forecast" else len(words)
    main = parser()
    arguments = main.parse_args([attached.get(word, word) for word in words[:end]])
    arguments.pathspec = words[end + 1 :]
    if arguments.pathspec and arguments.module not in ("split", "stage", "absorb"):
        main.error("this command takes no paths")
    return arguments


def parser() -> ArgumentParser:
    main = _Parser(
        "git untangle",
        "%(prog)s [OPTION...] [-- PATH...]\n       %(prog)s COMMAND ...",
        "Split a tangled change into clean commits.",
        allow_abbrev=False,
    )
    main.set_defaults(module="split")
    main.add_argument("--version", action="version", version=f"git-untangle {__version__}")
    _split_options(main)
    commands = main.add_subparsers(title="commands", metavar="COMMAND", prog=main.prog)

    def command(name: str, summary: str) -> ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(module=name)
        return sub

    stage = command("stage", "stage only the next group, for your own git commit")
    _plan_options(stage, SUPPRESS)
    stage.add_argument("--skip", action="store_true", help="leave out the next waiting group")
    _absorb_options(command("absorb", "send each change to the earlier commit that it mends"))
    undo = command("undo", "take back the last split or partial stage")
    undo.add_argument("--force", action="store_true", default=SUPPRESS, help="even if pushed")
    hook = command("hook", "the pre-commit hook: warn if the pending commit is tangled")
    hook.add_argument("--status", type=_count, default=1, metavar="N", help="exit with N to block")
    install = command("install", "install the plain git hook")
    install.add_argument("--force", action="store_true", help="even in a shared hooks folder")
    command("uninstall", "remove the plain git hook")
    _check_options(command("check", "judge the commits of a pull request"))
    _forecast_options(command("forecast", "rank functions and classes by expected changes"))
    command("demo", "make a scratch repository with a tangled change and untangle it")
    _mine_options(command("mine", "build training cases from local clones"))
    _train_options(command("train", "adapt the model to this repository, or train a new one"))
    _evaluate_options(command("evaluate", "score a model or a baseline on lists of cases"))
    return main


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"`{text}` is not a whole number of 1 or more")
    return int(text)


def _source_options(parser: ArgumentParser, default: Any = None) -> None:
    add = partial(parser.add_argument, dest="files", action="store_const", default=default)
    add("-a", "--all", const="tracked", help="take the tracked files' edits, staged or not")
    add("-A", "--untracked", const="all", help="as -a, with untracked files too")


def _plan_options(parser: ArgumentParser, default: Any = None) -> None:
    _source_options(parser, default)
    add = partial(parser.add_argument, default=default)
    add("--split", action="store_true", help="ask for the best split into two or more commits")
    add("-m", "--message", action="append", help="one commit for each, with the lines it describes")
    add = partial(parser.add_mutually_exclusive_group().add_argument, default=default)
    add("--groups", type=_count, metavar="N", help="ask for N commits")
    add("--plan", metavar="FILE", help="use an edited plan; - reads it from input")


def _split_options(parser: ArgumentParser) -> None:
    _commit_options(parser)
    _plan_options(parser)
    add = parser.add_argument
    add("--commit", metavar="REV", help="split an existing commit, or tidy the commits A..B")
    add("--branches", metavar="PREFIX", help="also point a new branch at each commit")
    add("--graph", type=Path, metavar="FILE", help="write the delta-PDG as DOT")
    parser.set_defaults(base=None, rebase=False)


def _absorb_options(parser: ArgumentParser) -> None:
    _commit_options(parser, SUPPRESS)
    _source_options(parser, SUPPRESS)
    add = parser.add_argument
    add("--base", metavar="REV", help="the commit before the branch's own; found if left out")
    add("--rebase", action="store_true", help="fold the fix-ups into their commits at once")
    add("--plan", metavar="FILE", default=SUPPRESS, help="use an edited plan")


def _commit_options(parser: ArgumentParser, default: Any = None) -> None:
    mode = partial(parser.add_mutually_exclusive_group().add_argument, default=default)
    mode("-n", "--dry-run", action="store_true", help="print the plan and change nothing")
    mode("--json", action="store_true", help="print the plan as JSON and change nothing")
    mode("-y", "--yes", action="store_true", help="commit the plan without asking")
    add = partial(parser.add_argument, default=default)
    add("--verify", metavar="CMD", help="run CMD on each new commit before the branch moves")
    add("-S", "--gpg-sign", metavar="KEY", help="sign the commits; the key is optional: -S[KEY]")
    add("--no-gpg-sign", action="store_true", help="do not sign, whatever commit.gpgsign says")
    add("-s", "--signoff", action="store_true", help="add a Signed-off-by trailer")
    add("--no-verify", action="store_true", help="skip the pre-commit and commit-msg hooks")
    add("--force", action="store_true", help="allow rewriting commits that were pushed")


def _check_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("range", nargs="?", help="A..B or one commit; found from CI or the upstream if left out")
    add("--squash", action="store_true", help="judge the range as one change")
    add("--fail", action="store_true", help="exit with status 1 if anything is tangled")
    add("--format", choices=FORMATS, default="text", help="text if left out")
    add("--summary", type=Path, metavar="FILE", help="also append the Markdown report to FILE")


def _forecast_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="what the staged change touches if left out")
    add("--json", action="store_true", default=SUPPRESS, help="print all of them as JSON")
    add("--per-token", action="store_true", help="rank by changes per token, not in total")
    add("--top", type=_count, default=20, metavar="N", help="how many the table shows")


def _mine_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--clones", type=Path, required=True, metavar="DIR", help="holds owner/name clones")
    add("--repos", type=Path, metavar="TSV", help="which to mine; all in DIR if left out")
    add("--out", type=Path, required=True, metavar="DIR", help="where the cases go")
    add("--limit", type=_count, metavar="N", help="cases per kind and repository")
    add("--seed", type=int, metavar="N", help="for sampling the cases")
    add("--forecast", action="store_true", help="mine functions and their changes instead")
    add("--splits", action="store_true", help="mine commits that people split instead")
    add("--paper-filters", action="store_true", help="require a shared namespace and co-changes")


def _train_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--cases", type=Path, metavar="DIR", help="mined cases; without, adapt to this repository")
    add("--clones", type=Path, metavar="DIR", help="the clones that they were mined from")
    add("--out", type=Path, metavar="DIR", help="where the model goes")
    add("--config", choices=("shipped", "paper", "tiny"), default="shipped", help="the model")
    add("--start", type=Path, metavar="DIR", help="go on from this model's weights")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change one setting")
    add("--limit", type=_count, metavar="N", help="cases per repository")
    add("--forecast", action="store_true", help="train the forecast from --cases into --out")
    add("--encoder", metavar="NAME", help="for --forecast: a Hugging Face name or folder")


def _evaluate_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("lists", nargs="+", type=Path, metavar="LIST", help="JSON lines of repo, base and commits")
    add("--clones", type=Path, required=True, metavar="DIR", help="holds owner/name clones")
    add("--model", type=Path, metavar="DIR", help="the shipped one if left out")
    add("--method", choices=METHODS, default="model", help="the model, or a baseline")
    add("--sensitivity", choices=SENSITIVITIES, default=MEDIUM, help="of the verdict")
    add("--json", action="store_true", help="with intervals and a row per repository")
