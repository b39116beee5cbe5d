"""The two defences that work while a model is served: the output filter and the monitor."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_RUN_WORDS
from mia_core.defences.guard.building import build_from_file, build_index
from mia_core.defences.guard.filter import Guard
from mia_core.defences.guard.index import is_index
from mia_core.defences.monitor.request_log import review_log
from mia_core.demo.models import clinic_notes
from mia_core.demo.requests import day_with_two_attacks
from mia_core.report.common.blocks import Statement
from mia_core.report.model import defences, monitoring
from mia_core.tables.reading.read import Upload, read_table
from mia_core.texts.stream import TextFile
from mia_core.ui.model import forms
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks
from mia_core.ui.widgets.uploads import file_card

Made = TypeVar("Made")


def filter_check() -> None:
    _introduce("filter")
    left, right = st.columns(2)
    with left:
        explanation = _(
            "Your training texts, or an index. Without a file, the demo's notes are used."
        )
        file = file_card(state.model_workspace().files, "corpus", _("What to protect"), explanation)
    with (
        right,
        st.container(border=True, height="stretch", key="filter"),
        blocks.reporting_errors(),
    ):
        guard = _kept("guard", file, lambda: _guard(file))
        example = "" if file else f"Well...  {clinic_notes()[0][0].upper()}"
        with st.form("reply", border=False):
            reply = st.text_area(_("A reply to check"), example)
            st.form_submit_button(_("Check"))
        if guard.blocks(reply):
            blocks.callout(Statement("bad", _("Blocked: it copies the training texts.")))
        elif reply.strip():
            detail = _(
                "By default, the filter looks for {words} words in a row.", words=DEFAULT_RUN_WORDS
            )
            blocks.callout(Statement("good", _("Allowed: no copy was found."), detail))


def log_review() -> None:
    _introduce("monitoring")
    explanation = _(
        "CSV or JSON Lines, with “client”, “time”, “prompt” and “temperature”. Without a file, a "
        "fictional day is shown."
    )
    file = file_card(state.model_workspace().files, "log", _("Request log"), explanation)
    reading = forms.doubts() if file else None
    with st.container(key="monitor"), blocks.reporting_errors():
        review = _kept(
            "log",
            (file, reading),
            lambda: review_log(
                read_table(file or day_with_two_attacks(), "members"), reading=reading
            ),
        )
        blocks.callout(monitoring.headline(review))
        title = _("Requests over time") if file else _("Requests over time (demo)")
        blocks.chart_card(title, "", monitoring.timeline_chart(review.timeline), "timeline")
        if review.flagged:
            blocks.table(monitoring.flagged_table(review))
        blocks.findings(review.findings)


def _introduce(layer: str) -> None:
    name, does, limit = defences.layers()[layer]
    st.header(name)
    blocks.note(f"{does} {_('Its limit: {limit}', limit=limit)}")


def _guard(file: Upload | None) -> Guard:
    if file is None:
        return Guard(build_index(lambda: clinic_notes()[0], "demo").content)
    return Guard(file if is_index(file.content) else build_from_file(TextFile(file)).content)


def _kept(name: str, source: object, make: Callable[[], Made]) -> Made:
    """Made again only when its source changes."""
    made: dict[str, tuple[object, Any]] = state.model_workspace().made
    if name not in made or made[name][0] != source:
        made.pop(name, None)
        made[name] = source, make()
    found: Made = made[name][1]
    return found
