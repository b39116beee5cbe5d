"""The user's limits, and what they assume of the attacker."""

import streamlit as st

from mia_core.base.i18n import _
from mia_core.base.policy import LIMITS
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, controls


def policy_editor() -> None:
    with st.container(border=True, key="policy"):
        blocks.heading(
            _("Your limits"), _("The defaults are this tool's convention. No law sets them.")
        )
        columns = st.columns(len(LIMITS), vertical_alignment="bottom")
        for column, (name, limit) in zip(columns, LIMITS.items(), strict=True):
            bound = controls.bound_limit(name)
            column.number_input(_(limit.label), 0.0, 100.0, step=1.0, format="%g", **bound)


def known_columns_picker() -> None:
    workspace = state.workspace()
    study = workspace.assessment().study
    names = [column.name for column in study.columns if column.role != "ignored"]
    key = "known-columns"
    st.session_state[key] = list(workspace.known)
    st.multiselect(
        _("What does the attacker know about the person?"),
        names,
        key=key,
        placeholder=_("Every column (the cautious choice)"),
        on_change=lambda: setattr(workspace, "known", tuple(st.session_state[key])),
    )


def prior_picker() -> None:
    names = {
        1 / size: _("1 in {candidates}", candidates=size) for size in (2, 10, 100, 1_000, 10_000)
    }
    controls.segments(_("How many of the attacker's candidates are members?"), "prior", names)
