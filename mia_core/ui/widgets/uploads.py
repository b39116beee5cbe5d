"""Receiving files."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mia_core.base.i18n import _
from mia_core.report.common.blocks import Statement
from mia_core.tables.reading.read import Upload
from mia_core.ui.server import streamlit_internals
from mia_core.ui.session import state
from mia_core.ui.session.slot import Slot
from mia_core.ui.widgets import blocks, controls


def uploader(label: str, name: str, receive: Callable[[Upload], None], **options: Any) -> None:
    """The widget is emptied at once, so that the session holds the only copy."""
    key = state.widget_key(f"file-{name}")

    def take() -> None:
        state.renew_widget(f"file-{name}")
        files = st.session_state[key] or []
        for file in files if isinstance(files, list) else [files]:
            receive(state.take_upload(file))

    st.file_uploader(label, key=key, on_change=take, **{"label_visibility": "collapsed", **options})


def remove_button(name: str, remove: Callable[[], None]) -> None:
    def click() -> None:
        remove()
        streamlit_internals.drop_old_downloads()

    st.button(_("Remove"), key=f"remove-{name}", on_click=click)


def show_slot(name: str, slot: Slot, choose: Callable[[Upload, str | None], None]) -> None:
    if slot.refusal:
        blocks.refusal(slot.refusal)
    sheet_picker(name, slot, choose)
    if table := slot.table:
        size = _(
            "{rows} rows, {columns} columns", rows=table.input.rows, columns=len(table.columns)
        )
        blocks.callout(Statement("good", table.input.name or _("Demo"), size))


def sheet_picker(name: str, slot: Slot, choose: Callable[[Upload, str | None], None]) -> None:
    if workbook := slot.workbook:
        sheet = slot.table.input.sheet if slot.table else None
        binding = controls.bind(f"sheet-{name}", sheet, lambda chosen: choose(workbook, chosen))
        st.selectbox(_("Sheet"), slot.sheets, placeholder=_("Choose a sheet"), **binding)
