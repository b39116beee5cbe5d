"""What surrounds every page: its visit, its language, the path, and a net for errors."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

import streamlit as st

from mia_core.base.errors import ChoiceNeeded, InputError
from mia_core.base.i18n import _, in_dashboard
from mia_core.report.common.blocks import Statement
from mia_core.ui import failures, path, side_bar
from mia_core.ui.release import columns
from mia_core.ui.server import logins, site, visits
from mia_core.ui.server.cookies import token_of
from mia_core.ui.server.login import login_of, user_of
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, browser, controls, jobs
from mia_core.work.download import Download

_ASSETS = Path(__file__).parent
_REFRESH = "refresh"


def run(navigate: Callable[[], st.Page]) -> None:
    """Draw the page that ``navigate`` picks."""
    _enter()
    controls.save_changes()
    with in_dashboard(state.choices().language):
        st.set_page_config(page_icon="🛡️", layout="wide")
        st.logo(str(_ASSETS / "logo.svg"), size="large")
        blocks.styles()
        _check_tabs()
        page = navigate()
        _begin(page.url_path or "data")
        scripts, steps = st.container(key="scripts"), st.container(key="path")
        with scripts:
            _first_scripts()
        with st.sidebar:
            side_bar.show_session()
        with st.container(key="page"):
            _say_what_was_lost()
            _guarded(page.run)
        _guarded(lambda: path.lead_the_way(steps))
        with st.sidebar:
            side_bar.show_jobs()
        with scripts:
            _last_scripts()


def _enter() -> None:
    hosting, cookies = site.hosting(), st.context.cookies
    login = login_of(cookies) if hosting and hosting.login else None
    if login:
        browser.leave_when_refused(logins.ALIVE_PATH + login)
    if (visit := visits.enter(token_of(cookies), login, user_of(cookies))) is None:
        st.stop()
    st.session_state.setdefault("visit", visit)


def _check_tabs() -> None:
    if (hosting := site.hosting()) and visits.earlier_tabs() >= hosting.limits.max_tabs:
        text = _("This server allows one user {count} tabs.", count=hosting.limits.max_tabs)
        blocks.callout(Statement("warning", text, _("Close another, then reload this one.")))
        st.stop()


def _begin(page: str) -> None:
    """Bring the jobs in line with the inputs, and with the clicks of the page that was left."""
    tab, session = state.tab(), state.session()
    for click in [click for click in tab.clicks.values() if click.page != page]:
        with blocks.reporting_errors():
            click.act()
    files = session.files
    tab.runner.keep(files)
    for key in [key for key, each in session.started.copy().items() if each.request.files - files]:
        session.started.pop(key, None)
    tab.page, tab.places, tab.on_page = page, count(), set()
    tab.watched = {job.number for job in tab.runner.jobs}
    for started in list(session.started.values()):
        is_here = (started.page, started.demo) == (page, session.demo)
        if is_here and not (started.is_seen or tab.runner.job_of(started.request)):
            started.is_seen = True
            has_result = tab.runner.store.result(started.request) is not None
            tab.shows_top |= started.shows_top and has_result


def _guarded(draw: Callable[[], None]) -> None:
    try:
        with jobs.waiting():
            draw()
    except ChoiceNeeded as needed:
        columns.ask(needed)
    except InputError as error:
        blocks.refusal(error)
    except Exception as error:
        failures.report(error)


def _say_what_was_lost() -> None:
    session = state.session()
    if session.holds_data:
        session.loss = None
    if session.loss:
        texts = {
            "restarted": _("The dashboard was restarted, so your files and results are gone."),
            "left": _("Your files and results were erased after you left or signed out."),
        }
        detail = _("They are only ever kept in memory. Load the files again, or a saved report.")
        blocks.callout(Statement("warning", texts[session.loss], detail))


def _first_scripts() -> None:
    browser.translate_widgets()
    browser.scroll_to_new_errors()
    browser.remember(holds_data=state.session().holds_data)
    is_echo = st.button(_REFRESH, key=_REFRESH)
    browser.follow_other_tabs(
        _REFRESH, tells_them=not is_echo and visits.tabs_of(state.visit()) > 1
    )


def _last_scripts() -> None:
    tab = state.tab()
    browser.save_files([file.key for file in tab.runner.store.finished(Download)])
    if tab.shows_top:
        tab.shows_top = False
        browser.scroll_to_top()
    if not tab.runner.jobs:
        # Their buttons are no longer on the page, and no work will bring them back.
        tab.clicks.clear()
