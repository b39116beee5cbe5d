"""How long work reports where it stands."""

import threading
from collections.abc import Callable, Sequence
from typing import TypeAlias

from mia_core.base.cores.threads import in_threads, single_threaded_blas

# Called with the share of the work done and a description of the step that starts.
Progress: TypeAlias = Callable[[float, str], None]


def silent(done: float, step: str) -> None:
    """Report to nobody."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one part of a longer work."""
    return lambda done, step: progress(start + done * (end - start), step)


# A stage's weight in the whole, and its work, which keeps its own result.
Stage: TypeAlias = tuple[float, Callable[[Progress], object]]
# Past this many cells of real people, several stages at once would take too much memory.
_MOST_CELLS = 2_000_000


@single_threaded_blas()
def run_stages(stages: Sequence[Stage], progress: Progress, cells: int) -> None:
    """Run stages that need no order, side by side unless their table has too many ``cells``."""
    shares, lock = [0.0] * len(stages), threading.Lock()
    total = sum(weight for weight, _work in stages)

    def run(place: int) -> None:
        weight, work = stages[place]

        def report(done: float, step: str) -> None:
            with lock:
                shares[place] = max(shares[place], done * weight / total)
                progress(min(sum(shares), 1), step)

        work(report)
        shares[place] = weight / total

    if cells <= _MOST_CELLS:
        in_threads(run, range(len(stages)))
    else:
        for place in range(len(stages)):
            run(place)
