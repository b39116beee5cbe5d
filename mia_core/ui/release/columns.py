"""The columns' roles, and the other decisions about how the tables are read."""

from dataclasses import replace

import streamlit as st

from mia_core.base.errors import ChoiceNeeded
from mia_core.base.i18n import _
from mia_core.report.common.blocks import Statement
from mia_core.report.common.terms import role_name
from mia_core.tables.column_names import match_columns
from mia_core.tables.table import Reading
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks


def choice_names() -> dict[str, str]:
    return {
        "comma": _("Decimal comma: 1,234 is just above one"),
        "point": _("Decimal point: 1,234 is above a thousand"),
        "day-first": _("Day first: 03/04 is 3 April"),
        "month-first": _("Month first: 03/04 is 4 March"),
    }


def ask(needed: ChoiceNeeded) -> None:
    """Let the user settle what the files leave open."""
    names = choice_names()
    blocks.callout(Statement("warning", needed.question), lead=True)
    with st.container(horizontal=True):
        for choice in needed.choices:
            st.button(names.get(choice, choice), on_click=_decide, kwargs={needed.option: choice})


def roles_editor() -> None:
    """Works without a study, as a wrong role can be the reason why there is none."""
    workspace = state.workspace()
    names = [field.name for field in match_columns(workspace.given).values()]
    roles = {
        "automatic": _("Automatic"),
        "numeric": role_name("numeric"),
        "categorical": role_name("categorical"),
        "date": role_name("date"),
        "identifier": _("Identifier"),
        "link": _("Links each avatar to its member"),
        "ignored": role_name("ignored"),
    }
    with st.form("roles"), st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(_("Change the role of a column"), names, key="role-column")
        st.selectbox(_("New role"), list(roles), format_func=roles.__getitem__, key="role-new")
        st.form_submit_button(_("Apply"), on_click=_change_role)
    blocks.note(
        _("A role changes the audit, not the release: a column that is left out stays untested.")
    )
    reading = workspace.reading
    fresh = Reading(sheets=reading.sheets, predates_holdout=reading.predates_holdout)
    if reading != fresh:
        st.button(_("Undo all my choices"), on_click=workspace.read_as, args=(fresh,))


def _change_role() -> None:
    name, role = st.session_state["role-column"], st.session_state["role-new"]
    reading = state.workspace().reading
    roles = {other: chosen for other, chosen in reading.roles.items() if other != name}
    if role not in ("automatic", "link"):
        roles[name] = role
    link = name if role == "link" else None if reading.link == name else reading.link
    _decide(roles=roles, link=link)


def _decide(**changes: object) -> None:
    workspace = state.workspace()
    workspace.read_as(replace(workspace.reading, **changes))  # type: ignore[arg-type]
