"""What could someone really do, and to whom?"""

import streamlit as st

from mia_core.base.i18n import _
from mia_core.report.common import verdict as wording
from mia_core.report.common.attacks import attack_name
from mia_core.report.common.exposure import groups_table, leaking_columns_table, named_groups
from mia_core.report.findings.control import control_method, control_statement, control_table
from mia_core.report.findings.disclosures import disclosures_table, nothing_disclosed, values_note
from mia_core.synthetic.audit import list_exposed
from mia_core.synthetic.controls.result import Control
from mia_core.synthetic.disclosures.result import Disclosure
from mia_core.synthetic.exposure import Exposure
from mia_core.synthetic.result import ReleaseAudit
from mia_core.tables.export import frame_to_csv
from mia_core.ui.release.knowledge import show_knowledge
from mia_core.ui.release.matching import holdout_statement, public_values_picker
from mia_core.ui.session import state
from mia_core.ui.widgets import attacks, blocks, current, downloads, jobs, policy
from mia_core.ui.widgets.results import verdict


def show_control(result: ReleaseAudit, control: Control) -> None:
    st.header(_("Would a release that cannot leak do as badly?"))
    with st.container(key="control"):
        blocks.callout(control_statement(result))
        with st.expander(_("The control's figures"), expanded=bool(control.release)):
            blocks.table(control_table(control), whole=True)
            blocks.note(control_method(control))


def show_precision(result: ReleaseAudit) -> None:
    st.header(_("Would an accusation be right?"))
    with st.container(border=True, key="precision"):
        if not state.workspace().saved:
            policy.prior_picker()
        prior = result.parameters.prior
        blocks.bullets(
            f"{wording.recognition(accusation)} {wording.precision_sentence(accusation, prior)}"
            for accusation in result.accusations
        )
        blocks.note(_("The rarer the members among the candidates, the more false alarms weigh."))


def show_exposure(result: ReleaseAudit, exposure: Exposure) -> None:
    st.header(_("Who is exposed, and through which columns?"))
    blocks.findings(f for f in result.findings if f.code == "members_unmistaken")
    left, right = st.columns(2)
    with left, st.container(border=True, height="stretch", key="groups"):
        explanation = _(
            "By one attack ({attack}), at 1% false alarms.", attack=attack_name(exposure.attack)
        )
        blocks.heading(_("The most exposed groups"), explanation)
        if groups := named_groups(result.verdict_reasons, exposure.groups + exposure.by_profile):
            blocks.table(groups_table(groups))
        else:
            blocks.note(_("No group is more exposed than the other members."))
    with right, st.container(border=True, height="stretch"):
        blocks.heading(
            _("The columns that carry the leak"), _("The protection left by each one alone.")
        )
        if exposure.columns:
            blocks.table(leaking_columns_table(exposure.columns))
        else:
            blocks.note(_("No column leaks on its own."))


def show_disclosures(disclosures: tuple[Disclosure, ...], *, is_live: bool) -> None:
    st.header(_("Is anyone given away?"))
    if not disclosures:
        blocks.note(nothing_disclosed())
        return
    blocks.table(disclosures_table(disclosures), whole=True)
    blocks.note(values_note())
    if is_live and any(each.kind == "level" for each in disclosures):
        public_values_picker(current.current_assessment().study, "attacks")


def show_personal_list(result: ReleaseAudit) -> None:
    tables = state.workspace().inputs.basis
    downloads.personal_list(
        lambda worker: frame_to_csv(list_exposed(worker.get(tables), result)), tables.lane
    )


def show(audit: ReleaseAudit) -> None:
    verdict(audit, lead=True)
    is_live = state.workspace().saved is None
    if audit.verdict:
        attacks.show_reasons(audit)
    if is_live:
        holdout_statement([*audit.verdict_reasons, *audit.findings])
    if audit.disclosures is not None:
        show_disclosures(audit.disclosures, is_live=is_live)
    if audit.p_value is not None and (holdout := audit.inputs["holdout"]):
        st.header(_("The attacks"))
        attacks.show_attacks(audit, audit.p_value, holdout.size)
    show_knowledge(audit)
    if audit.control:
        show_control(audit, audit.control)
    if wording.valid_accusations(audit):
        show_precision(audit)
    if audit.exposure:
        show_exposure(audit, audit.exposure)
    if is_live and audit.exposes_members:
        show_personal_list(audit)
    if not is_live:
        blocks.bullets(wording.applied_limits(audit))


st.title(_("What could someone really do?"))
with st.container(), jobs.waiting():
    if result := current.current_audit():
        show(result)
if study := current.prepared_study():
    st.header(_("The attacker and your limits"))
    policy.known_columns_picker(study)
    policy.claim_editor()
    policy.policy_editor()
