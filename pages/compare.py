"""Which of these releases is safest?"""

import streamlit as st

from mia_core.base.i18n import _
from mia_core.report.common.findings import word_finding
from mia_core.report.statement import Statement
from mia_core.report.sweep import charts
from mia_core.report.sweep import text as exploration
from mia_core.synthetic.ranking import Comparison
from mia_core.ui.release import comparing
from mia_core.ui.session import current, state
from mia_core.ui.widgets import blocks, controls


def show(comparison: Comparison) -> None:
    blocks.table(exploration.releases_table(comparison))
    left, right = st.columns(2)
    with left:
        drawing = charts.releases_curves(comparison, logarithmic=state.choices().logarithmic)
        explanation = _("The further above the dotted line, the greater the leak.")
        blocks.chart_card(_("The strongest attack on each"), explanation, drawing, "curves")
        st.toggle(_("Zoom in on rare false alarms (log-log)"), **controls.bound("logarithmic"))
    with right:
        drawing = charts.releases_frontier(comparison)
        explanation = _("The best releases are at the top right.")
        blocks.chart_card(_("Privacy against usefulness"), explanation, drawing, "frontier")
    st.header(_("Are the differences more than noise?"))
    blocks.table(exploration.differences_table(comparison))
    st.header(_("Usefulness"))
    blocks.table(exploration.comparison_usefulness_table(comparison))
    blocks.note(exploration.usefulness_note())
    for entry in comparison.releases:
        for statement in map(word_finding, entry.findings):
            if statement.tone != "info":
                blocks.callout(
                    Statement(statement.tone, f"{entry.name} – {statement.text}", statement.detail)
                )
    if any(entry.appraisal.verdict == "inconclusive" for entry in comparison.releases):
        blocks.note(
            _("To match columns or to make a declaration, load that release on the Data page.")
        )


st.title(_("Which release is safest?"))
lead, workspace = st.container(), state.workspace()
if {"members", "holdout"} <= workspace.tables.keys():
    comparing.release_picker()
with lead:
    comparison = comparing.current_comparison()
    if comparison:
        blocks.callout(exploration.ranking(comparison), lead=True)
    elif workspace.tables:
        text = _("A comparison needs the members, a holdout and two releases or more.")
        blocks.callout(
            Statement("info", text, _("All the releases must come from those members.")), lead=True
        )
    else:
        current.offer_data()
if comparison:
    show(comparison)
