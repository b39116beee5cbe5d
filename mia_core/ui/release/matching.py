"""How the release's columns were matched, and the user's corrections and declarations."""

from collections.abc import Sequence

import streamlit as st

from mia_core.base.findings import Finding, about
from mia_core.base.i18n import _
from mia_core.report.release import coverage
from mia_core.tables.choices import released_names
from mia_core.tables.column_names import match_columns
from mia_core.tables.table import Coverage, Study
from mia_core.ui.release.columns import decide
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, controls
from mia_core.ui.widgets.form import Form

# Real columns are offered by their place, as any text could be a column's name.
_AUTOMATIC, _MADE_UP = -2, -1


def show_coverage(entries: Sequence[Coverage], findings: Sequence[Finding]) -> None:
    blocks.findings(about(findings, "coverage"))
    blocks.note(f"{coverage.coverage_sentence(entries)} {coverage.states_note()}")
    blocks.table(coverage.coverage_table(entries))


def match_editor(untested: Sequence[str]) -> None:
    """Works without a study, as other headers can be the reason why there is none."""
    workspace = state.workspace()
    released = sorted(
        released_names(workspace.inputs.tables["synthetic"]), key=lambda n: n not in untested
    )
    real = [f.name for f in match_columns(workspace.inputs.tables).values() if "members" in f.cells]
    labels = {
        _AUTOMATIC: _("Automatic"),
        _MADE_UP: _("Made up: I declare that it derives from nobody's data"),
        **dict(enumerate(real)),
    }
    form = Form(workspace.form, "match")
    with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
        name = form.select(_("Correct a released column"), "released", released)
        choice = form.select(_("It stands for"), "real", labels)
        if st.button(_("Save")):
            _correct(name, choice, real)
            st.rerun()


def public_values_picker(study: Study, place: str) -> None:
    """Let the user declare which columns' lists of values did not come from the data."""
    inputs = state.workspace().inputs
    released = {entry.real for entry in study.coverage}
    names = [c.name for c in study.columns if c.role != "ignored" and c.name in released]
    declared = inputs.reading.public_values
    controls.multiselect(
        _("I declare that the generator got these columns' lists of values from outside the data"),
        (f"public-values-{place}", declared, lambda chosen: decide(public_values=chosen)),
        names,
        placeholder=_("No column"),
        help=_(
            "For example, an official list of countries. A value that only one member has then "
            "no longer bars a pass. An identifier or an address is never covered."
        ),
    )


def holdout_statement(findings: Sequence[Finding]) -> None:
    if about(findings, "holdout_unseen"):
        declared = state.workspace().inputs.reading.holdout_unseen
        controls.checkbox(
            _("I declare that the holdout was set aside before this release was made"),
            ("holdout-unseen", declared, lambda is_so: decide(holdout_unseen=is_so)),
        )


def _correct(name: str, choice: int, real: list[str]) -> None:
    inputs = state.workspace().inputs
    is_column = name not in inputs.tables["synthetic"].other_sheets
    chosen = real[choice] if choice >= 0 and is_column else None
    match = {a: b for a, b in inputs.reading.match.items() if a != name and b != chosen}
    made_up = [other for other in inputs.reading.made_up if other != name]
    decide(
        match=match | ({name: chosen} if chosen else {}),
        made_up=(*made_up, *[name] * (choice == _MADE_UP)),
    )
