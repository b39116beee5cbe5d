import os
import shutil

import pytest
from playwright.sync_api import sync_playwright
from support.driving import QUIET, Dashboard, serve


@pytest.fixture(scope="session")
def browser():
    program = os.environ.get("MIA_TEST_CHROMIUM") or shutil.which("chromium")
    if not program:
        pytest.skip("Chromium is absent: put it on PATH or set MIA_TEST_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """Opens the dashboard in a new browser. Any outside contact or crash fails the test."""
    opened = []

    def open_dashboard(path="", locale="en-GB", at=server):
        opened.append(Dashboard(browser, at.url, path, locale))
        return opened[-1]

    yield open_dashboard
    for dashboard in opened:
        dashboard.page.context.close()
    assert [url for dashboard in opened for url in dashboard.outside_requests] == []
    assert server.incidents() == []
