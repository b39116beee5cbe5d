"""The side bar: the language, what is loaded, and the work that is under way."""

import streamlit as st

from mia_core.base.i18n import _
from mia_core.demo.scenarios import SCENARIOS
from mia_core.ui.server import site
from mia_core.ui.server.settings import Hosting
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, controls, jobs
from mia_core.work.download import Download


def show_session() -> None:
    names = {"en": "English", "fr": "Français"}
    binding = "language", state.choices().language, state.speak
    controls.segments("Language / Langue", binding, names)
    session, workspace, model = state.session(), state.workspace(), state.model_workspace()
    if workspace.demo:
        blocks.note(f"{_('Demo')} – {_(SCENARIOS[workspace.demo.name].title)}")
    elif review := workspace.review or workspace.rounds_review:
        blocks.note(_("Saved report {file}, read-only", file=review.file))
    if release := workspace.inputs.tables.get("synthetic"):
        blocks.note(_("Release: {file}", file=release.input.name))
    if session.guest:
        label = _("Back to my data") if session.own.holds_data else _("Close it")
        st.button(label, key="close-guest", icon=":material/undo:", on_click=state.close_guest)
    if model.review:
        blocks.note(_("Saved report {file}, read-only", file=model.review.file))
    elif model.demo:
        blocks.note(f"{_('Demo')} – {_('The model')}")
    if session.guest_model:
        label = _("Back to my model") if session.own_model.holds_data else _("Close it")
        st.button(
            label, key="close-guest-model", icon=":material/undo:", on_click=state.close_guest_model
        )
    if session.holds_data:
        st.button(_("Forget my data"), icon=":material/delete:", on_click=state.forget)
    if hosting := site.hosting():
        _hosting_notes(hosting)
    else:
        blocks.note(_("Your data stays in this machine's memory. Nothing is stored or sent."))


def show_jobs() -> None:
    """Draw the work under way, and lead to what has ended on another page."""
    tab, runner = state.tab(), state.runner()
    running = runner.jobs
    tab.watched |= {job.number for job in running}
    jobs.redraw_if_any_ended()
    with st.container(key="jobs", gap="xsmall"):
        for started in list(state.session().started.values()):
            request, store = started.request, runner.store
            is_elsewhere = started.page != tab.page and started.demo == state.session().demo
            if started.is_seen or not is_elsewhere or runner.job_of(request):
                continue
            page = f"pages/{started.page}.py"
            title = _("The download") if isinstance(request, Download) else request.title
            if store.failure(request) not in (None, "cancelled"):
                label = _("{work}: failed", work=title)
                st.page_link(page, label=label, icon=":material/error:")
            elif store.result(request) is not None and not isinstance(request, Download):
                label = _("{work}: finished", work=title)
                st.page_link(page, label=label, icon=":material/check_circle:")
        if any(job.number not in tab.on_page for job in running):
            jobs.progress_of(None, next(tab.places))


def _hosting_notes(hosting: Hosting) -> None:
    blocks.note(
        _(
            "Your files are sent to this dashboard's server. They stay in its memory, apart from "
            "those of other users, and are dropped two minutes after you leave."
        )
    )
    blocks.note(
        _(
            "A file may hold {size} MB, {rows} rows and {cells} cells at most.",
            size=hosting.limits.max_file_mb,
            rows=hosting.limits.max_rows,
            cells=hosting.limits.max_cells,
        )
    )
    if hosting.login:
        # Only the claim that identifies the user is vouched for.
        blocks.note(_("Signed in as {email}", email=st.user.get(hosting.login.user_claim, "")))
        if st.button(_("Sign out"), icon=":material/logout:", on_click=state.forget):
            st.logout()
            st.stop()
