"""The entry point, and the one place where failures become messages."""

import gc
import os
import sys
from importlib import import_module
from io import TextIOWrapper
from typing import NoReturn

from utango_hook.errors import UntangleError
from utango_hook.hook.process import blocks_for_certain
from utango_hook.output import complain, warn

DONE, TANGLED, FAILED = 0, 1, 2
_TRAINING_PACKAGES = {"torch", "pygit2", "onnx", "transformers"}


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # A pipe would get the system's code page on Windows.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    sys.setswitchinterval(0.001)  # Threads that wait for git, or load the model, resume sooner.
    command, *options = sys.argv[1:] or [""]
    status = "".join(options).removeprefix("--status=") if options else str(TANGLED)
    if command == "hook" and status.isdecimal():
        # Every commit waits for this, so it skips the parser, the collector and Python's clean-up.
        gc.disable()
        os._exit(int(status) if blocks_for_certain() else DONE)
    gc.set_threshold(400_000)  # A graph is many objects, and none is garbage until the end.
    from utango_hook.cli.interrupts import interruptible

    result = interruptible(lambda: dispatch(sys.argv[1:]), FAILED)
    gc.freeze()  # Nor is it worth collecting then.
    sys.exit(result)


def dispatch(words: list[str]) -> int:
    from utango_hook.cli.arguments import parse

    arguments = parse(words)
    try:
        command = import_module(f"utango_hook.cli.{arguments.module}")
        return int(command.run(arguments) or DONE)
    except UntangleError as error:
        complain(error)
        for note in getattr(error, "__notes__", ()):
            warn(*note.split("\n"))
    except ModuleNotFoundError as error:
        wanted = ".[train]" if error.name in _TRAINING_PACKAGES else "."
        complain(f"{error.name} is missing; run `pip install '{wanted}'` in git-untangle's source")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        complain(f"cannot use {error.filename or 'a file'}: {error.strerror or error}")
    except MemoryError:
        complain("out of memory; free some, or work on fewer files at a time")
    except Exception as error:
        if os.environ.get("UNTANGLE_DEBUG"):
            raise
        complain(f"internal error ({error!r}); please report it, run with UNTANGLE_DEBUG=1")
    return FAILED
