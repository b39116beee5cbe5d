"""Bounds how many heavy jobs run at once. The others wait, in the order of their arrival."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from joblib import parallel_config

from mia_core.ui.server import site

_SECONDS_BETWEEN_NEWS = 0.5
# The threads that run a job, then those that wait.
_line: list[threading.Thread] = []
_moved = threading.Condition()


@contextmanager
def turn(on_wait: Callable[[int], None]) -> Iterator[Callable[[], None]]:
    """Gives a function to call before heavy work: a page that computes nothing never waits.

    ``on_wait`` gets the place among those who wait, again and again. It may raise, to give up.
    """
    hosting, thread = site.hosting(), threading.current_thread()
    if hosting is None:
        yield lambda: None
        return

    def place() -> int:
        with _moved:
            if thread not in _line:
                _line.append(thread)
            return _line.index(thread) + 1 - hosting.limits.max_jobs

    def wait() -> None:
        while (waiting := place()) > 0:
            on_wait(waiting)
            with _moved:
                _moved.wait_for(lambda: place() != waiting, _SECONDS_BETWEEN_NEWS)

    with _moved:
        is_nested = thread in _line
    try:
        # All threads share joblib's pool of processes, which one cancelled job would kill.
        with parallel_config(backend="sequential"):
            yield wait
    finally:
        with _moved:
            if thread in _line and not is_nested:
                _line.remove(thread)
                _moved.notify_all()
