"""What the pages of results share: the verdict, the settings and the place of the figures."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mia_core.base.i18n import _
from mia_core.report.common.terms import Audit
from mia_core.report.common.verdict import quick_notice, verdict_statement
from mia_core.synthetic.result import ReleaseAudit
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, controls

_MOST_COMPONENTS = 50


def verdict(result: Audit, *, lead: bool = False) -> None:
    if statement := verdict_statement(result):
        blocks.callout(statement, lead=lead)
    else:
        blocks.callout(quick_notice(), lead=lead)


def figures_area(result: ReleaseAudit) -> DeltaGenerator:
    """Rates that miss some of the released columns are folded away, under a label that says so."""
    if not result.untested:
        return st.container()
    st.page_link("pages/data.py", label=_("Settle the untested columns"), icon=":material/rule:")
    return st.expander(_("Figures on the matched columns only: they may hide a leak"))


def settings(result: ReleaseAudit) -> None:
    offered = [view.ncp for view in result.views]
    if not state.workspace().saved:
        offered = [
            *range(
                1, min(state.workspace().assessment().population.space.rank, _MOST_COMPONENTS + 1)
            ),
            "all",
        ]
    controls.settings(offered, result.view.ncp)
