"""Opening saved reports, to review them without the data."""

import streamlit as st

from mia_core.base.errors import InputError
from mia_core.base.i18n import _
from mia_core.report.common import facts
from mia_core.report.common.blocks import Statement
from mia_core.report.saved import open_report
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, loading


def report_opener() -> None:
    workspace = state.workspace()
    loading.translate_uploaders()
    with st.container(border=True, key="opener"):
        blocks.heading(_("Open a saved report"), _("Its JSON file is enough: no data is needed."))
        _uploader("saved", _("Open a saved report"))
    if st.session_state.pop("opened-a-model", False):
        st.switch_page("pages/models.py")
    if workspace.saved is None:
        return
    with st.container(border=True, key="changes"):
        blocks.heading(
            _("What has changed?"), _("Open a second report to compare it with this one.")
        )
        _uploader("second", _("Second report"))
        if workspace.second_saved:
            changed = facts.changes(workspace.saved, workspace.second_saved)
            if changed.rows:
                blocks.table(changed)
            else:
                blocks.note(
                    _("The two reports have the same files, settings, findings and main figures.")
                )


def _uploader(name: str, label: str) -> None:
    key = state.uploader_key(name)
    st.file_uploader(
        label, key=key, label_visibility="collapsed", on_change=_receive, args=(name, key)
    )
    if error := state.workspace().refused_reports.get(name):
        blocks.callout(Statement("bad", str(error)))


def _receive(name: str, key: str) -> None:
    if not (file := st.session_state[key]):
        return
    state.reset_uploader(name)
    workspace = state.workspace()
    workspace.refused_reports.clear()
    try:
        report = open_report(state.take_upload(file))
    except InputError as error:
        workspace.refused_reports[name] = error.with_traceback(None)
        return
    if name == "second":
        workspace.second_saved = report
    elif report.kind == "model":
        state.model_workspace().saved, st.session_state["opened-a-model"] = report, True
    else:
        state.open_saved(report)
