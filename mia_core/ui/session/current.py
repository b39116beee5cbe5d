"""The audit that a page is about to draw."""

from dataclasses import replace

from mia_core.base.i18n import _
from mia_core.models.result import ModelAudit
from mia_core.synthetic.audit import audit_release, rates_alone
from mia_core.synthetic.result import ReleaseAudit
from mia_core.ui.session import state
from mia_core.ui.session.progress import progress_bar
from mia_core.ui.widgets.loading import offer_data


def current_audit() -> ReleaseAudit | None:
    """The audit at the chosen ``ncp``. Without data, this offers the demos and returns None."""
    workspace = state.workspace()
    if workspace.saved:
        return workspace.saved.at(state.choices().ncp)
    if not workspace.is_ready:
        offer_data()
        return None
    choices = state.choices()
    with progress_bar() as progress:
        if not workspace.has_begun_audit:
            progress(0, _("Preparing the tables"))
            workspace.has_begun_audit = True
        return audit_release(
            workspace.assessment(),
            choices.ncp,
            progress,
            known=workspace.known,
            policy=choices.policy,
            prior=choices.prior,
        )


def first_look() -> ReleaseAudit | None:
    """As ``current_audit``, but with only the rates at the chosen ``ncp``, which come quickly."""
    workspace, choices = state.workspace(), state.choices()
    if workspace.saved or not workspace.is_ready:
        return current_audit()
    with progress_bar() as progress:
        if not workspace.is_aligned:
            progress(0, _("Preparing the tables"))
        return rates_alone(workspace.assessment(), choices.ncp, choices.policy, progress)


def current_model_audit() -> ModelAudit | None:
    work, choices = state.model_workspace(), state.choices()
    if work.saved or work.assessment is None:
        return work.saved
    return replace(work.assessment.judge(choices.policy, choices.prior), context=work.context)
