"""Getting tables into the workspace: uploads and demos."""

import json

import streamlit as st

from mia_core.base.errors import ChoiceNeeded
from mia_core.base.i18n import _
from mia_core.demo.scenarios import SCENARIOS
from mia_core.report.common.blocks import Statement
from mia_core.report.common.terms import part_name
from mia_core.tables.table import Part
from mia_core.ui.server import site
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, loading

_PREVIEW_ROWS = 5
_PREVIEW_COLUMNS = 50


def demo_buttons() -> None:
    for column, (name, scenario) in zip(st.columns(len(SCENARIOS)), SCENARIOS.items(), strict=True):
        with column, st.container(border=True, height="stretch"):
            st.button(
                _(scenario.title),
                key=f"demo-{name}",
                type="primary" if name == state.workspace().demo else "secondary",
                width="stretch",
                on_click=state.open_demo,
                args=(name,),
            )
            blocks.note(_(scenario.description))


def translate_uploaders() -> None:
    """Streamlit's upload button has no translation, so a style sheet replaces its text."""
    texts = {"upload-label": _("Choose a file")}
    if hosting := site.hosting():
        # Streamlit gives its reason in English, and only in a tooltip.
        texts["upload-refusal"] = _(
            "This file was not received. Check that it is under {size} MB; if so, reload the page.",
            size=hosting.limits.max_file_mb,
        )
    rules = (f"--{name}: {json.dumps(text, ensure_ascii=False)};" for name, text in texts.items())
    st.html(f"<style>:root {{ {' '.join(rules)} }}</style>")


def upload_card(part: Part, explanation: str) -> None:
    workspace = state.workspace()
    with st.container(border=True, height="stretch", key=f"upload-{part}"):
        blocks.heading(part_name(part), explanation)
        key = state.uploader_key(part)
        st.file_uploader(
            part_name(part),
            key=key,
            label_visibility="collapsed",
            on_change=_receive,
            args=(part, key),
        )
        if error := workspace.refused.get(part):
            is_question = isinstance(error, ChoiceNeeded)
            text = error.question if isinstance(error, ChoiceNeeded) else str(error)
            blocks.callout(Statement("warning" if is_question else "bad", text))
        if part in workspace.workbooks:
            _sheet_picker(part)
        if table := workspace.tables.get(part):
            size = _(
                "{rows} rows, {columns} columns", rows=table.input.rows, columns=len(table.columns)
            )
            blocks.callout(Statement("good", table.input.name or _("Demo"), size))
            preview = table.head(_PREVIEW_ROWS, _PREVIEW_COLUMNS)
            st.dataframe(preview, hide_index=True, placeholder="")
            if not workspace.demo:
                st.button(
                    _("Remove"), key=f"remove-{part}", on_click=workspace.remove, args=(part,)
                )


def _sheet_picker(part: Part) -> None:
    workspace, key = state.workspace(), f"sheet-{part}"
    upload, sheets = workspace.workbooks[part]
    st.session_state[key] = None if part in workspace.refused else workspace.reading.sheets[part]
    st.selectbox(
        _("Sheet"),
        sheets,
        key=key,
        placeholder=_("Choose a sheet"),
        on_change=lambda: workspace.load(part, upload, st.session_state[key]),
    )


def _receive(part: Part, key: str) -> None:
    if file := st.session_state[key]:
        state.close_guest()
        state.own_workspace().load(part, state.take_upload(file))
        state.reset_uploader(part)


def offer_data() -> None:
    text = _("There is nothing to audit yet.")
    if state.workspace().saved:
        text = _("The saved report holds nothing for this page.")
    detail = _("Start with a demo below, or upload your own tables on the Data page.")
    blocks.callout(Statement("info", text, detail), lead=True)
    loading.demo_buttons()
    st.page_link("pages/data.py", label=_("Upload my tables"), icon=":material/upload:")
