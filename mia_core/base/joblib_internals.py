"""All that the product takes from joblib beyond its public API. It has a test."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def dask_backend() -> Iterator[None]:
    from joblib import parallel_config

    with parallel_config(backend="dask") as config:
        # Left with one thread in the cluster, joblib would quietly run the jobs here.
        count = config["backend"].effective_n_jobs
        config["backend"].effective_n_jobs = lambda n_jobs: max(2, count(n_jobs))
        yield
