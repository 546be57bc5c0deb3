"""Work spread over the cores, with a progress bar on a terminal."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

_MAX_WORKERS = 8


def in_parallel[Job, Result](
    work: Callable[[Job], Result], jobs: Sequence[Job], title: str, per_worker: int = 1
) -> Iterator[Result]:
    """Results in the order of the jobs. A further process has to get `per_worker` jobs."""
    workers = min(os.cpu_count() or 1, _MAX_WORKERS, len(jobs) // per_worker)
    if workers < 2:
        yield from with_progress(map(work, jobs), len(jobs), title)
        return
    # Workers start as `python -c`, which would import from the current folder: the checkout.
    os.environ["PYTHONSAFEPATH"] = "1"
    # They are spawned, since the fork server fails where the path of TMPDIR is long.
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _prepare, gc.get_threshold())
    try:
        yield from with_progress(pool.map(work, jobs), len(jobs), title)
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare(*thresholds: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches all; only the parent answers it.
    gc.set_threshold(*thresholds)


def with_progress[Result](items: Iterable[Result], total: int, title: str) -> Iterable[Result]:
    if total < 2 or not sys.stderr.isatty():
        return items
    from rich.console import Console
    from rich.progress import track

    return track(items, title, total, console=Console(stderr=True), transient=True)
