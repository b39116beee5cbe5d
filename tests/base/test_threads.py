import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from mia_core.base.cores import threads
from mia_core.base.cores.once import kept_in
from mia_core.base.progress import run_stages


@pytest.fixture(autouse=True)
def four_cores(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 4)


def test_nested_work_keeps_its_order_and_shares_the_cores():
    at_work, most = set(), []

    def work(item):
        at_work.add(item)
        time.sleep(0.005)
        most.append(len(at_work))
        at_work.remove(item)
        return item

    rows = [range(start, start + 6) for start in range(0, 36, 6)]
    assert threads.in_threads(lambda row: threads.in_threads(work, row), rows) == [*map(list, rows)]
    assert 1 < max(most) <= 8


def test_the_first_items_error_is_raised_though_it_comes_last():
    def fail(seconds):
        time.sleep(seconds)
        raise ValueError(seconds)

    with pytest.raises(ValueError, match=r"0\.05"):
        threads.in_threads(fail, [0.05, 0])


def test_a_measure_is_taken_once_and_again_only_if_it_failed():
    store, calls = {}, []

    def measure():
        calls.append(threading.get_ident())
        time.sleep(0.02)
        return 1 / (len(calls) - 1)

    def ask(_item):
        try:
            return kept_in(store, "key", measure)
        except ZeroDivisionError:
            return 0

    assert sorted(threads.in_threads(ask, range(4))) == [0, 1, 1, 1]
    assert len(calls) == 2


def test_stages_side_by_side_report_a_progress_that_only_grows():
    def work(report):
        for done in range(10):
            report(done / 10, "")
            time.sleep(0.001)

    seen = []
    run_stages([(1, work), (3, work), (2, work)], lambda done, _step: seen.append(done), 0)
    assert seen == sorted(seen)
    assert 0.89 < seen[-1] <= 1


def test_a_core_that_is_freed_goes_to_work_that_has_already_begun(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 2)
    has_begun, together = threading.Event(), threading.Barrier(2, timeout=30)

    def long():
        return threads.in_threads(lambda _item: has_begun.set() or together.wait(), range(2))

    found = threads.in_threads(lambda work: work(), [long, has_begun.wait])
    assert sorted(found[0]) == [0, 1]


def test_blas_is_limited_from_any_thread_and_set_free_by_the_last_to_leave():
    def counts():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    before, _ = threadpool_info(), np.ones((2, 2)) @ np.ones(2)
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        first.submit(threadpool_limits, 2, "blas").result()
        try:
            for enters, leaves in ((first, first), (second, first), (first, second)):
                limit = threads.single_threaded_blas()
                enters.submit(limit.__enter__).result()
                assert counts() == {1}
                leaves.submit(limit.__exit__, None, None, None).result()
                assert counts() == {2}
        finally:
            second.submit(threadpool_limits, before).result()
