"""All that the product takes from joblib beyond its public API. It has a test."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def dask_backend() -> Iterator[None]:
    from joblib import parallel_config

    with parallel_config(backend="dask") as config:
        # Left with one thread in the cluster, joblib would quietly run the jobs here.
        count = config["backend"].effective_n_jobs
        config["backend"].effective_n_jobs = lambda n_jobs: max(2, count(n_jobs))
        yield


def new_process(idle_seconds: int, start: Callable[[], None]) -> Any:
    """Return joblib's executor of one process, in which each library has one thread."""
    from joblib.externals.loky import ProcessPoolExecutor

    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    return ProcessPoolExecutor(1, timeout=idle_seconds, env=threads, initializer=start)
