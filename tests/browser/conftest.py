import os
import shutil

import pytest
from playwright.sync_api import sync_playwright
from support.driving import QUIET, Dashboard, new_page, serve


@pytest.fixture(scope="session")
def browser():
    # The shell has no windows of its own to draw, so a new context costs less.
    installed = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    program = os.environ.get("MIA_TEST_CHROMIUM") or installed
    if not program:
        pytest.skip("Chromium is absent: put it on PATH or set MIA_TEST_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def spare_pages():
    """A tab for each locale. A new one takes seconds to compile Streamlit and Plotly again."""
    return {}


@pytest.fixture
def blank_page(browser, spare_pages):
    """Gives tabs with no cookies, each in a context of its own."""
    lent = []

    def lend(locale):
        lent.append((locale, spare_pages.pop(locale, None) or new_page(browser, locale)))
        return lent[-1][1]

    yield lend
    for locale, page in lent:
        if locale in spare_pages or page.context.pages != [page]:
            page.context.close()
        else:
            page.unroute_all()
            page.goto("about:blank")
            page.context.clear_cookies()
            spare_pages[locale] = page


@pytest.fixture
def visit(blank_page, server):
    """Opens the dashboard in a new browser. Any outside contact or crash fails the test."""
    opened = []

    def open_dashboard(path="", locale="en-GB", at=server):
        opened.append(Dashboard(blank_page(locale), at.url, path))
        return opened[-1]

    yield open_dashboard
    assert [url for dashboard in opened for url in dashboard.outside_requests] == []
    assert server.incidents() == []
