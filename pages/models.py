"""Did this model memorise its training data?"""

import streamlit as st

from mia_core.base.i18n import _
from mia_core.report.common.blocks import Statement
from mia_core.ui.model import forms, steps
from mia_core.ui.session import current, state
from mia_core.ui.widgets import attacks, blocks, loading
from mia_core.ui.widgets.results import verdict

st.title(_("Did this model memorise its training data?"))
loading.translate_uploaders()
if audit := current.current_model_audit():
    verdict(audit, lead=True)
    if state.model_workspace().saved:
        blocks.note(_("Saved report of {date}, read-only", date=audit.date))
    elif state.model_workspace().is_demo:
        blocks.note(_("This is a demo: every record is fictional."))
    attacks.show_reasons(audit)
    st.page_link("pages/defences.py", label=_("Try defences"), icon=":material/arrow_forward:")
    steps.two_sets(audit)
    steps.loss_baseline(audit)
    steps.calibrated_attacks(audit)
    steps.extraction(audit)
    steps.report(audit)
    st.header(_("Audit another model"))
else:
    text = _("A trained model can give away whose data it learnt from.")
    detail = _(
        "The audit has five steps: two sets of records, the loss baseline, calibrated attacks, "
        "extraction and the report. Start with a demo, or with your own model."
    )
    blocks.callout(Statement("info", text, detail), lead=True)
forms.demos()
forms.own_model()
