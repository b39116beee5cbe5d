"""How long a user waits, beside an earlier commit. Whole processes, in turn; keep the machine idle.

python benchmarks/waits.py SCRATCH_FOLDER DATA_FOLDER [audit] [browser] [repair] [rounds]

The earlier commit runs with the libraries at hand. Each figure is the best of three runs.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from checks import at_most, check, finish
from playwright.sync_api import expect, sync_playwright
from speed import MIA, command, files, run

ROOT, EARLIER, RUNS = Path(__file__).parents[1], "e135542", int(os.environ.get("RUNS", "3"))
sys.path.append(str(ROOT / "tests"))
from support.driving import QUIET, Dashboard, free_port, new_page  # noqa: E402

# The page itself notes the frame that first has the verdict, as the charts then keep it busy.
WATCH = """() => { window.verdictShown = new Promise(resolve => new MutationObserver(() => {
    if (document.querySelector(".callout.lead")?.textContent.includes("protection rate is"))
        requestAnimationFrame(() => resolve(Date.now()));
}).observe(document.body, {childList: true, subtree: true, characterData: true})); }"""


def beside_earlier(label, most, measure):
    """``measure`` takes a name and an environment, and returns the seconds and the verdict."""
    versions = {"today": {}, EARLIER: {"PYTHONPATH": earlier}}
    runs = [[measure(f"{label}, {v}", e) for v, e in versions.items()] for _ in range(RUNS)]
    ours, theirs = (min(each)[0] for each in zip(*runs, strict=True))
    at_most(f"{label}, {ours:.1f} s against {theirs:.1f} s", ours / theirs, most)
    verdicts = {verdict for pair in runs for _seconds, verdict in pair}
    check(f"{label}, verdicts", verdicts, len(verdicts) == 1, "one")


def of_command(*arguments):
    def measure(label, environment):
        seconds, _peak, saved = run(label, *arguments, **environment)
        return seconds, saved["verdict"]

    return measure


def audit():
    beside_earlier("audit of 10,000", 0.6, of_command(*command(10_000)))


def repair():
    folder = Path(sys.argv[2], "nmes")
    parts = {"members": "members", "holdout": "holdout", "synthetic": "network"}
    flags = [f"--{part}={folder / name}.csv" for part, name in parts.items()]
    flags += ["--target=insurance", "--seed=0", f"--out={sys.argv[1]}/safer.csv", "--json=-"]
    beside_earlier("repair of nmes", 0.5, of_command(MIA, "repair", *flags))


def rounds():
    flags = f"--cohort={sys.argv[2]}/pbc/cohort.csv", "--rounds=24", "--json=-"
    beside_earlier("24 rounds on pbc", 0.5, of_command(MIA, "rounds", "run", *flags))


def upload_to_verdict(chromium, rows, label, environment):
    """Each run is a new server's first audit."""
    port, (*real, release) = free_port(), files(rows)
    serving = [MIA, "--headless", f"--port={port}"]
    with subprocess.Popen(serving, stderr=subprocess.PIPE, env=os.environ | environment) as server:
        try:
            server.stderr.readline()
            opened = Dashboard(new_page(chromium), f"http://127.0.0.1:{port}")
            opened.upload({path.stem: path for path in real})
            opened.page.evaluate(WATCH)
            started = time.time()
            opened.part("upload-synthetic").locator("input[type=file]").set_input_files(release)
            opened.page.get_by_role("button", name="See the results").click()
            seconds = opened.page.evaluate("window.verdictShown") / 1000 - started
            expect(opened.lead).to_contain_text("Fail")
            opened.page.context.close()
        finally:
            server.kill()
    print(f"     {label}: {seconds:.1f} s", flush=True)
    return seconds, "fail"


def browser():
    with sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for rows in (2_000, 10_000):
            beside_earlier(
                f"upload to verdict, {rows:,}", 0.4, partial(upload_to_verdict, chromium, rows)
            )


if __name__ == "__main__":
    cases = {case.__name__: case for case in (audit, browser, repair, rounds)}
    with tempfile.TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", EARLIER], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        # Both compile their loops the first time.
        for environment in ({}, {"PYTHONPATH": earlier}):
            run("first audit", *command(10_000), **environment)
        for name in sys.argv[3:] or cases:
            cases[name]()
    finish()
