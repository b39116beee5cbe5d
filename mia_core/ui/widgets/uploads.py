"""Upload cards for files that are only read once the user asks for a run."""

import streamlit as st

from mia_core.base.i18n import _
from mia_core.report.common.blocks import Statement
from mia_core.tables.reading.read import Upload
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks


def file_card(files: dict[str, Upload], name: str, title: str, explanation: str) -> Upload | None:
    """The file is kept in ``files`` under ``name``."""

    def receive() -> None:
        if file := st.session_state[key]:
            files[name] = state.take_upload(file)
            state.reset_uploader(name)

    key = state.uploader_key(name)
    with st.container(border=True, height="stretch", key=f"upload-{name}"):
        blocks.heading(title, explanation)
        st.file_uploader(title, key=key, label_visibility="collapsed", on_change=receive)
        if upload := files.get(name):
            blocks.callout(Statement("good", upload.name))
            if st.button(_("Remove"), key=f"remove-{name}"):
                del files[name]
                st.rerun()
    return upload
