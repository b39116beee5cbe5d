"""A real Dask scheduler and two workers, each in its own process."""

import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from joblib import Parallel, delayed
from support.driving import free_port
from support.samples import flags, mia, noisy_copy, people, write_csvs

from mia_core.base.cores.joblib_internals import dask_backend

distributed = pytest.importorskip("distributed", reason="the extra `cluster` is absent")

PATIENCE_SECONDS = 150


def free_address():
    return f"tcp://127.0.0.1:{free_port()}"


@pytest.fixture
def cluster(tmp_path):
    address, dask = free_address(), Path(sys.executable).with_name("dask")
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [dask, "worker", address, *local, "--no-nanny", "--nthreads", "1", "--name"]
    commands = {
        "scheduler": [dask, "scheduler", *local, "--port", address.split(":")[-1]],
        "first": [*worker, "first"],
        "second": [*worker, "second"],
    }
    processes = {
        name: subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
        for name, command in commands.items()
    }
    try:
        with distributed.Client(address, timeout=PATIENCE_SECONDS, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=PATIENCE_SECONDS)
            yield address, client, processes
    finally:
        for process in processes.values():
            process.kill()
            process.wait()


def finished_jobs(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def is_frozen_with_a_job(client, process):
    workers = client.scheduler_info()["workers"]
    [address] = [address for address, worker in workers.items() if worker["name"] == "first"]
    if client.processing()[address]:
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.2)
        if client.processing()[address]:
            return True
        process.send_signal(signal.SIGCONT)
    time.sleep(0.02)
    return False


@pytest.mark.slow
def test_a_cluster_gives_identical_results_even_when_a_worker_dies(cluster, tmp_path):
    address, client, processes = cluster
    members = people(300, 0)
    real = flags(write_csvs({"members": members, "holdout": people(500, 1)}, tmp_path))
    releases = write_csvs({"a": noisy_copy(members, 0), "b": people(300, 2)}, tmp_path)
    sweep = ["sweep", *real, "--k", "2,20,50", "--repeats", "1", "--json", "-"]

    command = [Path(sys.executable).with_name("mia"), *sweep, "--scheduler", address]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as running:
        while not is_frozen_with_a_job(client, processes["first"]):
            assert running.poll() is None, "the worker must die with work in hand"
        processes["first"].kill()
        output = running.communicate(timeout=PATIENCE_SECONDS)[0]
    assert json.loads(output) == json.loads(mia(*sweep).stdout)

    for arguments in (
        ["compare", *real, *(f"--synthetic={path}" for path in releases.values())],
        ["classifier", *real, "--target", "sex", "--model", "mlp", "--shadows", 4],
    ):
        before = finished_jobs(client)
        there = mia(*arguments, "--json", "-", "--scheduler", address).stdout
        assert finished_jobs(client) >= before + 2
        assert json.loads(there) == json.loads(mia(*arguments, "--json", "-").stdout)


def test_an_absent_scheduler_or_extra_gets_one_message(monkeypatch):
    monkeypatch.setattr("mia_core.base.parallel._PATIENCE_SECONDS", 0.2)
    arguments = "sweep", "--members", "m.csv", "--scheduler", free_address()
    run = mia(*arguments)
    assert (run.exit_code, "No usable Dask cluster" in run.stderr) == (2, True)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install ".[cluster]"' in mia(*arguments).stderr


def test_joblib_still_sends_jobs_to_a_cluster_of_one_thread():
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.Client(processes=False, host="127.0.0.1", protocol="tcp://", **options),
        dask_backend(),
    ):
        [thread] = Parallel(-1)([delayed(lambda: threading.current_thread().name)()])
    assert "Dask" in thread
