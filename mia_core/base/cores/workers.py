"""Processes that work beside this one, where Python's lock would hold threads back."""

import atexit
import gc
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from importlib import import_module
from typing import Any, TypeVar

from mia_core.base.cores.joblib_internals import new_process
from mia_core.base.cores.threads import cores, thread_count

Result = TypeVar("Result")

_IDLE_SECONDS = 300
# Each takes a third of a gigabyte, so more start only when jobs need them.
_MOST_WARMED = 3
# One executor for each process, with the number of its unfinished jobs.
_workers: dict[Any, int] = {}
_lock = threading.RLock()


def collect_seldom() -> None:
    """Collect garbage less often: each collection visits all that the libraries have loaded."""
    gc.set_threshold(50_000, 20)
    # The last collections would take half a second, to free what the system is about to.
    atexit.register(gc.freeze)


def submit(job: Callable[[], Result]) -> Future[Result]:
    """Give the job to the least busy worker, or to a new one if all are busy and a core is left."""

    def end(future: Future[Result]) -> None:
        cores.add(-1)
        with _lock:
            if isinstance(future.exception(), BrokenExecutor):
                _workers.pop(worker, None)
            elif worker in _workers:
                _workers[worker] -= 1

    with _lock:
        if all(_workers.values()) and len(_workers) < max(1, thread_count() - 1):
            _start()
        worker = min(_workers, key=_workers.__getitem__)
        try:
            future: Future[Result] = worker.submit(job)
        except BrokenExecutor:
            # It was killed while it had nothing to do.
            del _workers[worker]
            return submit(job)
        _workers[worker] += 1
    cores.add(1)
    future.add_done_callback(end)
    return future


def stop() -> None:
    """Kill the workers, with whatever they are doing."""
    with _lock:
        stopped = list(_workers)
        _workers.clear()
    for worker in stopped:
        worker.shutdown(kill_workers=True)


def are_there() -> bool:
    return bool(_workers)


@contextmanager
def warming(*modules: str) -> Iterator[None]:
    """Have workers load these modules while this process loads its own."""
    with _lock:
        for _worker in range(min(thread_count() - 1, _MOST_WARMED) - len(_workers)):
            _start().submit(_load, modules)
    try:
        yield
    finally:
        stop()


def _start() -> Any:
    _workers[worker := new_process(_IDLE_SECONDS, collect_seldom)] = 0
    return worker


def _load(modules: tuple[str, ...]) -> None:
    for name in modules:
        import_module(name)
