"""Background work as a page sees it: asking for it, its progress, and how it ended."""

import re
import string
import time
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from copy import copy
from typing import Any

import streamlit as st

from mia_core.base.errors import ChoiceNeeded, InputError
from mia_core.base.i18n import _, current_language, in_dashboard, percent
from mia_core.report.common.blocks import Statement
from mia_core.ui.server import site
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks
from mia_core.work.download import Download
from mia_core.work.request import Request, Result, without_data
from mia_core.work.runner import Job
from mia_core.work.store import Stop

# Work that ends within this is drawn at once, with no progress bar in between.
PATIENCE_SECONDS = 1.5
_SECONDS_BETWEEN_NEWS = 0.5
_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")


class Unfinished(Exception):
    """A page needs a result that is not there yet."""

    def __init__(self, request: Request[Any]) -> None:
        self.request = request


def need(request: Request[Result]) -> Result:
    """Return its result, starting the work if need be. Raise its refusal, or ``Unfinished``."""
    _wait(state.runner().start(request))
    if (result := state.store().result(request)) is not None:
        return result
    if isinstance(failure := state.store().failure(request), InputError):
        # The one that is kept must not gain a traceback, which would hold the page's tables.
        raise copy(failure)
    raise Unfinished(request)


def start(request: Request[Any]) -> None:
    """Start work that the page can do without. It is drawn again when that ends."""
    if job := state.runner().start(request):
        state.tab().watched.add(job.number)


@contextmanager
def waiting() -> Iterator[None]:
    """Work that is not finished stops this part of the page only, and shows in its place."""
    try:
        yield
    except Unfinished as unfinished:
        show_state(unfinished.request)


def show_state(request: Request[Any], *, offers_restart: bool = True) -> None:
    """Draw the progress of its job or, if it has failed, the reason."""
    tab = state.tab()
    job, failure = tab.runner.job_of(request), tab.runner.store.failure(request)
    if job:
        tab.watched.add(job.number)
        # Each bar that asks for news has the browser draw the page again, beside the work.
        if not job.request.is_explicit:
            tab.on_page.add(job.number)
        progress_of(job.number, next(tab.places))
    elif isinstance(failure, InputError):
        blocks.refusal(failure)
    elif failure:
        blocks.callout(stop_statement(failure), subject=request.title, is_error=True)
        if offers_restart:
            key = f"restart-{next(tab.places)}"
            st.button(_("Start again"), key=key, on_click=_restart, args=(request,))


def button(
    label: str,
    key: str,
    make: Callable[[], Request[Any]],
    *,
    asks: Container[str] = (),
    shows_top: bool = True,
    prepare: Callable[[], object] = lambda: None,
    **options: Any,
) -> None:
    """Draw a button that starts the request which ``make`` gives, and under it how that goes.

    A question about an option that the caller ``asks`` is raised and not drawn.
    """
    tab, session = state.tab(), state.session()
    page, key = tab.page, key + session.demo

    def act() -> None:
        # An error answers the click. A run that Streamlit stops here leaves it for the next run.
        try:
            request = make()
            prepare()
        except Exception:
            tab.clicks.pop(key, None)
            raise
        tab.clicks.pop(key, None)
        session.started[key] = state.Started(without_data(request), page, session.demo, shows_top)
        _wait(tab.runner.restart(request))

    def note_click() -> None:
        tab.clicks[key] = state.Click(page, act)

    # A click is acted on here, with all that was typed before it, even if a later one cut its run.
    refusal = None
    if key in tab.clicks:
        try:
            act()
        except InputError as error:
            refusal = error
        else:
            if not isinstance(session.started[key].request, Download):
                st.rerun()
    started = session.started.get(key)
    is_running = bool(started and tab.runner.job_of(started.request))
    options["disabled"] = options.get("disabled") or is_running
    st.button(label, key=f"start-{key}", on_click=note_click, **options)
    if refusal:
        blocks.refusal(refusal)
    elif started and (is_running or _is_still_asked(started.request, make)):
        failure = tab.runner.store.failure(started.request)
        if isinstance(failure, ChoiceNeeded) and failure.option in asks:
            raise copy(failure)
        show_state(started.request, offers_restart=False)


def stop_statement(stop: Stop) -> Statement:
    hosting = site.hosting()
    if stop == "cancelled":
        return Statement("warning", _("You cancelled this work. Nothing else has changed."))
    if stop == "too_long" and hosting:
        text = _(
            "This work was stopped after {minutes} minutes, the limit of this server. Your "
            "data is still loaded. Use fewer rows or lighter settings, or run it on your own "
            "machine.",
            minutes=hosting.limits.max_job_minutes,
        )
        return Statement("bad", text)
    if stop == "no_memory":
        text = _("There is not enough memory for this work. Your data is still loaded.")
        return Statement("bad", text, _("Try again later, or with fewer rows or columns."))
    text = _("Something went wrong, through no fault of yours. Your data is still loaded.")
    detail = (
        _("The server's log shows its administrator where, without any of the data.")
        if hosting
        else _("The terminal that runs the dashboard shows where, without any of the data.")
    )
    return Statement("bad", text, detail)


@st.fragment(run_every=_SECONDS_BETWEEN_NEWS)
def progress_of(number: int | None, place: int) -> None:
    """Draw one job, or all of them. Streamlit keeps the arguments, so they hold no data."""
    for job in state.runner().jobs:
        # An end that is due before the next news is awaited, so that it shows at once.
        if (time.monotonic() - job.asked_at) * (1 - job.done) < _SECONDS_BETWEEN_NEWS * job.done:
            job.ended.wait(_SECONDS_BETWEEN_NEWS / 2)
    redraw_if_any_ended()
    with in_dashboard(state.choices().language):
        for job in state.runner().jobs:
            if number in (None, job.number):
                _draw(job, place, is_on_page=number is not None)


def redraw_if_any_ended() -> None:
    if state.tab().watched - {job.number for job in state.runner().jobs}:
        st.rerun()


def _draw(job: Job, place: int, *, is_on_page: bool) -> None:
    if job.place:
        step = _("The server is busy. You are number {place} in the queue.", place=job.place)
    elif not job.has_begun:
        step = _("Waiting for the work before it")
    else:
        step = job.step if job.language == current_language() else ""
    title = job.request.title
    with st.container(border=True, gap="xsmall"):
        blocks.job_title(title, percent(job.done))
        # A step can name a model, and its label is Markdown.
        st.progress(job.done, _PUNCTUATION.sub(r"\\\g<0>", step) if step != title else None)
        if is_on_page:
            blocks.note(_("It goes on if you change page or reload."))
        key = f"cancel-{job.number}-{place}"
        st.button(_("Cancel"), key=key, on_click=state.runner().cancel, args=(job.number,))


def _restart(request: Request[Any]) -> None:
    state.runner().restart(request)


def _is_still_asked(request: Request[Any], make: Callable[[], Request[Any]]) -> bool:
    """The failure of a click goes once its form has changed."""
    if state.store().failure(request) is None:
        return False
    try:
        return isinstance(request, Download) or make() == request
    except InputError:
        return False


def _wait(job: Job | None) -> None:
    if job is None:
        return
    watched = state.tab().watched
    watched.add(job.number)
    if job.ended.wait(max(0, job.asked_at + PATIENCE_SECONDS - time.monotonic())):
        watched.discard(job.number)
