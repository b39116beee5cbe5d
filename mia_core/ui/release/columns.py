"""The columns' roles, and the other decisions about how the tables are read."""

import streamlit as st

from mia_core.base.errors import ChoiceNeeded
from mia_core.base.i18n import _
from mia_core.report.common.terms import role_name
from mia_core.tables.column_names import match_columns
from mia_core.tables.table import Reading
from mia_core.ui.session import state
from mia_core.ui.session.slot import Slot
from mia_core.ui.widgets import blocks, controls
from mia_core.ui.widgets.form import Form


def choice_names() -> dict[str, str]:
    return {
        "comma": _("Decimal comma: 1,234 is just above one"),
        "point": _("Decimal point: 1,234 is above a thousand"),
        "day-first": _("Day first: 03/04 is 3 April"),
        "month-first": _("Month first: 03/04 is 4 March"),
    }


def ask(needed: ChoiceNeeded, key: str = "lead", release: Slot | None = None) -> None:
    """Let the user settle what the files leave open. A sheet has its own control."""
    workspace, names = state.workspace(), choice_names()

    def answer(choice: str) -> None:
        workspace.inputs = workspace.inputs.answering(needed, choice, release)

    blocks.refusal(needed, lead=key == "lead")
    with st.container(horizontal=True):
        if needed.option == "known":
            label = _("Assume that the attacker knows every column")
            st.button(label, key=f"{key}-known", on_click=workspace.change, kwargs={"known": ()})
        if needed.option == "person":
            controls.select(
                _("Column that a person's rows share"),
                (f"{key}-person", None, lambda name: decide(person=name)),
                needed.choices,
                placeholder=_("Choose a column"),
            )
        for choice in needed.choices if needed.option in ("decimal", "date_order") else ():
            st.button(names[choice], key=f"{key}-{choice}", on_click=answer, args=(choice,))


def roles_editor() -> None:
    """Works without a study, as a wrong role can be the reason why there is none."""
    workspace = state.workspace()
    names = [field.name for field in match_columns(workspace.inputs.tables).values()]
    roles = {
        "automatic": _("Automatic"),
        "numeric": role_name("numeric"),
        "categorical": role_name("categorical"),
        "date": role_name("date"),
        "identifier": _("Identifier"),
        "link": _("Links each avatar to its member"),
        "ignored": role_name("ignored"),
    }
    form = Form(workspace.form, "role")
    with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
        name = form.select(_("Change the role of a column"), "column", names)
        role = form.select(_("New role"), "new", roles)
        if st.button(_("Apply")):
            _change_role(name, role)
            st.rerun()
    blocks.note(
        _("A role changes the audit, not the release: a column that is left out stays untested.")
    )
    inputs = workspace.inputs
    if inputs.reading != Reading() or inputs.slots["synthetic"].answers:
        st.button(_("Undo all my choices"), on_click=_undo)


def _undo() -> None:
    workspace = state.workspace()
    workspace.inputs = workspace.inputs.with_default_reading()


def decide(**changes: object) -> None:
    workspace = state.workspace()
    workspace.inputs = workspace.inputs.reading_with(**changes)


def _change_role(name: str, role: str) -> None:
    reading = state.workspace().inputs.reading
    roles = {other: chosen for other, chosen in reading.roles.items() if other != name}
    if role not in ("automatic", "link"):
        roles[name] = role
    link = name if role == "link" else None if reading.link == name else reading.link
    decide(roles=roles, link=link)
