"""Which of these releases is safest?"""

from dataclasses import replace

import streamlit as st

from mia_core.base.i18n import _
from mia_core.report.common.blocks import Statement
from mia_core.report.common.terms import part_name
from mia_core.report.compare.charts import releases_curves, releases_frontier
from mia_core.report.compare.text import (
    comparison_criteria_table,
    comparison_usefulness_table,
    differences_table,
    ranking,
    release_findings,
    releases_table,
)
from mia_core.report.document.verdict import verdict_statement
from mia_core.report.release.together import together_table
from mia_core.report.release.usefulness import usefulness_note
from mia_core.synthetic.comparison import Comparison
from mia_core.tables.table import PARTS
from mia_core.ui.release import comparing
from mia_core.ui.session import state
from mia_core.ui.widgets import attacks, blocks, controls, current, downloads, jobs
from mia_core.ui.widgets.loading import offer_data
from mia_core.ui.widgets.results import subject_line
from mia_core.work.release import Ranking


def show(comparison: Comparison) -> None:
    blocks.table(releases_table(comparison))
    if table := comparison_criteria_table(comparison):
        blocks.table(table)
    left, right = st.columns(2)
    with left:
        drawing = releases_curves(comparison, logarithmic=state.choices().logarithmic)
        explanation = _("The further above the dotted line, the greater the leak.")
        blocks.chart_card(_("The strongest attack on each"), explanation, drawing, "curves")
        controls.toggle(_("Zoom in on rare false alarms (log-log)"), controls.choice("logarithmic"))
    with right:
        drawing = releases_frontier(comparison)
        explanation = _("The best releases are at the top right.")
        blocks.chart_card(_("Privacy against usefulness"), explanation, drawing, "frontier")
    st.header(_("Are the differences more than noise?"))
    blocks.table(differences_table(comparison))
    st.header(_("Usefulness"))
    blocks.table(comparison_usefulness_table(comparison))
    blocks.note(usefulness_note())
    if found := release_findings(comparison):
        st.header(_("What was found in each release"))
    for statement in found:
        blocks.callout(statement)
    if any(entry.appraisal.verdict == "inconclusive" for entry in comparison.releases):
        blocks.note(
            _("To match columns or to make a declaration, load that release on the Data page.")
        )


def show_together() -> None:
    workspace, choices = state.workspace(), state.choices()
    request = workspace.together(choices.policy, choices.prior)
    if request is None or len(request.releases) < len(workspace.inputs.releases):
        return
    st.header(_("Will anyone hold several of them?"))
    with st.container(border=True, key="together"):
        if (result := state.store().result(request)) is None:
            text = _(
                "Releases of the same people add up, so each may pass where all together fail. "
                "This test gives one verdict for someone who holds all those above."
            )
            blocks.note(text)
            jobs.button(_("Judge them together"), "together", lambda: request, shows_top=False)
            return
        result = replace(result, context=workspace.inputs.context, demo=workspace.demo_data)
        if statement := verdict_statement(result):
            blocks.callout(statement, subject=subject_line(request.question))
        blocks.table(together_table(result), whole=True)
        attacks.show_reasons(result)
        downloads.show_downloads(result)


st.title(_("Which release is safest?"))
workspace = state.workspace()
comparing.add_demo_rivals()
ranked = Ranking(None)
with st.container(), jobs.waiting():
    ranked = current.current_ranking()
    if ranked.comparison:
        subject = subject_line(ranked.comparison.question)
        blocks.callout(ranking(ranked.comparison), lead=True, subject=subject)
    elif workspace.inputs.tables and not workspace.inputs.refused:
        text = _("A comparison needs the members, a holdout and two releases or more.")
        lacking = [part_name(part) for part in PARTS[:2] if not workspace.inputs.has(part)]
        detail = _("All the releases must come from those members.")
        if lacking:
            detail = _("Missing on the Data page: {files}.", files=lacking)
        blocks.callout(Statement("info", text, detail), lead=True)
    else:
        offer_data()
if workspace.inputs.has("members", "holdout") or workspace.inputs.rivals:
    comparing.release_picker(ranked)
if ranked.comparison:
    show_together()
    show(ranked.comparison)
