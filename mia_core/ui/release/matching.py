"""How the release's columns were matched, and the user's corrections and declarations."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from mia_core.base.findings import Finding
from mia_core.base.i18n import _, current_language
from mia_core.report.release import coverage
from mia_core.tables.choices import released_names
from mia_core.tables.column_names import match_columns
from mia_core.tables.table import Coverage
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks

# Real columns are offered by their place, as any text could be a column's name.
_AUTOMATIC, _MADE_UP = -2, -1


def show_coverage(entries: Sequence[Coverage], findings: Sequence[Finding]) -> None:
    blocks.findings(finding for finding in findings if finding.code in coverage.WORDINGS)
    blocks.note(f"{coverage.coverage_sentence(entries)} {coverage.states_note()}")
    blocks.table(coverage.coverage_table(entries))


def match_editor(untested: Sequence[str]) -> None:
    """Works without a study, as other headers can be the reason why there is none."""
    workspace = state.workspace()
    released = sorted(
        released_names(workspace.tables["synthetic"]), key=lambda n: n not in untested
    )
    real = [f.name for f in match_columns(workspace.given).values() if "members" in f.cells]
    labels = {
        _AUTOMATIC: _("Automatic"),
        _MADE_UP: _("Made up: I declare that it derives from nobody's data"),
        **dict(enumerate(real)),
    }
    keys = [f"match-{part}-{current_language()}" for part in ("released", "real")]
    with st.form("match"), st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(_("Correct a released column"), released, key=keys[0])
        st.selectbox(_("It stands for"), list(labels), format_func=labels.__getitem__, key=keys[1])
        st.form_submit_button(_("Save"), on_click=_correct, args=(keys, real))


def holdout_statement(findings: Sequence[Finding]) -> None:
    workspace = state.workspace()
    if not any(finding.code in ("holdout_unconfirmed", "holdout_declared") for finding in findings):
        return
    key = "holdout-unseen"
    st.session_state[key] = workspace.reading.holdout_unseen
    st.checkbox(
        _("I declare that the holdout was set aside before this release was made"),
        key=key,
        on_change=lambda: workspace.read_as(
            replace(workspace.reading, holdout_unseen=st.session_state[key])
        ),
    )


def _correct(keys: list[str], real: list[str]) -> None:
    workspace = state.workspace()
    name, choice = (st.session_state[key] for key in keys)
    is_column = name not in workspace.tables["synthetic"].other_sheets
    chosen = real[choice] if choice >= 0 and is_column else None
    match = {a: b for a, b in workspace.reading.match.items() if a != name and b != chosen}
    made_up = [other for other in workspace.reading.made_up if other != name]
    workspace.read_as(
        replace(
            workspace.reading,
            match=match | ({name: chosen} if chosen else {}),
            made_up=(*made_up, *[name] * (choice == _MADE_UP)),
        )
    )
