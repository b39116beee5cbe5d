"""Gathering the releases to compare, and comparing them."""

import streamlit as st

from mia_core.base.errors import InputError
from mia_core.base.i18n import _
from mia_core.demo.scenarios import rivals
from mia_core.report.common.blocks import Statement
from mia_core.synthetic.comparison import Comparison, compare
from mia_core.ui.session import state
from mia_core.ui.session.progress import progress_bar
from mia_core.ui.widgets import blocks, loading


def release_picker() -> None:
    workspace = state.workspace()
    with st.container(border=True, key="rivals"):
        if workspace.demo:
            if not workspace.rivals:
                for name, frame in rivals(workspace.demo).items():
                    workspace.add_rival(frame, name)
            blocks.note(_("The demo's release is compared with others made from the same members."))
            return
        loading.translate_uploaders()
        key = state.uploader_key("rivals")
        label = _("Add releases to compare")
        st.file_uploader(
            label, key=key, accept_multiple_files=True, on_change=_receive, args=(key,)
        )
        for error in workspace.refused_rivals:
            blocks.callout(Statement("bad", str(error)))
        for position, name in enumerate(workspace.rivals):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(
                    _("Remove"),
                    key=f"rival-{position}",
                    on_click=workspace.remove_rival,
                    args=(name,),
                )
                blocks.note(name)


def current_comparison() -> Comparison | None:
    workspace, choices = state.workspace(), state.choices()
    if workspace.saved:
        return workspace.saved.comparison
    kept = workspace.comparison
    if kept and (kept.ncp, kept.policy) == (choices.ncp, choices.policy):
        return kept
    workspace.comparison = None
    if {"members", "holdout"} <= workspace.tables.keys() and len(
        assessments := workspace.contenders()
    ) > 1:
        with progress_bar() as progress:
            workspace.comparison = compare(
                assessments, ncp=choices.ncp, policy=choices.policy, progress=progress
            )
    return workspace.comparison


def _receive(key: str) -> None:
    refused = state.workspace().refused_rivals = []
    for file in st.session_state[key]:
        try:
            state.workspace().add_rival(state.take_upload(file), file.name)
        except InputError as error:
            refused.append(error.with_traceback(None))
    state.reset_uploader("rivals")
