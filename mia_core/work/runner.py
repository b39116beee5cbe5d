"""Runs one browser's requests in the background, and keeps what comes of them."""

import threading
import time
from collections.abc import Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from joblib import parallel_config

from mia_core.base.errors import InputError
from mia_core.base.i18n import current_language
from mia_core.work.request import Request, Result, without_data
from mia_core.work.store import Failure, Store, log_unexpected
from mia_core.work.turns import Ticket, Turns

_SECONDS_BETWEEN_NEWS = 0.5
_numbers = count(1)
# In a job's thread, the user whom it works for.
job_user: ContextVar[str | None] = ContextVar("job_user", default=None)


class _Stopped(BaseException):
    """Ends a job at a step. Nothing that handles errors in the work catches it."""


@dataclass(eq=False)
class Job:
    request: Request[Any]
    number: int = field(default_factory=lambda: next(_numbers))
    asked_at: float = field(default_factory=time.monotonic)
    # That of its steps.
    language: str = field(default_factory=current_language)
    has_begun: bool = False
    done: float = 0.0
    step: str = ""
    # In a shared server's queue.
    place: int = 0
    ended: threading.Event = field(default_factory=threading.Event)


class Runner:
    def __init__(self, user: str = "", turns: Turns | None = None) -> None:
        self.user, self.turns = user, turns
        self.store = Store()
        self.jobs: tuple[Job, ...] = ()
        # A file has gone, and whoever collects garbage has not yet been told.
        self.has_dropped = False
        self._files: Set[str] = set()
        self._lanes: dict[str, ThreadPoolExecutor] = {}
        self._lock = threading.RLock()
        self._unfinished = 0
        self._is_closed = False

    @property
    def is_busy(self) -> bool:
        """A job that was cancelled counts until it has let go of its data."""
        return self._unfinished > 0

    def job_of(self, request: Request[Any]) -> Job | None:
        return next((job for job in self.jobs if job.request == request), None)

    def start(self, request: Request[Any]) -> Job | None:
        """Return its job, or None if it already has a result or a failure."""
        with self._lock:
            is_settled = self.store.result(request) is not None or self.store.failure(request)
            if is_settled or self._is_closed:
                return None
            if running := self.job_of(request):
                return running
            for other in self.jobs:
                if request.outdates(other.request):
                    self._end(other)
            job = Job(request)
            self.jobs += (job,)
            self._unfinished += 1
            lane = self._lanes.setdefault(request.lane, ThreadPoolExecutor(1, request.lane))
            lane.submit(copy_context().run, self._run, job)
            return job

    def restart(self, request: Request[Any]) -> Job | None:
        """Start it even if it has failed. A result that it already has becomes the newest."""
        with self._lock:
            self.store.clear_failure(request)
            if (result := self.store.result(request)) is not None:
                self.store.put(request, result)
            return self.start(request)

    def take(self, request: Request[Result]) -> Result | None:
        """Return its result, which is then no longer kept."""
        with self._lock:
            result = self.store.result(request)
            self.store.remove(request)
            return result

    def cancel(self, number: int) -> None:
        for job in self.jobs:
            if job.number == number:
                self.fail(job, "cancelled")

    def keep(self, files: Set[str]) -> None:
        """Drop the results, and end the jobs, that come from any other file."""
        with self._lock:
            self.has_dropped |= not self._files <= files
            self._files = files
            self.store.keep(files)
            for job in self.jobs:
                if not job.request.files <= files:
                    self._end(job)

    def close(self) -> None:
        with self._lock:
            self._is_closed, self.store = True, Store()
            for job in self.jobs:
                self._end(job)
            for lane in self._lanes.values():
                lane.shutdown(wait=False)

    def record(self, job: Job, request: Request[Result], result: Result) -> None:
        """Keep a result that this job has computed, and end any job that was waiting for it."""
        with self._lock:
            if job not in self.jobs:
                return
            self.store.put(request, result)
            if answered := self.job_of(request):
                self._end(answered)

    def fail(self, job: Job, failure: Failure) -> None:
        with self._lock:
            if job in self.jobs:
                self.store.fail(job.request, failure)
                self._end(job)

    def _end(self, job: Job) -> None:
        self.jobs = tuple(other for other in self.jobs if other is not job)
        job.request = without_data(job.request)
        job.ended.set()

    def _run(self, job: Job) -> None:
        try:
            _Worker(self, job).work()
        finally:
            with self._lock:
                self._unfinished -= 1


class _Worker:
    def __init__(self, runner: Runner, job: Job) -> None:
        self._runner, self._job = runner, job
        self._ticket = Ticket(runner.user)
        self._deadline: float | None = None

    def work(self) -> None:
        runner, job = self._runner, self._job
        request = job.request
        if job not in runner.jobs:
            return
        job.has_begun = True
        job_user.set(runner.user)
        try:
            # On a shared server, a job keeps to its turn's core and its data to this process.
            with parallel_config(backend="sequential") if runner.turns else nullcontext():
                runner.record(job, request, request.run(self))
        except _Stopped:
            pass
        except InputError as error:
            runner.fail(job, error.detached())
        except Exception as error:
            runner.fail(job, log_unexpected(error))
        finally:
            if runner.turns:
                runner.turns.leave(self._ticket)

    def get(self, request: Request[Result]) -> Result:
        if (result := self._runner.store.result(request)) is None:
            result = request.run(self)
            self._runner.record(self._job, request, result)
        return result

    def progress(self, done: float, step: str) -> None:
        """Work that reports no step is light, and so never queues."""
        job, turns = self._job, self._runner.turns
        while turns and not self._ticket.has_turn and not job.ended.is_set():
            job.place = turns.ask(self._ticket, _SECONDS_BETWEEN_NEWS)
        if turns:
            self._deadline = self._deadline or time.monotonic() + 60 * turns.most_minutes
            if time.monotonic() > self._deadline:
                self._runner.fail(job, "too_long")
        if job.ended.is_set():
            raise _Stopped
        job.done, job.step = min(done, 1.0), step
