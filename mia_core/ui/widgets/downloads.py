"""Downloading a report, with the context that the user adds to it."""

from collections.abc import Callable
from dataclasses import asdict

import streamlit as st

from mia_core.base.context import Context
from mia_core.base.i18n import _, current_language, use_language
from mia_core.report.common import facts
from mia_core.report.common.terms import Audit
from mia_core.report.render.html import render_html
from mia_core.report.render.pdf import render_pdf
from mia_core.report.saved import to_json
from mia_core.ui.session.model_workspace import ModelWorkspace
from mia_core.ui.session.workspace import Workspace
from mia_core.ui.widgets import blocks


def show_downloads(result: Audit) -> None:
    language = current_language()

    def on_request(render: Callable[[Audit], bytes]) -> Callable[[], bytes]:
        def make() -> bytes:
            # Streamlit calls this in another thread, which has no language of its own.
            with use_language(language):
                return render(result)

        return make

    outputs: dict[str, tuple[str, str, Callable[[Audit], bytes]]] = {
        "PDF": (_("To sign and to file."), "application/pdf", render_pdf),
        "HTML": (_("With live charts. It works offline."), "text/html", render_html),
        "JSON": (
            _("To open here again, or to verify.")
            if result.kind == "release"
            else _("To open here again."),
            "application/json",
            lambda r: to_json(r.to_dict()),
        ),
    }
    for column, (name, (use, kind, render)) in zip(st.columns(3), outputs.items(), strict=True):
        with column, st.container(border=True, height="stretch", key=f"card-{name}"):
            blocks.heading(name, use)
            label, file = (
                _("Download the {format}", format=name),
                f"audit-{result.date}.{name.lower()}",
            )
            st.download_button(
                label, on_request(render), file, kind, on_click="ignore", width="stretch"
            )
    blocks.note(
        _(
            "No file holds a row of the data. They do hold the names of files and columns, and "
            "your context."
        )
    )


def show_context_form(work: Workspace | ModelWorkspace) -> None:
    labels, current = facts.context_labels(), asdict(work.context)
    with st.form("context"):
        blocks.heading(
            _("Context"), _("All optional. It is printed in the report and changes no figure.")
        )
        columns = st.columns(2)
        typed = {
            key: columns[place % 2].text_input(label, current[key])
            for place, (key, label) in enumerate(labels.items())
        }
        if st.form_submit_button(_("Add to the report")):
            work.context = Context(**typed)
            st.rerun()
