"""Processes that work beside this one, where Python's lock would hold threads back."""

import gc
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any, TypeVar

from mia_core.base.cores.joblib_internals import new_executor
from mia_core.base.cores.threads import cores, thread_count

Result = TypeVar("Result")

_IDLE_SECONDS = 300
_executor: Any = None
_starting = threading.Lock()


def collect_seldom() -> None:
    """Collect garbage less often: each collection visits all that the libraries have loaded."""
    gc.set_threshold(50_000, 20)


def submit(job: Callable[[], Result]) -> Future[Result]:
    global _executor
    with _starting:
        _executor = _executor or new_executor(
            max(1, thread_count() - 1), _IDLE_SECONDS, collect_seldom
        )
        future: Future[Result] = _executor.submit(job)
    cores.add(1)
    future.add_done_callback(lambda _future: cores.add(-1))
    return future


def stop() -> None:
    """Kill the workers, with whatever they are doing."""
    global _executor
    with _starting:
        if _executor:
            _executor.shutdown(kill_workers=True)
        _executor = None


def ahead(job: Callable[[], Result]) -> Callable[[], Result]:
    """Return what gives the job's result. If there are workers already, one starts on it now."""
    future = None
    with suppress(BrokenExecutor):
        future = submit(job) if _executor else None

    def result() -> Result:
        # Work that was cancelled may have taken the workers with it.
        with suppress(RuntimeError):
            if future:
                return future.result()
        return job()

    return result


@contextmanager
def warming(function: str) -> Iterator[None]:
    """Have the workers call this "module:function" while this process loads its own libraries."""
    for _worker in range(thread_count() - 1):
        submit(partial(_call, function))
    try:
        yield
    finally:
        stop()


def _call(function: str) -> None:
    resolve_name(function)()
