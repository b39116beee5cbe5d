"""Work shared between this machine's cores. No result depends on how many there are."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count() -> int:
    """``OMP_NUM_THREADS`` caps it, as it does the numerical libraries."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cap = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores or 1, int(cap) if cap.isdigit() else 64))


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """For work that leaves Python's lock free, as NumPy, Arrow and compiled loops do."""
    listed = list(items)
    if min(len(listed), thread_count()) < 2:
        return list(map(work, listed))
    context = copy_context()
    with ThreadPoolExecutor(thread_count()) as pool:
        return list(pool.map(lambda item: context.copy().run(work, item), listed))


def slices(length: int, step: int) -> list[slice]:
    return [slice(start, start + step) for start in range(0, length, max(1, step))]


class _SingleThreadedBlas:
    """The limit is one for the whole process, so the last thread to leave lifts it."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._limit: Any = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                self._limit = threadpool_limits(1, "blas")
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.restore_original_limits()


single_threaded_blas = _SingleThreadedBlas()
