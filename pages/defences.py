"""What lowers that risk, and by how much?"""

import streamlit as st

from mia_core.i18n import _
from mia_core.report import defence_terms
from mia_core.ui import blocks, defending, loading, results, serving

st.title(_("What lowers the risk, and by how much?"))
loading.translate_uploaders()
audit = results.current_model_audit()
defending.lead(audit)
if audit:
    st.header(_("Choose defences"))
    defending.chooser()
    if audit.defences:
        defending.comparison(audit)
serving.filter_trial()
serving.log_review()
st.header(_("Every defence, and its limit"))
blocks.table(defence_terms.layers_table(defence_terms.layers()))
