"""Work spread over the cores, with a progress bar on a terminal."""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_MAX_WORKERS = 8


def in_parallel(
    work: Callable[[Job], Result], jobs: Sequence[Job], title: str, per_worker: int = 1
) -> Iterator[Result]:
    """Results in the order of the jobs. A further process has to get `per_worker` jobs."""
    workers = min(os.cpu_count() or 1, _MAX_WORKERS, len(jobs) // per_worker)
    if workers < 2:
        yield from with_progress(map(work, jobs), len(jobs), title)
        return
    # Ctrl+C reaches every process; only this one answers it.
    ignore_interrupt = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    pool = ProcessPoolExecutor(workers, **ignore_interrupt)  # type: ignore[call-overload]
    try:
        yield from with_progress(pool.map(work, jobs), len(jobs), title)
    finally:
        pool.shutdown(cancel_futures=True)


def with_progress(items: Iterable[Result], total: int, title: str) -> Iterable[Result]:
    if total < 2 or not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, title, total, console=Console(stderr=True), transient=True)
