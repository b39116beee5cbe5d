"""Small files that would take gigabytes: each must be read or refused quickly, in little memory.

python benchmarks/swelling_files.py

Linux only. The cap is on the data segment, which leaves out what libraries merely reserve.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from checks import at_most, check, finish

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.swelling import FILES


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (10**9, 10**9))


with tempfile.TemporaryDirectory() as folder:
    for name, make in FILES.items():
        (path := Path(folder, name)).write_bytes(make())
        outputs = "--members", Path(folder, "m.csv"), "--holdout", Path(folder, "h.csv")
        command, started = (
            [Path(sys.executable).with_name("mia"), "split", path, *outputs],
            time.perf_counter(),
        )
        with subprocess.Popen(
            command, preexec_fn=cap, stderr=subprocess.PIPE, text=True
        ) as process:
            message = process.stderr.read().strip()
            _, status, usage = os.wait4(process.pid, 0)
        code, size = os.waitstatus_to_exitcode(status), path.stat().st_size // 1000
        check(f"{name}, {size} kB, {message[:60]}", code, code in (0, 2), "exit 0 or 2")
        at_most("seconds", time.perf_counter() - started, 5)
        at_most("GB", usage.ru_maxrss * 1024 / 1e9, 1)
finish()
