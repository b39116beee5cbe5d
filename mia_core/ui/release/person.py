"""Saying which column is the person's key, or that there is none, and which is the household."""

from collections.abc import Sequence

import streamlit as st

from mia_core.base.findings import Finding, about
from mia_core.base.i18n import _
from mia_core.report.common.blocks import Statement
from mia_core.tables.people.households import household_choices
from mia_core.tables.people.key import key_choices
from mia_core.tables.reading.linked import LinkedTables
from mia_core.ui.release.columns import decide
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, controls, jobs
from mia_core.work.release import FindPerson

# Columns are offered by their place, as any text could be a column's name.
_AUTOMATIC, _NONE = -2, -1


def confirmation(findings: Sequence[Finding]) -> None:
    for column in (f.values["column"] for f in findings if f.code == "person_unconfirmed"):
        with st.container(horizontal=True):
            st.button(
                _("Yes, that is the person"),
                type="primary",
                on_click=decide,
                kwargs={"person": column},
            )
            if not _has_linked_tables():
                label = _("No, every row is a different person")
                st.button(label, on_click=decide, kwargs={"rows_are_people": True})


def person_editor(findings: Sequence[Finding] | None, key: str = "person") -> None:
    """Works without a study's ``findings``, as a wrong key can be the reason why there is none."""
    inputs = state.workspace().inputs
    names, reading = key_choices(inputs.tables["members"]), inputs.reading
    labels = {_AUTOMATIC: _("Automatic"), _NONE: _("None: every row is a different person")}
    if _has_linked_tables():
        del labels[_NONE]
    labels |= dict(enumerate(names))

    def save(choice: int) -> None:
        person = names[choice] if choice >= 0 else None
        decide(person=person, person_keys=(), rows_are_people=choice == _NONE)

    is_denied = reading.rows_are_people and _NONE in labels
    chosen = (
        names.index(reading.person)
        if reading.person in names
        else _NONE
        if is_denied
        else _AUTOMATIC
    )
    if findings is None:
        _show_what_was_found()
    else:
        blocks.findings(about(findings, "person_key"))
    controls.select(_("Column that a person's rows share"), (key, chosen, save), labels, width=420)
    if reading.person and isinstance(members := inputs.tables["members"], LinkedTables):
        controls.multiselect(
            _("The same key in other tables, if it was not found or is wrong"),
            (f"{key}-others", reading.person_keys, lambda chosen: decide(person_keys=chosen)),
            [name for name in members.columns if name != reading.person],
            placeholder=_("Optional"),
            width=420,
        )


def _show_what_was_found() -> None:
    inputs = state.workspace().inputs
    with blocks.reporting_errors(), jobs.waiting():
        [links] = jobs.need(FindPerson(inputs.real_basis))
        if links and inputs.reading.person is None:
            text = _("It seems so: the rows that share a value of {column}.", column=[links.name])
            blocks.callout(Statement("info", text, _("If that is wrong, choose below.")))
        elif not (links or inputs.reading.rows_are_people):
            text = _("No column was found to say so, and each row is taken for a different person.")
            blocks.callout(Statement("info", text, _("If that is wrong, choose below.")))
        blocks.findings(links.findings if links else ())


def household_editor() -> None:
    inputs = state.workspace().inputs
    names = household_choices(inputs.tables["members"])
    labels = {_AUTOMATIC: _("Automatic")} | dict(enumerate(names))
    chosen = inputs.reading.household

    def save(choice: int) -> None:
        decide(household=names[choice] if choice >= 0 else None)

    controls.select(
        _("Column that relatives share (household)"),
        ("household", names.index(chosen) if chosen in names else _AUTOMATIC, save),
        labels,
        width=420,
        help=_("Without one, relatives are recognised only if their rows follow one another."),
    )


def _has_linked_tables() -> bool:
    return any(
        isinstance(table, LinkedTables) for table in state.workspace().inputs.tables.values()
    )
