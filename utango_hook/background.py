"""Letting git and onnxruntime work while Python imports and parses."""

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
