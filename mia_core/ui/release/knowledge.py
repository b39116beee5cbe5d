"""How much the attacker must know: the curve, and the attackers whom the user describes."""

from dataclasses import replace

import streamlit as st

from mia_core.base.i18n import _
from mia_core.report.release import knowledge
from mia_core.synthetic.explanations.by_knowledge import FEWEST_OUTSIDERS, KnowledgePoint, facts_of
from mia_core.synthetic.result import ReleaseAudit
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, current, jobs
from mia_core.ui.widgets.form import Form
from mia_core.work.release import ByKnowledge, Knowing


def show_knowledge(result: ReleaseAudit) -> None:
    workspace, points = state.workspace(), result.by_knowledge
    if points is None and (workspace.saved or not result.has_valid_attacks):
        return
    st.header(_("How much must the attacker know?"))
    if (holdout := result.inputs["holdout"]) and holdout.size < FEWEST_OUTSIDERS:
        result, points = replace(result, by_knowledge=()), ()
    with st.container(border=True, key="knowledge"):
        if points is None:
            text = _(
                "Nobody knows everything about a person: see what a few facts are enough for. The "
                "answer goes into the report, and changes no verdict."
            )
            blocks.note(text)
            request = ByKnowledge(workspace.inputs.basis)
            jobs.button(_("Measure it"), "knowledge", lambda: request, shows_top=False)
            return
        blocks.callout(knowledge.knowledge_statement(result), lead=True)
        if not points:
            return
        chart_at, limit = st.container(), result.parameters.policy.max_exposed
        ticked = {} if workspace.saved else _ticked_attackers(limit)
        with chart_at:
            curve = knowledge.knowledge_curve(points, limit, ticked)
            blocks.large_chart(curve, "by-facts", _("Members recognised, by facts known"))
        with st.expander(_("The figures, and their method")):
            blocks.table(knowledge.knowledge_table(points), whole=True)
            blocks.note(knowledge.knowledge_method())


def _ticked_attackers(limit: float) -> dict[str, KnowledgePoint]:
    workspace, columns = state.workspace(), facts_of(current.current_assessment().study)
    attackers = {
        "neighbour": (_("A neighbour"), _("What would a neighbour know?")),
        "employer": (_("An employer"), _("What would an employer know?")),
        "hospital": (_("Another hospital"), _("What would another hospital know?")),
    }
    form, points = Form(workspace.form, "knows"), {}
    for place, (key, (name, label)) in zip(st.columns(3), attackers.items(), strict=True):
        with place, jobs.waiting():
            if chosen := form.multiselect(label, key, columns, _("Choose columns")):
                known = tuple(column for column in columns if column in chosen)
                points[name] = jobs.need(Knowing(workspace.inputs.basis, key, known))
                blocks.callout(knowledge.attacker_statement(points[name], limit))
    return points
