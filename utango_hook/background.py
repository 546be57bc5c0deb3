"""Work that goes on while this thread imports and parses."""

import os
import warnings
from collections.abc import Callable
from threading import Thread


def in_background[Result](work: Callable[[], Result]) -> Callable[[], Result]:
    """Calling the result waits for the work. `concurrent.futures` takes too long to import."""
    results: list[Result] = []
    errors: list[Exception] = []

    def run() -> None:
        try:
            results.append(work())
        except Exception as error:
            errors.append(error)

    def wait() -> Result:
        thread.join()
        if errors:
            raise errors[0]
        return results[0]

    thread = Thread(target=run)
    thread.start()
    return wait


def can_fork() -> bool:
    return hasattr(os, "fork") and (os.process_cpu_count() or 1) > 1


def on_another_core[Result](work: Callable[[], Result]) -> Callable[[], Result]:
    """The same for Python's own work, in a fork. If that fails, the work is done on waiting."""
    import pickle  # Late: most commits stop at the gate.

    try:
        reader, writer = os.pipe()
        # Python warns of any other thread. The hook's watchdog only sleeps, and ends a long wait.
        with warnings.catch_warnings(action="ignore"):
            child = os.fork()
    except OSError:
        return work
    if not child:
        try:
            # It keeps none of our pipes, or whoever reads them would wait for it after a timeout.
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            os.closerange(os.dup2(writer, 3) + 1, os.sysconf("SC_OPEN_MAX"))
            with open(3, "wb") as pipe:
                pickle.dump(work(), pipe)
        finally:
            os._exit(0)
    os.close(writer)

    def wait() -> Result:
        try:
            with open(reader, "rb") as pipe:
                result: Result = pickle.load(pipe)
        except EOFError, pickle.UnpicklingError:
            return work()
        return result

    return wait
