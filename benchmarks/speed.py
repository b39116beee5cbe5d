"""Whole processes, side by side, on simulated registries. Linux only; keep the machine idle.

python benchmarks/speed.py SCRATCH_FOLDER [quick] [first] [full] [columns] [copies]
    [sdmetrics] [growth] [shapes] [crowded] [people]

`sdmetrics` needs SDMETRICS_PYTHON: a Python that has it, as it wants an older pandas.
`growth` writes 3 GB and needs about 10 GB of memory.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

from checks import at_least, at_most, check, finish

HERE, MILLION = Path(__file__).parent, 1_000_000
MIA = Path(sys.executable).with_name("mia")


def run(label, *command, **environment):
    """The seconds, the peak memory in GB, and the JSON printed."""
    started = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | environment, **pipes) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds, peak = time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e9
    if status:
        raise SystemExit(f"{label} failed")
    print(f"     {label}: {seconds:.1f} s, {peak:.2f} GB", flush=True)
    return seconds, peak, json.loads(output or "null")


def files(rows, **shape):
    """Written by another process, as a child's peak memory starts from its parent's."""
    folder = Path(sys.argv[1]) / "-".join(map(str, [rows, *shape, *shape.values()]))
    if not (folder / "done").exists():
        subprocess.check_call(
            [sys.executable, HERE / "registry.py", folder, str(rows), json.dumps(shape)]
        )
        (folder / "done").touch()
    return [folder / f"{part}.csv" for part in ("members", "holdout", "synthetic")]


def command(rows, *options, **shape):
    flags = [item for path in files(rows, **shape) for item in (f"--{path.stem}", path)]
    return MIA, "audit", *flags, *options, "--json", "-"


@cache
def audit(rows, *options, **shape):
    return run(f"audit {rows:,} {options} {shape}", *command(rows, *options, **shape))


@cache
def script():
    return run("plain script", sys.executable, HERE / "plain_script.py", *files(MILLION))


def quick():
    (seconds, peak, saved), (theirs, _, aucs) = audit(MILLION, "--quick"), script()
    at_least("quick, times as fast as the script", theirs / seconds, 5)
    at_most("quick, GB", peak, 1.5)
    at_most("gap in raw AUC", abs(saved["mia"]["raw"]["auc"] - aucs["raw"]), 1e-6)
    # Each draws its own subsample.
    gap = abs(saved["mia"]["normalised"]["auc"] - aucs["normalised"])
    at_most("gap in normalised AUC", gap, 0.002)
    check("findings", saved["findings"], not saved["findings"], "no sample")


def full():
    seconds, peak, _ = audit(MILLION)
    at_most("full, times the script's time", seconds / script()[0], 2.5)
    at_most("full, GB", peak, 4)


def first():
    with tempfile.TemporaryDirectory() as empty:
        seconds = run("nothing compiled", *command(MILLION, "--quick"), NUMBA_CACHE_DIR=empty)[0]
    at_least("first run, times as fast as the script", script()[0] / seconds, 5)


def columns():
    runs = [audit(2_000, quantities=count - 5)[0] for count in (20, 200, 2_000)]
    for fewer, more in itertools.pairwise(runs):
        at_most("growth of the time with ten times the columns", more / fewer, 10)


def copies():
    for rows in (60_000, MILLION):
        saved = audit(rows, near_copies=50)[2]
        found = [(r["code"], r["values"].get("members")) for r in saved["verdict_reasons"]]
        check(f"50 near-copies among {rows:,}", found, saved["verdict"] == "fail", "fail")


def sdmetrics():
    python = os.environ["SDMETRICS_PYTHON"]
    theirs = run("SDMetrics", python, HERE / "sdmetrics_script.py", *files(10_000))[0]
    at_least("times as fast as SDMetrics", theirs / audit(10_000)[0], 20)


def growth():
    runs = [audit(rows, "--quick") for rows in (MILLION // 10, MILLION, 10 * MILLION)]
    for smaller, larger in itertools.pairwise(runs):
        at_most("growth of the time", larger[0] / smaller[0], 15)
        at_most("growth of the memory", larger[1] / smaller[1], 10)


def shapes():
    at_most("6,000 postcodes, GB", audit(100_000, postcodes=6_000)[1], 4)
    at_most("2,000 columns, GB", audit(2_000, quantities=1_995)[1], 4)


def crowded():
    """A heavy blur, so that the median cloaking grows with the table."""
    smaller, larger = (audit(rows, "--quick", noise=1) for rows in (MILLION // 10, MILLION))
    print(f"     cloaking: {smaller[2]['local_cloaking']}, then {larger[2]['local_cloaking']}")
    at_most("growth of the time", larger[0] / smaller[0], 15)


def linked(events):
    folder = Path(sys.argv[1]) / f"linked-{events}"
    if not (folder / "done").exists():
        subprocess.check_call(
            [sys.executable, HERE / "linked_registry.py", folder, "100000", str(events)]
        )
        (folder / "done").touch()
    flags = [
        x for part in ("members", "holdout", "synthetic") for x in (f"--{part}", folder / part)
    ]
    return run(
        f"100,000 people, {events:,} events",
        MIA,
        "audit",
        *flags,
        "--person",
        "patient_id",
        "--json",
        "-",
    )


def people():
    fewer, (seconds, peak, saved) = linked(MILLION // 10), linked(MILLION)
    check("verdict", saved["verdict"], saved["verdict"] == "fail", "fail")
    at_most("people, GB", peak, 4)
    at_most("people, times a flat audit of a million rows", seconds / audit(MILLION)[0], 1.5)
    at_most("growth of the time with ten times the events", seconds / fewer[0], 12)


if __name__ == "__main__":
    every = quick, first, full, columns, copies, sdmetrics, growth, shapes, crowded, people
    cases = {case.__name__: case for case in every}
    # The first large audit on a machine compiles the search, which is then kept.
    audit(30_000)
    for name in sys.argv[2:] or cases:
        cases[name]()
    finish()
