"""The audit that a page is about to draw."""

import re
import string
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mia_core.base.errors import ChoiceNeeded, InputError
from mia_core.base.i18n import _
from mia_core.base.progress import Progress
from mia_core.defences.trials import with_defences
from mia_core.models.result import ModelAudit
from mia_core.report.audits import Audit
from mia_core.report.common.verdict import quick_notice, verdict_statement
from mia_core.report.statement import Statement
from mia_core.synthetic.result import ReleaseAudit
from mia_core.ui.server.job_queue import turn
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, controls, loading

_MOST_COMPONENTS = 50
_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")


def current_audit() -> ReleaseAudit | None:
    """The audit at the chosen ``ncp``. Without data, this offers the demos and returns None."""
    workspace = state.workspace()
    if workspace.saved:
        return workspace.saved.at(state.choices().ncp)
    if not workspace.is_ready:
        offer_data()
        return None
    choices = state.choices()
    with progress_bar() as progress:
        if not workspace.has_begun_audit:
            progress(0, _("Preparing the tables"))
            workspace.has_begun_audit = True
        return workspace.auditor().audit(
            choices.ncp, progress, known=workspace.known, policy=choices.policy, prior=choices.prior
        )


def first_look() -> ReleaseAudit | None:
    """As ``current_audit``, but with only the rates at the chosen ``ncp``, which come quickly."""
    workspace, choices = state.workspace(), state.choices()
    if workspace.saved or not workspace.is_ready:
        return current_audit()
    with progress_bar() as progress:
        if not workspace.is_aligned:
            progress(0, _("Preparing the tables"))
        return workspace.auditor().first_look(choices.ncp, choices.policy, progress)


def current_model_audit() -> ModelAudit | None:
    work, choices = state.model_work(), state.choices()
    if work.saved or work.trial is None:
        return work.saved
    result = with_defences(work.trial.judge(choices.policy, choices.prior), work.attempts)
    return replace(result, context=work.context)


def run_and_show(work: Callable[[Progress], None]) -> None:
    """Run long work with a way out, then draw the page again. An error stays where it was asked."""
    cancel = st.empty()
    # Any click restarts the page, which stops the work at its next step.
    cancel.button(_("Cancel"), icon=":material/close:")
    try:
        with progress_bar() as progress:
            progress(0, _("Starting"))
            work(progress)
    except InputError as error:
        cancel.empty()
        text = error.question if isinstance(error, ChoiceNeeded) else str(error)
        blocks.callout(Statement("bad", text))
    else:
        st.rerun()


def offer_data() -> None:
    text = _("There is nothing to audit yet.")
    if state.workspace().saved:
        text = _("The saved report holds nothing for this page.")
    detail = _("Start with a demo below, or upload your own tables on the Data page.")
    blocks.callout(Statement("info", text, detail), lead=True)
    loading.demo_buttons()
    st.page_link("pages/data.py", label=_("Upload my tables"), icon=":material/upload:")


def verdict(result: Audit, *, lead: bool = False) -> None:
    if statement := verdict_statement(result):
        blocks.callout(statement, lead=lead)
    else:
        blocks.callout(quick_notice(), lead=lead)


def figures_area(result: ReleaseAudit) -> DeltaGenerator:
    """Rates that miss some of the released columns are folded away, under a label that says so."""
    if not result.untested:
        return st.container()
    st.page_link("pages/data.py", label=_("Settle the untested columns"), icon=":material/rule:")
    return st.expander(_("Figures on the matched columns only: they may hide a leak"))


def settings(result: ReleaseAudit) -> None:
    offered = [view.ncp for view in result.views]
    if not state.workspace().saved:
        offered = [
            *range(1, min(state.workspace().auditor().space.rank, _MOST_COMPONENTS + 1)),
            "all",
        ]
    controls.settings(offered, result.view.ncp)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """When hosted, the first step that is reported waits for its turn."""
    slot = st.empty()

    def show(done: float, step: str) -> None:
        # A step can name a model, and its label is Markdown.
        slot.progress(min(done, 1.0), _PUNCTUATION.sub(r"\\\g<0>", step))

    def show_place(place: int) -> None:
        show(0, _("The server is busy. You are number {place} in the queue.", place=place))

    try:
        with turn(show_place) as wait:

            def progress(done: float, step: str) -> None:
                wait()
                show(done, step)

            yield progress
    finally:
        slot.empty()
