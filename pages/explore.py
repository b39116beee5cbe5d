"""Which k do I need, and at what cost in usefulness?"""

from contextlib import suppress

import streamlit as st

from mia_core.base.findings import about
from mia_core.base.i18n import _
from mia_core.generators.registry import generator_kind
from mia_core.report.common.blocks import Statement
from mia_core.report.common.terms import k_name
from mia_core.report.common.verdict import attacker_sentence
from mia_core.report.release.appraisals import appraisals_table
from mia_core.report.release.usefulness import usefulness_note
from mia_core.report.sweep import charts as sweep_charts
from mia_core.report.sweep import text as sweep_text
from mia_core.synthetic.sweep_result import Sweep
from mia_core.ui.explore import live, sweeping
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, current, jobs
from mia_core.ui.widgets.form import Form
from mia_core.ui.widgets.loading import offer_data
from mia_core.ui.widgets.results import offer_repair, subject_line, what_changed
from mia_core.work.experiment import Last
from mia_core.work.search import RunSweep


def show_trade(sweep: Sweep) -> None:
    left, right = st.columns(2)
    with left:
        explanation = _("Bands give the margin of error and the spread between repeats.")
        blocks.chart_card(
            _("Protection as k grows"),
            explanation,
            sweep_charts.protection_by_k(sweep),
            "by-k",
        )
    with right:
        explanation = _("The best releases are at the top right.")
        blocks.chart_card(
            _("Privacy against usefulness"),
            explanation,
            sweep_charts.frontier(sweep),
            "frontier",
        )
    left, right = st.columns(2)
    with left:
        drawing = sweep_charts.usefulness_by_k(sweep)
        blocks.chart_card(_("Usefulness"), usefulness_note(), drawing, "useful")
    if sweep.points[0].local_cloaking:
        with right:
            explanation = _("How many other avatars are as near to a typical member as their own.")
            blocks.chart_card(
                _("Local cloaking"), explanation, sweep_charts.cloaking_by_k(sweep), "cloaking"
            )
    if sweep.own_release:
        blocks.table(appraisals_table("", {_("Your release"): sweep.own_release}))
    with st.expander(_("All the figures")):
        blocks.table(sweep_text.sweep_table(sweep))
        if table := sweep_text.sweep_criteria_table(sweep):
            blocks.table(table)
        blocks.table(sweep_text.sweep_usefulness_table(sweep))
    if sweep.remedies:
        st.header(_("What else helps"))
        blocks.table(sweep_text.remedies_table(sweep))
        blocks.note(
            _("Each remedy was attacked again by someone who knows it, as it can itself leak.")
        )
        if last := current.last_sweep():
            remedy_downloads(last)


def remedy_downloads(last: Last[RunSweep, Sweep]) -> None:
    sweep = last.result
    with st.container(key="remedies"):
        remedies = {remedy.kind: sweep_text.remedy_name(remedy) for remedy in sweep.remedies}
        kind = Form(state.workspace().form, "remedies").select(_("Remedy"), "kind", remedies)
        k = sweep.remedies[0].k
        name = f"{sweep.generator}_k{k}_{kind}.csv"
        label = _("Download the release with this remedy")
        sweeping.offer_file(label, "remedy", name, sweeping.file_request(last, k, kind))


def offer_release(last: Last[RunSweep, Sweep]) -> None:
    sweep, form, in_order = last.result, Form(state.workspace().form, "avatars"), False
    ks = [point.k for point in sweep.points]
    st.header(_("Download a release"))
    # A new recommendation makes a new field, which starts on it.
    first = sweep.recommendation.k or ks[-1]
    k = form.select(k_name(sweep.generator), f"k-{first}", {k: str(k) for k in ks}, default=first)
    if is_paired := generator_kind(sweep.generator).is_paired:
        label = _("Keep the members' order (for Hidden Rate, not for sharing)")
        in_order = form.checkbox(label, "paired")
    label = (
        _("Download the avatars for k = {k}", k=k)
        if is_paired
        else _("Download the release for k = {k}", k=k)
    )
    with st.container(key="file"):
        request = sweeping.file_request(last, k, in_order=in_order)
        sweeping.offer_file(label, "avatars", f"{sweep.generator}_k{k}.csv", request)


def recommendation(sweep: Sweep, last: Last[RunSweep, Sweep] | None) -> tuple[Statement, str]:
    """Return it with its subject. A k is only advised once a file of it has been audited."""
    k, ks = sweep.recommendation.k, [point.k for point in sweep.points]
    file = jobs.need(sweeping.file_request(last, k)) if last and k else None
    subject = subject_line(sweep.question, sweeping.settings_name(sweep.generator, sweep.ncp, ks))
    return sweep_text.recommendation(sweep, file), subject


def show_outdated(last: Last[RunSweep, Sweep]) -> None:
    text = _("The sweep is out of date: run it again.")
    blocks.callout(Statement("warning", text, what_changed(last.changes)))
    with st.expander(_("The figures that are out of date")):
        blocks.table(sweep_text.sweep_table(last.result))
        blocks.bullets(
            [attacker_sentence(last.result.known), *sweep_text.sweep_limits(last.result)]
        )


st.title(_("Which k do I need?"))
has_data, last = state.workspace().inputs.has("members"), current.last_sweep()
top, slider_at = st.container(), st.container()
sweep, advice = None, None
if has_data:
    st.header(_("The full sweep, and its recommendation"))
form_at = st.container()
with st.container(key="advice"), jobs.waiting():
    if sweep := current.current_sweep():
        advice, subject = recommendation(sweep, last)
        blocks.callout(advice, subject=subject)
        offer_repair("fail" if sweep.recommendation.status == "none" else None)
    elif last:
        show_outdated(last)
with top:
    if advice and sweep and (not has_data or sweep.generator == sweeping.chosen_generator()):
        pointer = _("The sweep, below, gives the reasons and the limits of that answer.")
        blocks.callout(Statement(advice.tone, advice.text, pointer), lead=True)
    elif has_data:
        text = _("Move k, and watch what it does to protection and to usefulness.")
        blocks.callout(Statement("info", text), lead=True)
    else:
        offer_data()
if has_data:
    with slider_at, jobs.waiting():
        live.show_live(last.result if last and not last.changes else None)
    with form_at, suppress(jobs.Unfinished):
        sweeping.sweep_form()
elif sweep:
    with slider_at:
        live.show_saved(sweep)
if sweep:
    blocks.findings(about(sweep.findings, "sweep_scope"))
    show_trade(sweep)
    if last:
        offer_release(last)
if has_data or sweep:
    blocks.note(
        sweep_text.method_notice(
            sweep.generator if sweep and not has_data else sweeping.chosen_generator()
        )
    )
