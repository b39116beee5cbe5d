"""How soon the slider of k answers in Chromium, while the attacks run behind it.

python benchmarks/slider.py SCRATCH_FOLDER
"""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

from checks import at_most, check, finish
from playwright.sync_api import expect, sync_playwright
from speed import MIA, files

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.driving import QUIET, Dashboard, new_page, serve

KS = (2, 3, 5, 10, 20, 50, 100, 200)
MOST_SECONDS = {2_000: 0.5, 100_000: 2}
# True once the frame of that k is painted, with all its pictures.
IS_DRAWN = """k => {
    const frame = document.querySelector(`.frame-${k}:has(img)`);
    const pictures = [...frame.querySelectorAll("img")];
    return getComputedStyle(frame).visibility === "visible" && pictures.every(p => p.complete);
}"""


def slide(dashboard, rows):
    members, holdout, _release = files(rows)
    dashboard.upload({"members": members, "holdout": holdout})
    started = time.perf_counter()
    dashboard.open("Explore k", jobs=False)
    expect(dashboard.main.locator(".frame-20 img").first).to_be_visible()
    print(f"     {rows:,} members: the slider is there after {time.perf_counter() - started:.1f} s")
    slider, waits = dashboard.part("k").get_by_role("slider"), []
    slider.press("Home")
    moves = [("ArrowRight", k) for k in KS[1:]] + [("ArrowLeft", k) for k in KS[-2::-1]]
    for key, k in moves * 2:
        dashboard.page.wait_for_timeout(700)
        started = time.perf_counter()
        dashboard.page.keyboard.press(key)
        dashboard.page.wait_for_function(IS_DRAWN, arg=k)
        waits.append(time.perf_counter() - started)
    print(f"     median of {len(waits)} moves: {sorted(waits)[len(waits) // 2]:.3f} s")
    at_most(f"{rows:,} members, slowest move", max(waits), MOST_SECONDS[rows])
    is_busy = "attacked so far" in dashboard.main.inner_text()
    check("attacks still running", is_busy, is_busy, "True")
    return members, holdout


def compare_with_the_command(dashboard, members, holdout):
    command = [MIA, "sweep", "--members", members, "--holdout", holdout, "--quick", "--json", "-"]
    sweep = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
    gauges = {
        "Normalised MIA": "normalised",
        "Hidden Rate": "hidden_rate",
        "Usefulness": "usefulness",
    }
    expected = [
        (p["k"], f"{n} {p[key]['mean']:.1f}") for p in sweep["points"] for n, key in gauges.items()
    ]
    found = sum(
        dashboard.main.locator(f'.frame-{k} [alt="{text}"]').count() for k, text in expected
    )
    check("gauges equal to mia sweep --quick", found, found == len(expected), len(expected))


if __name__ == "__main__":
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for rows in MOST_SECONDS:
            files(rows)
            with serve(Path(sys.argv[1]), script=MIA) as server:
                opened = Dashboard(new_page(browser), server.url)
                tables = slide(opened, rows)
                if rows == min(MOST_SECONDS):
                    compare_with_the_command(opened, *tables)
    finish()
