"""Did this model memorise its training data?"""

import streamlit as st

from mia_core.i18n import _
from mia_core.report.statement import Statement
from mia_core.ui import attack_views, blocks, loading, model_forms, model_steps, results, state

st.title(_("Did this model memorise its training data?"))
loading.translate_uploaders()
if audit := results.current_model_audit():
    results.verdict(audit, lead=True)
    if state.model_work().saved:
        blocks.note(_("Saved report of {date}, read-only", date=audit.date))
    elif state.model_work().is_demo:
        blocks.note(_("This is a demo: every record is fictional."))
    attack_views.show_reasons(audit)
    st.page_link("pages/defences.py", label=_("Try defences"), icon=":material/arrow_forward:")
    model_steps.two_sets(audit)
    model_steps.loss_baseline(audit)
    model_steps.calibrated_attacks(audit)
    model_steps.extraction(audit)
    model_steps.report(audit)
    st.header(_("Audit another model"))
else:
    text = _("A trained model can give away whose data it learnt from.")
    steps = _(
        "The audit has five steps: two sets of records, the loss baseline, calibrated attacks, "
        "extraction and the report. Start with a demo, or with your own model."
    )
    blocks.callout(Statement("info", text, steps), lead=True)
model_forms.demos()
model_forms.own_model()
