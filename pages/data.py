"""What am I auditing?"""

import streamlit as st

from mia_core.base.errors import ChoiceNeeded, InputError
from mia_core.base.findings import about
from mia_core.base.i18n import _
from mia_core.evidence.power import detectable_protection
from mia_core.report.common.blocks import Statement
from mia_core.report.common.roles import roles_table
from mia_core.report.document import facts
from mia_core.report.findings.validity import sensitivity
from mia_core.report.findings.wording import is_all_clear, word_finding, word_topic
from mia_core.report.release.coverage import coverage_table
from mia_core.synthetic.assessment import Assessment
from mia_core.tables.table import PARTS, Study
from mia_core.ui.release import columns, matching, person, splitting
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, current, jobs, loading


def show_status() -> Assessment | None:
    workspace = state.workspace()
    if workspace.saved:
        text = _("You are reading a saved report. Its data is not here.")
        blocks.callout(Statement("info", text), lead=True)
        blocks.table(facts.inputs_table(workspace.saved))
        blocks.findings(workspace.saved.findings)
        if workspace.saved.coverage:
            blocks.table(coverage_table(workspace.saved.coverage))
        blocks.table(roles_table(workspace.saved.columns))
        return None
    if workspace.rounds_review:
        text = _("You are reading a saved report. Its data is not here.")
        blocks.callout(Statement("info", text), lead=True)
        blocks.table(facts.inputs_table(workspace.rounds_review.report))
        return None
    if refusal := loading.refusal_statement(workspace.inputs):
        blocks.callout(refusal, lead=True)
        return None
    if workspace.inputs.tables and not workspace.inputs.is_ready:
        blocks.callout(Statement("info", loading.missing_sentence(workspace.inputs)), lead=True)
        return None
    if not workspace.inputs.is_ready:
        blocks.callout(
            Statement(
                "info",
                _("Does a synthetic release give away who was in the data?"),
                _("Give the three tables below to find out, or start with a demo."),
            ),
            lead=True,
        )
        return None
    try:
        assessment = current.current_assessment()
    except ChoiceNeeded as needed:
        columns.ask(needed)
        return None
    except InputError as error:
        blocks.refusal(error, lead=True)
        return None
    study, findings = assessment.study, assessment.findings
    text = _(
        "Ready: {synthetic} synthetic rows will be compared with {members} members.",
        synthetic=study.inputs["synthetic"].rows,
        members=study.inputs["members"].size,
    )
    problems = [s.text for s in map(word_finding, findings) if s.tone == "bad"]
    problems += [said.text for said in word_topic(findings, "to_settle")]
    if problems:
        blocks.callout(Statement("warning", problems[0], _("See the checks below.")), lead=True)
    else:
        detail = "" if "holdout" in study.inputs else _("Add a holdout to get the protection rate.")
        blocks.callout(Statement("good", text, detail), lead=True)
    person.confirmation(findings)
    if not problems:
        current.start_verdict(assessment)
    if st.button(_("See the results"), type="primary", icon=":material/arrow_forward:"):
        st.switch_page("pages/protection.py")
    return assessment


def show_checks(assessment: Assessment) -> None:
    study, findings = assessment.study, assessment.findings
    st.header(_("Is the test valid?"))
    checks = about(findings, "validity")
    if is_all_clear(findings):
        detectable = detectable_protection(
            study.inputs["members"].size, study.inputs["holdout"].size
        )
        text = _("No overlap, swapped file or column that differs was found.")
        control = _("The attacks come with a control, which looks for subtler differences.")
        blocks.callout(Statement("good", text, f"{control} {sensitivity(detectable)}"))
    blocks.findings(checks)
    matching.holdout_statement(findings)


def show_reading(study: Study) -> None:
    if notes := about(study.findings, "reading"):
        st.header(_("How the files were read"))
        blocks.findings(notes)


st.title(_("What am I auditing?"))
status = st.container()

st.header(_("Your tables"))
blocks.note(
    _("Linked tables, such as patients and stays, go in one box: together, in turn or zipped.")
)
explanations = {
    "members": _("The real rows that the generator saw."),
    "holdout": _("Real rows that it did not see, from the same population."),
    "synthetic": _("The rows that it made, which you want to share."),
}
for column, part in zip(st.columns(len(PARTS)), PARTS, strict=True):
    with column:
        loading.upload_card(part, explanations[part])
loading.demo_downloads()
if state.workspace().inputs.has("members"):
    blocks.load_charts()

assessment = None
with status, jobs.waiting():
    assessment = show_status()
study = assessment.study if assessment else None
inputs = state.workspace().inputs
# With the members alone, the next step is the cut, which asks this itself.
is_to_cut = inputs.tables.keys() == {"members"} and not inputs.cut
if inputs.has("members") and not is_to_cut:
    st.header(_("Can a person have several rows?"))
    person.person_editor(study.findings if study else None)
    person.household_editor()
if assessment:
    show_checks(assessment)
if state.workspace().inputs.is_ready:
    st.header(_("Was every column tested?"))
    entries = study.coverage if study else ()
    if study:
        matching.show_coverage(entries, study.findings)
    matching.match_editor([entry.column for entry in entries if entry.state == "untested"])
    if study:
        matching.public_values_picker(study, "data")
        show_reading(study)
    st.header(_("Columns"))
    if study:
        blocks.table(roles_table(study.columns))
    columns.roles_editor()

# It comes before the demos once there is a table to cut.
if has_members := state.workspace().inputs.has("members"):
    splitting.splitter()
st.header(_("Or try a demo"))
loading.demo_buttons()
st.page_link("pages/report.py", label=_("Open a saved report"), icon=":material/folder_open:")
if not has_members:
    splitting.splitter()
