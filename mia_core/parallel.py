"""Independent jobs, run through joblib."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from mia_core.progress import Progress

Result = TypeVar("Result")


def run_jobs(
    work: Callable[..., Result],
    jobs: Sequence[tuple[Any, ...]],
    progress: Progress,
    step: str,
) -> Iterator[Result]:
    """The results, in the order of the jobs."""
    # Without `max_nbytes=None`, joblib would hand large arrays over through temporary files.
    results = Parallel(n_jobs=-1, return_as="generator", max_nbytes=None)(
        delayed(_on_one_thread)(work, *job) for job in jobs
    )
    for done in range(len(jobs)):
        progress(done / len(jobs), step)
        yield next(results)


def _on_one_thread(work: Callable[..., Result], *arguments: Any) -> Result:
    """The number of threads changes the last digits of a sum, and so must not vary."""
    with threadpool_limits(1):
        return work(*arguments)
