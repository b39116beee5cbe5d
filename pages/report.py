"""What do I file?"""

from functools import partial

import streamlit as st

from mia_core.base.i18n import _
from mia_core.report.common.blocks import Statement
from mia_core.ui.model import steps
from mia_core.ui.release import filing, reviewing, safer
from mia_core.ui.session import state
from mia_core.ui.session.state import Reported
from mia_core.ui.widgets import blocks, controls, current, downloads, jobs, policy
from mia_core.ui.widgets.results import verdict, what_changed


def subjects() -> dict[Reported, str]:
    """Return all that has a report, or had one that is now out of date."""
    workspace, work, search = state.workspace(), state.model_workspace(), current.last_search()
    offered: dict[Reported, tuple[object, str]] = {
        "release": (
            workspace.saved or workspace.inputs.is_ready or workspace.inputs.refused,
            _("The release"),
        ),
        "generator": (workspace.rounds_review or current.last_rounds(), _("The rounds")),
        "safer": (search and search.result.content, _("The safer release")),
        "model": (
            work.review or current.current_model() or work.is_out_of_date(state.store()),
            _("The model"),
        ),
    }
    return {subject: name for subject, (is_there, name) in offered.items() if is_there}


def show_model() -> None:
    if model := current.current_model_audit():
        steps.lead(model)
        steps.report(model)
    else:
        steps.out_of_date()
    if review := state.model_workspace().review:
        reviewing.show_changes(review)
    elif model:
        reviewing.show_changes_since(model)


def show_own(subject: Reported) -> None:
    if subject == "safer" and (search := current.last_search()):
        if search.changes:
            safer.out_of_date(search)
        elif report := current.safer_report(search.result):
            safer.headline(search)
            safer.offer_files(search.result)
            filing.show_report(report)
    elif subject == "generator" and (last := current.last_rounds()):
        if last.changes:
            text = _("The rounds are out of date: play them again.")
            blocks.callout(Statement("warning", text, what_changed(last.changes)), lead=True)
        else:
            verdict(rounds := current.rounds_audit(last), lead=True)
            filing.show_report(rounds)
    elif audit := current.current_audit():
        verdict(audit, lead=True)
        filing.show_release_report(audit)


reviewing.go_to_opened_report()
st.title(_("What do I file?"))
workspace, tab, offered = state.workspace(), state.tab(), subjects()
if tab.reported not in offered:
    tab.reported = next(iter(offered), "release")
if len(offered) > 1:
    binding = "reported", tab.reported, partial(setattr, tab, "reported")
    controls.segments(_("Each has its own report. Which one?"), binding, offered)
state.choices().reported = tab.reported
if tab.reported == "model":
    show_model()
elif review := workspace.review or workspace.rounds_review:
    verdict(review.report, lead=True)
    downloads.show_saved(review.report)
    reviewing.show_changes(review)
else:
    with st.container(), jobs.waiting():
        show_own(tab.reported)
    if offered and not workspace.inputs.refused:
        filing.context_form(has_generator=tab.reported != "safer")
        policy.policy_editor()
reviewing.report_opener()
