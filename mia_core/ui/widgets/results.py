"""What the pages of results share: the verdict, the settings and the place of the figures."""

from collections.abc import Iterable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mia_core.base.findings import Finding
from mia_core.base.i18n import _
from mia_core.base.options import Ncp
from mia_core.evidence.verdict import Outcome
from mia_core.report.common.blocks import Statement
from mia_core.report.common.terms import Audit, ncp_name, variant_name
from mia_core.report.common.verdict import is_valid, quick_notice
from mia_core.report.document.subject import subject, subject_of
from mia_core.report.document.verdict import verdict_statement
from mia_core.synthetic.metrics.view import VARIANTS
from mia_core.synthetic.question import Question
from mia_core.synthetic.result import ReleaseAudit
from mia_core.tables.shuffling import shuffled_csv
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, controls, current, downloads
from mia_core.work.experiment import Change
from mia_core.work.release import Tables

_MOST_COMPONENTS = 50


def verdict(result: Audit, statement: Statement | None = None, *, lead: bool = False) -> None:
    """Draw the verdict, or a ``statement`` that gives it, with what it judged."""
    statement = statement or verdict_statement(result) or quick_notice()
    blocks.callout(statement, lead=lead, subject=subject_of(result))
    offer_repair(result.verdict if is_repairable(result) else None)
    offer_shuffled(result)


def subject_line(question: Question, generator: str = "", *, tables: Tables | None = None) -> str:
    """Return what a result that is no audit judged: these ``tables``, or the real ones."""
    workspace = state.workspace()
    if workspace.saved:
        inputs, demo = {**workspace.saved.inputs, "synthetic": None}, workspace.saved.demo
    else:
        inputs, demo = {**(tables or workspace.inputs.real_basis).inputs}, workspace.demo_data
    return subject(inputs, question, demo, generator)


def what_changed(changes: Iterable[Change]) -> str:
    names = {
        "tables": _("the members or the holdout"),
        "release": _("the release"),
        "returned": _("the files that came back"),
        "reading": _("the way the columns are read"),
        "ncp": "ncp",
        "known": _("what the attacker knows"),
        "aims": _("what the attacker is after"),
        "policy": _("your limits"),
        "claim": _("the claimed epsilon"),
    }
    changed = ", ".join(names[change] for change in changes)
    return _("Changed since it was run: {changes}.", changes=changed)


def is_repairable(result: Audit) -> bool:
    members = result.inputs["members"]
    return result.kind != "model" and members is not None and members.is_flat


def offer_repair(outcome: Outcome | None) -> None:
    if outcome == "fail" and state.workspace().inputs.has("members"):
        st.page_link(
            "pages/safer.py", label=_("Look for a safer release"), icon=":material/healing:"
        )


def offer_shuffled(result: Audit) -> None:
    """Offer the file in a random order, if the verdict was given as if it were."""
    workspace = state.workspace()
    if result.kind != "release" or workspace.saved or result.verdict == "fail":
        return
    study = current.prepared_study()
    if Finding("judged_as_shuffled") in result.findings and study and not study.people:
        label, name = _("Download the shuffled release"), "shuffled_release.csv"
        make = partial(shuffled_csv, workspace.inputs.tables["synthetic"], study)
        downloads.download(label, "shuffled", name, make)


def figures_area(result: ReleaseAudit) -> DeltaGenerator:
    """Rates that cannot be relied on are folded away, under a label that says why."""
    if result.untested:
        label = _("Settle the untested columns")
        st.page_link("pages/data.py", label=label, icon=":material/rule:")
        return st.expander(_("Figures on the matched columns only: they may hide a leak"))
    if result.mia and not is_valid(result):
        return st.expander(_("Figures from a test that is not valid: they measure no protection"))
    return st.container()


def settings(*, has_variant: bool = True) -> None:
    """Draw the choice of ``ncp`` and of the variant, for the release's figures."""
    workspace = state.workspace()
    if saved := workspace.saved:
        _settings(
            [view.ncp for view in saved.views], saved.at(workspace.inputs.ncp).view.ncp, has_variant
        )
    else:
        ncp_and_variant(current.current_assessment().population.space.rank, has_variant=has_variant)


def ncp_and_variant(rank: int, *, has_variant: bool = True) -> None:
    """Draw the same choice, for tables with so many components."""
    ncp = state.workspace().inputs.ncp
    offered: list[Ncp] = [*range(1, min(rank, _MOST_COMPONENTS + 1)), "all"]
    _settings(offered, "all" if ncp == "all" or ncp >= rank else ncp, has_variant)


def _settings(offered: list[Ncp], chosen: Ncp, has_variant: bool) -> None:
    workspace = state.workspace()
    names = {ncp: ncp_name(ncp) for ncp in offered}
    with st.container(border=True):
        left, right = st.columns([3, 2], gap="large")
        with left:
            label = _("Level of detail (ncp): how many summary axes of the data are compared")
            if len(offered) > 1:
                binding = "ncp", chosen, lambda ncp: workspace.change(ncp=ncp)
                controls.select_slider(label, binding, names)
            else:
                st.caption(_("There is only one value of ncp to show."))
        if has_variant:
            with right:
                variants = {variant: variant_name(variant) for variant in VARIANTS}
                controls.segments(_("Variant"), controls.choice("variant"), variants)
