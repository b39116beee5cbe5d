"""The dashboard in Chromium, on 100,000 members.

python benchmarks/dashboard.py SCRATCH_FOLDER
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
from checks import at_most, check, finish
from playwright.sync_api import expect, sync_playwright
from speed import files

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.driving import QUIET, Dashboard, new_page

PORT = 8597


def explore(dashboard, server, received):
    dashboard.upload({path.stem: path for path in files(100_000)})
    expect(dashboard.lead).to_contain_text("Ready")
    dashboard.settle()
    started, before = time.perf_counter(), sum(server.cpu_times()[:2])
    received.clear()
    dashboard.page.get_by_role("button", name="See the results").click()
    expect(dashboard.gauge("normalised")).to_be_visible()
    gauges, is_judged = time.perf_counter() - started, "Fail" in dashboard.main.inner_text()
    expect(dashboard.lead).to_contain_text("Fail")
    times = f"{gauges:.1f} s, against {time.perf_counter() - started:.1f} s"
    check("gauges shown", times, not is_judged, "before the verdict")
    dashboard.settle()
    audit = sum(server.cpu_times()[:2]) - before
    print(f"     the audit: {audit:.1f} CPU s")
    # A single number for each row would take 1,000 kB.
    at_most("kB sent to the browser", sum(received) / 1000, 200)
    changes = {
        "variant": lambda: dashboard.click("Raw MIA"),
        "Attacks page": lambda: dashboard.open("Attacks"),
        "language": lambda: dashboard.click("Français"),
        "Protection page": lambda: dashboard.open("Protection"),
    }
    for name, change in changes.items():
        before = sum(server.cpu_times()[:2])
        change()
        # The cheapest of the audit's steps would take longer than this.
        at_most(f"CPU s, change of {name}", sum(server.cpu_times()[:2]) - before, 0.5)


if __name__ == "__main__":
    command = [Path(sys.executable).with_name("mia"), "--headless", "--port", str(PORT)]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process, sync_playwright() as driver:
        try:
            process.stderr.readline()
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
            opened, sizes = Dashboard(new_page(browser), f"http://127.0.0.1:{PORT}"), []
            opened.page.on(
                "websocket", lambda s: s.on("framereceived", lambda f: sizes.append(len(f)))
            )
            opened.page.reload()
            explore(opened, psutil.Process(process.pid), sizes)
        finally:
            process.kill()
    finish()
