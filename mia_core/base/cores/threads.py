"""Work shared between this machine's cores. No result depends on how many there are."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any, Generic, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_FEWEST_ROWS = 50_000


def thread_count() -> int:
    """``OMP_NUM_THREADS`` caps it, as it does the numerical libraries."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cap = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores or 1, int(cap) if cap.isdigit() else 64))


class _Cores:
    """Counts the helpers at work, threads or processes, less the threads that only wait."""

    def __init__(self) -> None:
        self._lock, self._busy = threading.Lock(), 0
        self._batches: list[_Batch[Any, Any]] = []

    @property
    def are_too_few(self) -> bool:
        return self._busy >= thread_count()

    def add(self, threads: int) -> None:
        with self._lock:
            self._busy += threads

    def share(self) -> None:
        """Give a free core to the oldest batch that can use it, as its items are the longest."""
        with self._lock:
            batch = next((each for each in self._batches if each.wants_help), None)
            if batch and self._busy < thread_count() - 1:
                batch.start_helper()
                self._busy += 1

    @contextmanager
    def helping(self, batch: "_Batch[Any, Any]") -> Iterator[None]:
        with self._lock:
            self._batches.append(batch)
        try:
            yield
        finally:
            with self._lock:
                self._batches.remove(batch)


cores = _Cores()


@contextmanager
def waiting() -> Iterator[None]:
    """Lend this thread's core while it waits."""
    cores.add(-1)
    try:
        cores.share()
        yield
    finally:
        cores.add(1)


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], *, rows: int | None = None
) -> list[Result]:
    """Return each item's result, or raise the first item's error, as a loop would.

    It suits work that leaves Python's lock free, as NumPy, Arrow and compiled loops do. Calls may
    nest: a helper only starts when a core is free. On few ``rows``, threads would only hand that
    lock back and forth.
    """
    items = list(items)
    if len(items) < 2 or (rows is not None and rows < _FEWEST_ROWS):
        return list(map(work, items))
    return _Batch(work, items).run()


class _Batch(Generic[Item, Result]):
    def __init__(self, work: Callable[[Item], Result], items: Iterable[Item]) -> None:
        self._work, self._left = work, deque(enumerate(items))
        self._results: dict[int, Result] = {}
        self._errors: dict[int, BaseException] = {}
        self._helpers: list[threading.Thread] = []
        self._context = copy_context()

    @property
    def wants_help(self) -> bool:
        return bool(self._left) and not self._errors

    def start_helper(self) -> None:
        helper = threading.Thread(target=self._context.copy().run, args=(self._help,), daemon=True)
        helper.start()
        self._helpers.append(helper)

    def run(self) -> list[Result]:
        try:
            with cores.helping(self):
                while self._take_item():
                    pass
            for helper in filter(threading.Thread.is_alive, self._helpers):
                with waiting():
                    helper.join()
            if self._errors:
                raise self._errors[min(self._errors)]
            return [self._results[place] for place in range(len(self._results))]
        finally:
            # An error's traceback refers to this batch, and the cycle would keep the data alive.
            self._left.clear()
            self._errors.clear()

    def _take_item(self) -> bool:
        """Do the next item, and return whether to go on."""
        try:
            place, item = self._left.popleft()
        except IndexError:
            return False
        if self._left:
            cores.share()
        try:
            self._results[place] = self._work(item)
        except BaseException as error:
            self._errors[place] = error
        return not self._errors

    def _help(self) -> None:
        try:
            # A thread that lent its core takes it back between two items.
            while self._take_item() and not cores.are_too_few:
                pass
        finally:
            cores.add(-1)
            cores.share()


def slices(length: int, step: int) -> list[slice]:
    return [slice(start, start + step) for start in range(0, length, max(1, step))]


class _SingleThreadedBlas:
    """The limit is one for the whole process, so the last thread to leave lifts it.

    BLAS's threads spin after each product, which takes a core from the work that follows.
    """

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._blas: Any = None
        self._limit: Any = None
        self._modules = 0

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._users:
                # Listing the libraries is slow, and only an import brings a new one.
                if self._modules != (modules := len(sys.modules)):
                    self._blas = ThreadpoolController().select(user_api="blas")
                    self._modules = modules
                self._limit = self._blas.limit(limits=1)
                self._hand_over()
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._limit.restore_original_limits()
                    self._hand_over()

    def _hand_over(self) -> None:
        """Let any thread change the limit. threadpoolctl only heeds the last one that did, until
        that one leaves a `with`."""
        with self._blas.limit():
            pass


single_threaded_blas = _SingleThreadedBlas()
