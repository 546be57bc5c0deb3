"""Write the man page and the shell completions in share/ from the command line's grammar."""

from argparse import Action, ArgumentParser
from collections.abc import Iterator
from pathlib import Path

from utango_hook.cli.arguments import parser
from utango_hook.tui.dialogs import HELP

SHARE = Path(__file__).parent.parent / "share"
MAIN = parser()
COMMANDS: dict[str, ArgumentParser] = MAIN._actions[-1].choices  # type: ignore[assignment]

_DESCRIPTION = """\
Splits the staged change, or your working files, into commits with one concern each. Reformatting,
renames and moves are lifted out first, even from the same line. It opens a screen on
which to correct and commit the split. Without a terminal it prints the proposal.
Working files are never written, the branch moves once, and \\fBgit untangle undo\\fR takes it back.
"""
_SETTINGS = """\
.SH CONFIGURATION
In git config under \\fBuntangle.\\fR, or for a team in .untangle.toml or [tool.untangle].
.TP
\\fBmode\\fR
What the hook does with a tangled commit: warn (the default), block or off.
.TP
\\fBsensitivity\\fR
low, medium (the default) or high.
.TP
\\fBignore\\fR
Paths that raise no alarm, as in .gitignore.
.TP
\\fBtimeout\\fR
The hook's time budget in seconds; 2 by default.
.TP
\\fBmodel\\fR
The folder of another model. In git config only.
.TP
\\fBdrafter\\fR
A shell command that reads one commit's diff and prints its message. In git config only.
.SH ENVIRONMENT
UNTANGLE=skip silences the hook for one command. UNTANGLE_DEBUG=1 shows tracebacks.
.SH EXIT STATUS
0 when done, also after a warning; 1 when tangled under \\fB\\-\\-fail\\fR or in block mode;
2 when it could not be done.
"""


def files() -> dict[str, str]:
    writers = {
        "man/man1/git-untangle.1": _man_page,
        "bash-completion/completions/git-untangle": _bash,
        "zsh/site-functions/_git-untangle": _zsh,
        "fish/vendor_completions.d/git-untangle.fish": _fish,
    }
    return {path: "\n".join(lines()).rstrip() + "\n" for path, lines in writers.items()}


def _options(command: ArgumentParser) -> list[Action]:
    return [action for action in command._actions[1:] if action.option_strings]


def _words(command: ArgumentParser) -> str:
    options = [action.option_strings[-1] for action in _options(command)]
    return " ".join([*(COMMANDS if command is MAIN else ()), *options])


def _choices() -> dict[str, str]:
    actions = [action for command in COMMANDS.values() for action in _options(command)]
    return {a.option_strings[-1]: " ".join(a.choices) for a in actions if a.choices}


def _man_page() -> Iterator[str]:
    def entries(command: ArgumentParser) -> Iterator[str]:
        for action in command._actions[1 : -1 if command is MAIN else None]:
            value = action.metavar or "|".join(action.choices or ())
            names = ", ".join(action.option_strings) or action.dest.upper()
            entry = f".TP\n\\fB{names}\\fR {value if action.option_strings else ''}".rstrip()
            yield f"{entry}\n{action.help}".replace("-", "\\-")

    yield ".TH GIT-UNTANGLE 1"
    yield ".SH NAME\ngit\\-untangle \\- split a tangled change into clean commits"
    yield ".SH SYNOPSIS\n\\fBgit untangle\\fR [OPTIONS]"
    yield ".br\n\\fBgit untangle\\fR COMMAND [OPTIONS]"
    yield f".SH DESCRIPTION\n{_DESCRIPTION}.SH OPTIONS"
    yield from entries(MAIN)
    yield ".SH COMMANDS"
    for name, command in COMMANDS.items():
        yield from (f".SS {name}\n{command.description}", *entries(command))
    keys = HELP.replace("↓ ↑", "   ").replace("← →", "   ")
    yield f".SH KEYS\n.nf\n{keys}\n.fi\n{_SETTINGS}"


def _cases(complete: str) -> Iterator[str]:
    """A shell `case` over the command's first word and the word before the cursor."""
    for option, choices in _choices().items():
        yield f'    *" {option}") {complete.format(choices)} ;;'
    for name, command in COMMANDS.items():
        yield f'    "{name} "*) {complete.format(_words(command))} ;;'
    yield f"    *) {complete.format(_words(MAIN))} ;;"


def _bash() -> Iterator[str]:
    yield "# Git's own completion calls this for `git untangle`.\n_git_untangle() {"
    yield '  case "${words[${__git_cmd_idx:-1} + 1]} $prev" in'
    yield '    *" --commit" | "check check") __git_complete_revlist ;;'
    yield from _cases('COMPREPLY=($(compgen -S " " -W "{}" -- "$cur"))')
    yield "  esac\n}"


def _zsh() -> Iterator[str]:
    yield f"#compdef git-untangle\n#description {MAIN.description}"
    yield '  case "$words[2] $words[CURRENT-1]" in'
    yield from _cases("compadd -- {} || _files")
    yield "  esac"


def _fish() -> Iterator[str]:
    for name, command in {"": MAIN, **COMMANDS}.items():
        when = f"__fish_seen_subcommand_from {name}" if name else "__fish_use_subcommand"
        if name:
            about = f'-a {name} -d "{command.description}"'
            yield f"complete -c git-untangle -f -n __fish_use_subcommand {about}"
        for action in _options(command):
            values = f' -xa "{" ".join(action.choices)}"' if action.choices else ""
            option = f'-l {action.option_strings[-1][2:]}{values} -d "{action.help}"'
            yield f"complete -c git-untangle -n '{when}' {option}"


if __name__ == "__main__":
    for path, text in files().items():
        (SHARE / path).parent.mkdir(parents=True, exist_ok=True)
        (SHARE / path).write_text(text)
