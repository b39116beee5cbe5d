"""Receiving files."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from mia_core.base.errors import InputError
from mia_core.base.i18n import _
from mia_core.report.common.blocks import Statement
from mia_core.tables.reading.linked import ALL_SHEETS
from mia_core.tables.reading.read import RawTable, Upload
from mia_core.ui.server import quota, streamlit_internals
from mia_core.ui.session import state
from mia_core.ui.session.slot import Slot
from mia_core.ui.widgets import blocks, controls


def uploader(label: str, name: str, receive: Callable[[Upload], None], **options: Any) -> None:
    _uploader(label, name, lambda files: receive(files[0]), **options)


def uploader_of_several(
    label: str, name: str, receive: Callable[[tuple[Upload, ...]], None], **options: Any
) -> None:
    _uploader(label, name, receive, accept_multiple_files=True, **options)


def _uploader(
    label: str, name: str, receive: Callable[[tuple[Upload, ...]], None], **options: Any
) -> None:
    """The widget is emptied at once, so that the session holds the only copy."""
    key = state.widget_key(f"file-{name}")

    def take() -> None:
        sent = st.session_state[key]
        sent = sent if isinstance(sent, list) else [sent]
        # A click just after an upload sends the widget's value again, when the file is gone.
        if files := [file for file in sent if isinstance(file, streamlit_internals.UploadedFile)]:
            state.renew_widget(f"file-{name}")
            taken = tuple(map(state.take_upload, files))
            try:
                for upload in taken:
                    quota.hold_upload(upload)
            except InputError as error:
                state.tab().refused_uploads[name] = error.detached()
            else:
                receive(taken)

    st.file_uploader(label, key=key, on_change=take, **{"label_visibility": "collapsed", **options})
    if refusal := state.tab().refused_uploads.pop(name, None):
        blocks.refusal(refusal)


def remove_button(name: str, remove: Callable[[], None]) -> None:
    st.button(_("Remove"), key=f"remove-{name}", on_click=remove)


def show_slot(
    name: str, slot: Slot, choose: Callable[[Upload, str | None], None], *, may_link: bool = False
) -> None:
    """Draw its refusal, and the choice of its sheet."""
    if slot.refusal:
        blocks.refusal(slot.refusal)
    sheet_picker(name, slot, choose, may_link=may_link)


def show_table(table: RawTable, *, is_linked: bool = False) -> None:
    size = _("{rows} rows, {columns} columns", rows=table.input.rows, columns=len(table.columns))
    names = table.input.name, table.input.sheet if is_linked else None
    blocks.callout(Statement("good", " · ".join(filter(None, names)), size))


def refused_buttons(name: str, slot: Slot, drop: Callable[[], None]) -> None:
    """Offer to ``drop`` the refused file, which brings back what was there before it."""
    if slot.earlier:
        blocks.note(_("Meanwhile, {file} is set aside.", file=slot.earlier.name))
        st.button(_("Go back to that file"), key=f"restore-{name}", on_click=drop)
    else:
        remove_button(name, drop)


def sheet_picker(
    name: str, slot: Slot, choose: Callable[[Upload, str | None], None], *, may_link: bool = False
) -> None:
    if workbook := slot.workbook:
        labels = {sheet: sheet for sheet in slot.sheets}
        labels |= {ALL_SHEETS: _("All of them, as linked tables")} if may_link else {}
        sheet = slot.table.input.sheet if slot.table else None
        binding = f"sheet-{name}", sheet, partial(choose, workbook)
        controls.select(_("Sheet"), binding, labels, placeholder=_("Choose a sheet"))
