"""What do I file?"""

from dataclasses import replace

import streamlit as st

from mia_core.base.i18n import _
from mia_core.report.common import facts
from mia_core.report.common.blocks import Statement
from mia_core.report.common.verdict import policy_limits
from mia_core.synthetic.result import ReleaseAudit
from mia_core.ui.release import reviewing, sweeping
from mia_core.ui.session import current, state
from mia_core.ui.widgets import blocks, downloads, policy
from mia_core.ui.widgets.results import verdict


def with_attachments(result: ReleaseAudit) -> ReleaseAudit:
    workspace = state.workspace()
    comparison = workspace.comparison
    if comparison and (comparison.ncp, comparison.policy) != (
        result.parameters.ncp,
        result.parameters.policy,
    ):
        comparison = None
    for extra in (sweeping.current_sweep(), comparison):
        if extra and result.shares_tables_with(extra):
            result = result.including(extra)
    return replace(result, context=workspace.context)


st.title(_("What do I file?"))
if saved := state.workspace().saved:
    verdict(saved, lead=True)
    downloads.show_downloads(saved)
    blocks.table(facts.context_table(saved))
    blocks.bullets(policy_limits(saved.parameters.policy))
elif not state.workspace().is_ready and current.current_model_audit():
    text = _("The report on your model is step 5 of the Models page.")
    blocks.callout(Statement("info", text), lead=True)
    st.page_link("pages/models.py", label=_("Models"), icon=":material/arrow_forward:")
elif audit := current.current_audit():
    verdict(audit, lead=True)
    downloads.show_downloads(with_attachments(audit))
    downloads.show_context_form(state.workspace())
    policy.policy_editor()
reviewing.report_opener()
