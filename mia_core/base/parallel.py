"""Independent jobs, run through joblib: on this machine, or on a Dask cluster."""

import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import closing, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pickle import PicklingError
from typing import Any, Generic, Literal, Self, TypeVar

from mia_core.base.cores import workers
from mia_core.base.cores.joblib_internals import dask_backend
from mia_core.base.cores.threads import single_threaded_blas, thread_count
from mia_core.base.errors import InputError
from mia_core.base.progress import Progress

Result = TypeVar("Result")

_PATIENCE_SECONDS = 10
_JOBS_OF_A_CLUSTER = 8
_is_on_cluster: ContextVar[bool] = ContextVar("is_on_cluster", default=False)
# All threads share joblib's pool of processes, and work that is cancelled kills it.
_pool = threading.Lock()


class Job(Generic[Result]):
    """A call and its data in one piece.

    joblib would hand bare arguments to a single Dask worker, and they would be lost with it.
    """

    def __init__(self, work: Callable[..., Result], *arguments: Any) -> None:
        self._work, self._arguments = work, arguments

    def __call__(self) -> Result:
        from joblib import parallel_config

        # The number of threads changes the last digits of a sum, and so must not vary. And
        # scikit-learn must not send jobs of its own back to the cluster.
        with single_threaded_blas(), parallel_config(backend="sequential"):
            return self._work(*self._arguments)


def run_jobs(
    jobs: Iterable[Job[Result]],
    count: int,
    progress: Progress,
    step: str,
    *,
    locally: Literal["processes", "shared", "threads", "in_turn"],
) -> Iterator[Result]:
    """The results, in the order of the jobs, which are only made as they are needed.

    Jobs are "shared" between this process and its workers. That spares one start of Python, but a
    cancelled job runs to its end, so it only suits short ones.
    """
    if not count:
        return
    progress(0, step)
    has_pool = locally in ("processes", "shared") and _pool.acquire(blocking=False)
    here = min(count, thread_count()) if has_pool or locally == "threads" else 1
    is_shared, done = locally == "shared" and here > 1 and not _is_on_cluster.get(), 0
    calls = map(partial(partial, _here_or_in_worker, threading.Lock()), jobs) if is_shared else jobs
    try:
        with closing(
            _results(calls, here, in_threads=is_shared or locally == "threads")
        ) as results:
            for done, result in enumerate(results, start=1):
                yield result
                progress(done / count, step)
    finally:
        if is_shared and done < count:
            workers.stop()
        if has_pool:
            _pool.release()


def _here_or_in_worker(place_here: threading.Lock, job: Job[Result]) -> Result:
    if not place_here.acquire(blocking=False):
        # Another thread may fill a cache of the job's tables while they are being sent.
        with suppress(PicklingError):
            return workers.submit(job).result()
        return job()
    try:
        return job()
    finally:
        place_here.release()


class Ahead:
    """Starts jobs before their results are asked for, if a worker is there and is nobody else's.

    No job outlives the `with`, as it holds personal data.
    """

    def __init__(self) -> None:
        self._futures: list[Future[Any]] = []

    def __call__(self, job: Callable[[], Result]) -> Callable[[], Result]:
        """Return what gives the job's result."""
        if not (self._futures or (workers.are_there() and _pool.acquire(blocking=False))):
            return job
        self._futures.append(future := workers.submit(job))

        def result() -> Result:
            with suppress(BrokenExecutor, PicklingError):
                return future.result()
            return job()

        return result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_details: object) -> None:
        if not self._futures:
            return
        try:
            if error and not all(future.done() for future in self._futures):
                workers.stop()
            wait(self._futures)
        finally:
            _pool.release()


def _results(
    jobs: Iterable[Callable[[], Result]], here: int, *, in_threads: bool
) -> Generator[Result, None, None]:
    from joblib import Parallel, delayed

    is_remote = _is_on_cluster.get()
    # Only this call goes to the cluster. Without `max_nbytes=None`, joblib would hand large
    # arrays to local processes through temporary files.
    with dask_backend() if is_remote else nullcontext():
        parallel = Parallel(
            -1 if is_remote else here,
            prefer="threads" if in_threads else None,
            return_as="generator",
            max_nbytes=None,
            batch_size=1,
        )
    results = parallel(delayed(job)() for job in jobs)
    try:
        # `yield from` would close the results before their warning is silenced.
        for result in results:  # noqa: UP028
            yield result
    finally:
        # A user who cancels knows that the remaining jobs are dropped.
        with warnings.catch_warnings(action="ignore"):
            results.close()


def jobs_at_once() -> int:
    return _JOBS_OF_A_CLUSTER if _is_on_cluster.get() else thread_count()


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Send the jobs, and so the data, to the workers of this Dask scheduler, if one is given."""
    if address is None:
        yield
        return
    if not find_spec("distributed"):
        raise InputError(
            "A cluster needs the extra “cluster”. In the product's folder, run: "
            'pip install ".[cluster]"'
        )
    from distributed import Client

    try:
        client = Client(address, timeout=_PATIENCE_SECONDS)
    except (OSError, ValueError, TypeError):
        raise _no_cluster(address) from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
            versions = set(client.run(version, "mia-dashboard").values())
        except (OSError, ImportError):
            raise _no_cluster(address) from None
        if versions != {version("mia-dashboard")}:
            raise _no_cluster(address)
        token = _is_on_cluster.set(True)
        try:
            yield
        finally:
            _is_on_cluster.reset(token)


def _no_cluster(address: str) -> InputError:
    return InputError(
        "No usable Dask cluster answers at {address}. Check the address, and that its workers are "
        "running with this version of the product.",
        address=[address],
    )
