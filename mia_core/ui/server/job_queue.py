"""Bounds how many heavy jobs run at once, and for how long. A user runs one at a time."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from joblib import parallel_config

from mia_core.base.errors import InputError
from mia_core.ui.server import expiry, site

_SECONDS_BETWEEN_NEWS = 0.5


@dataclass(eq=False)
class _Job:
    user: object
    started: float | None = None


# In the order of their arrival.
_jobs: dict[threading.Thread, _Job] = {}
_moved = threading.Condition()


@contextmanager
def turn(on_wait: Callable[[int], None]) -> Iterator[Callable[[], None]]:
    """Gives a function to call before each heavy step: a page that computes nothing never waits.

    ``on_wait`` gets the place among those who wait, again and again. It may raise, to give up.
    """
    hosting, thread = site.hosting(), threading.current_thread()
    if hosting is None:
        yield lambda: None
        return
    limits = hosting.limits

    def wait() -> None:
        with _moved:
            job = _jobs.setdefault(thread, _Job(expiry.current_user() or thread))
        while waiting := _place(job, limits.max_jobs):
            on_wait(waiting)
            with _moved:
                _moved.wait(_SECONDS_BETWEEN_NEWS)
        if time.monotonic() - (job.started or 0) > 60 * limits.max_job_minutes:
            raise InputError(
                "This work was stopped after {minutes} minutes, the limit of this server. Your "
                "data is still loaded. Use fewer rows or lighter settings, or run it on your own "
                "machine.",
                minutes=limits.max_job_minutes,
            )

    with _moved:
        is_nested = thread in _jobs
    try:
        # All threads share joblib's pool of processes, which one cancelled job would kill.
        with parallel_config(backend="sequential"):
            yield wait
    finally:
        with _moved:
            if not is_nested:
                _jobs.pop(thread, None)
                _moved.notify_all()


def _place(job: _Job, most: int) -> int:
    """Starts the job if its turn has come, and then gives 0."""
    with _moved:
        if job.started is not None:
            return 0
        users = [other.user for other in _jobs.values() if other.started is not None]
        free, first, later = most - len(users), list[_Job](), list[_Job]()
        for other in (other for other in _jobs.values() if other.started is None):
            (later if other.user in users else first).append(other)
            users.append(other.user)
        if job in first[:free]:
            job.started = time.monotonic()
            return 0
        return (first + later)[len(first[:free]) :].index(job) + 1
