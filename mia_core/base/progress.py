"""How long work reports where it stands."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from mia_core.base.cores.threads import in_threads, single_threaded_blas

# Called with the share of the work done and a description of the step that starts.
Progress: TypeAlias = Callable[[float, str], None]


def silent(done: float, step: str) -> None:
    """Report to nobody."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one part of a longer work."""
    return lambda done, step: progress(start + done * (end - start), step)


# A stage's weight in the whole, and its work.
Stage: TypeAlias = tuple[float, Callable[[Progress], object]]
# Past this many cells of real people, several stages at once would take too much memory.
_MOST_CELLS = 2_000_000


@single_threaded_blas()
def run_stages(stages: Sequence[Stage], progress: Progress, cells: int) -> list[Any]:
    """Return each stage's result. They run side by side unless their table has too many cells."""
    shares, lock = [0.0] * len(stages), threading.Lock()
    total = sum(weight for weight, _work in stages)

    def run(place: int) -> object:
        weight, work = stages[place]

        def report(done: float, step: str) -> None:
            with lock:
                shares[place] = max(shares[place], done * weight / total)
                progress(min(sum(shares), 1), step)

        result = work(report)
        shares[place] = weight / total
        return result

    places = range(len(stages))
    return in_threads(run, places) if cells <= _MOST_CELLS else list(map(run, places))
