"""Getting tables into the workspace: uploads and demos."""

from collections.abc import Callable

import streamlit as st

from mia_core.base.errors import ChoiceNeeded
from mia_core.base.i18n import _
from mia_core.demo.scenarios import SCENARIOS
from mia_core.report.common.blocks import Statement, TextTable
from mia_core.report.common.terms import part_name
from mia_core.tables.reading.linked import Sources, tables_of
from mia_core.tables.reading.read import RawTable, Upload
from mia_core.tables.table import Part
from mia_core.ui.session import state
from mia_core.ui.session.inputs import Inputs
from mia_core.ui.widgets import blocks, uploads

_PREVIEW_ROWS = 5
_PREVIEW_COLUMNS = 50
_PREVIEW_CHARACTERS = 40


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


def upload_card(part: Part, explanation: str) -> None:
    def load(source: Sources, sheet: str | None = None) -> None:
        _change_own(lambda inputs: inputs.with_file(part, source, sheet))

    def add(files: tuple[Upload, ...]) -> None:
        _change_own(lambda inputs: inputs.with_linked(part, files))

    workspace = state.workspace()
    with st.container(border=True, height="stretch", key=f"upload-{part}"):
        blocks.heading(part_name(part), explanation)
        uploads.uploader_of_several(
            part_name(part), part, lambda files: load(files if files[1:] else files[0])
        )
        if (slot := workspace.inputs.slots.get(part)) is None:
            return
        uploads.show_slot(part, slot, load, may_link=True)
        if table := slot.table:
            with st.container(key=f"preview-{part}"):
                for each in tables_of(table).values():
                    blocks.table(_preview(each))
            if not workspace.demo:
                with st.expander(_("Add a table about the same people")):
                    uploads.uploader_of_several(_("Linked tables"), f"linked-{part}", add)
        if earlier := slot.earlier:
            blocks.note(_("It was to replace {file}, which is set aside.", file=earlier.name))
            st.button(
                _("Go back to that file"),
                key=f"restore-{part}",
                on_click=_change_own,
                args=(lambda inputs: inputs.without_refusals(part),),
            )
        if not workspace.demo:
            uploads.remove_button(part, lambda: _change_own(lambda inputs: inputs.without(part)))


def refusal_statement(inputs: Inputs) -> Statement | None:
    if not inputs.refused:
        return None
    slot = inputs.slots[inputs.refused[0]]
    if isinstance(slot.refusal, ChoiceNeeded):
        text = _("There is no result until the sheet of {file} is chosen.", file=slot.name)
        return Statement("warning", text)
    return Statement(
        "bad",
        _("There is no result, because {file} was refused.", file=slot.name),
        _("On the Data page, correct it, remove it, or go back to the earlier file."),
    )


def offer_data() -> None:
    if refusal := refusal_statement(state.workspace().inputs):
        blocks.callout(refusal, lead=True)
        st.page_link("pages/data.py", label=_("Data"), icon=":material/upload:")
        return
    text = _("There is nothing to audit yet.")
    if state.workspace().saved:
        text = _("The saved report holds nothing for this page.")
    detail = _("Start with a demo below, or upload your own tables on the Data page.")
    blocks.callout(Statement("info", text, detail), lead=True)
    demo_buttons()
    st.page_link("pages/data.py", label=_("Upload my tables"), icon=":material/upload:")


def _change_own(change: Callable[[Inputs], Inputs]) -> None:
    state.close_guest()
    state.choices().reported = "release"
    own = state.session().own
    own.inputs = change(own.inputs)


def _preview(table: RawTable) -> TextTable:
    head = table.head(_PREVIEW_ROWS, _PREVIEW_COLUMNS).fillna("")
    rows = (tuple(_short(str(cell)) for cell in row) for row in head.itertuples(index=False))
    return TextTable(tuple(head.columns), tuple(rows))


def _short(cell: str) -> str:
    return cell if len(cell) <= _PREVIEW_CHARACTERS else cell[:_PREVIEW_CHARACTERS] + "…"
