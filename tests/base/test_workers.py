import os
import signal
import time
from contextlib import suppress

import pytest

from mia_core.base import parallel
from mia_core.base.cores import workers
from mia_core.base.parallel import Job, run_jobs
from mia_core.base.progress import silent


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "thread_count", lambda: 2)
    yield
    workers.stop()


def shared(count):
    def work(number):
        time.sleep(0.05)
        return number, os.getpid()

    return run_jobs([Job(work, n) for n in range(count)], count, silent, "", locally="shared")


def test_shared_jobs_come_back_in_order_from_here_and_from_one_worker():
    numbers, processes = zip(*shared(6), strict=True)
    assert numbers == tuple(range(6))
    assert len({*processes} - {os.getpid()}) == 1 < len({*processes})


def test_a_job_runs_ahead_only_if_a_worker_is_there_and_outlives_its_loss():
    with parallel.Ahead() as ahead:
        assert ahead(os.getpid)() == os.getpid()
        worker = workers.submit(os.getpid).result()
        assert ahead(os.getpid)() == worker
        later = ahead(lambda: time.sleep(0.5) or os.getpid())
        os.kill(worker, signal.SIGKILL)
        assert later() == os.getpid()
    assert workers.submit(os.getpid).result() not in (worker, os.getpid())


def test_a_job_ahead_ends_with_the_work_that_is_cancelled():
    worker = workers.submit(os.getpid).result()
    with suppress(KeyboardInterrupt), parallel.Ahead() as ahead:
        ahead(lambda: time.sleep(600))
        time.sleep(0.5)
        raise KeyboardInterrupt
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)
    assert len({process for _number, process in shared(6)}) == 2


def test_a_job_whose_data_changes_while_it_is_sent_runs_here():
    class Changing:
        def __reduce__(self):
            raise RuntimeError("dictionary changed size during iteration")

    job = Job(lambda _data: time.sleep(0.05) or os.getpid(), Changing())
    assert {*run_jobs([job] * 4, 4, silent, "", locally="shared")} == {os.getpid()}
    with parallel.Ahead() as ahead:
        assert workers.are_there()
        assert ahead(job)() == os.getpid()


def test_dropped_jobs_take_their_worker_with_them():
    results = shared(400)
    worker = next(process for _number, process in results if process != os.getpid())
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)
