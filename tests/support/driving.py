"""A running dashboard, and what a user does with it."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import expect

PATIENCE_SECONDS = int(os.environ.get("MIA_TEST_PATIENCE", 300))
expect.set_options(timeout=PATIENCE_SECONDS * 1000)
# Without these, Chromium itself calls its maker.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    # Without a graphics card, emulating one takes a whole core.
    "--disable-gpu",
]


@dataclass
class Server:
    port: int
    log: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def incidents(self):
        signs = ("INCIDENT", "Traceback", "Unexpected")
        return [line for line in self.log.read_text().splitlines() if any(s in line for s in signs)]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(folder, *options, port=None, script="watched_server.py", **environment):
    server = Server(port or free_port(), folder / "server.log")
    script = Path(__file__).parent / script
    with server.log.open("w") as log:
        process = subprocess.Popen(
            [sys.executable, script, "--headless", "--port", str(server.port), *options],
            cwd=folder,
            env={**os.environ, **environment},
            stdout=log,
            stderr=log,
        )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while server.url not in server.log.read_text():
            assert process.poll() is None, server.log.read_text()
            assert time.monotonic() < deadline, server.log.read_text()
            time.sleep(0.1)
        yield server
    finally:
        process.kill()
        process.wait()


def new_page(browser, locale="en-GB"):
    """Return the only tab of a browser that shares nothing with the others."""
    context = browser.new_context(
        locale=locale,
        reduced_motion="reduce",
        viewport={"width": 1440, "height": 1200},
        ignore_https_errors=True,
    )
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    return context.new_page()


class Dashboard:
    def __init__(self, page, url, path=""):
        self.page, self._origin, self._requests = page, url, []
        page.context.on("request", lambda request: self._requests.append(request.url))
        self.page.on("websocket", lambda opened: self._requests.append("http" + opened.url[2:]))
        self.page.goto(f"{url}/{path}")
        self.main = self.page.get_by_test_id("stMain")
        self.lead = self.main.locator(".callout.lead").first
        self.arrive()

    def arrive(self):
        expect(self.lead).to_be_visible()
        self.settle()

    @property
    def outside_requests(self):
        assert self._requests
        return [u for u in self._requests if not u.startswith((self._origin, "blob:", "data:"))]

    def settle(self, jobs=True):
        """Wait for the script to end and, unless told otherwise, the work in the background."""
        idle = "[data-test-script-state=notRunning]" + ":not(:has(p.job))" * jobs
        for _ in range(2):
            self.page.wait_for_timeout(250)
            self.page.wait_for_selector(idle)

    def open(self, name, jobs=True):
        title = self.main.locator("h1").inner_text()
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=name).click()
        expect(self.main.locator("h1")).not_to_have_text(title)
        self.settle(jobs)

    def click(self, text, jobs=True):
        self.page.locator("button:visible").filter(has_text=text).first.click()
        self.settle(jobs)

    def choose(self, label, option, widget="stSelectbox"):
        box = self.main.get_by_test_id(widget).filter(has_text=label).locator("input")
        # Scrolling closes the list, so it must be over before the click.
        box.scroll_into_view_if_needed()
        self.settle()
        box.click()
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()

    def click_point(self, point):
        """Plotly listens on a layer above its points."""
        point.scroll_into_view_if_needed()
        box = point.bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        self.settle()
        self.page.mouse.down()
        self.page.mouse.up()
        self.settle()

    def download(self, text):
        with self.page.expect_download() as started:
            self.click(text)
        return started.value.path()

    def part(self, key):
        return self.page.locator(f".st-key-{key}:not([data-stale=true])")

    def upload(self, files):
        for part, path in files.items():
            card = self.part(f"upload-{part}")
            card.locator("input[type=file]").first.set_input_files(path)
            expect(card.locator(".callout").filter(has_text=path.name).first).to_be_visible()
            self.settle()

    def nudge_slider(self, key, within=None):
        (within or self.main).get_by_role("slider").first.press(key)
        self.settle()

    def gauge(self, key):
        return self.part(f"card-{key}").locator("text.number")


HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}
