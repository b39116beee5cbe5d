"""Why do the two metrics disagree?"""

import streamlit as st

from mia_core.base.i18n import _, number, percent
from mia_core.demo.lesson import swapped_example
from mia_core.report.common import charts
from mia_core.report.common.blocks import Statement
from mia_core.report.document.headlines import hidden_rate_headline
from mia_core.report.findings.wording import word_finding
from mia_core.report.release.charts import hidden_rate_against_protection
from mia_core.report.release.companions import companion_metrics
from mia_core.synthetic.metrics.hidden_rate import ADVISED_HIDDEN_RATE
from mia_core.synthetic.metrics.view import View
from mia_core.synthetic.result import ReleaseAudit
from mia_core.ui.release.people_map import show_map
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, controls, current, jobs
from mia_core.ui.widgets.results import figures_area, settings, verdict
from mia_core.work.release import MapRelease


def show_gauges(result: ReleaseAudit) -> None:
    view, variant = result.view, state.choices().variant
    left, right = st.columns(2)
    with left, st.container(border=True, height="stretch", key="card-hidden"):
        blocks.heading(
            "Hidden Rate", _("Of 100 members, how many are not nearest to their own avatar.")
        )
        if view.hidden_rate is None:
            blocks.figure("–", _("The rows are not paired."))
        else:
            blocks.chart(
                charts.gauge(view.hidden_rate, limit=ADVISED_HIDDEN_RATE), "dial", "Hidden Rate"
            )
            blocks.note(_("Target: above {value}", value=number(ADVISED_HIDDEN_RATE)), centred=True)
    with right:
        if view.mia:
            explanation = _("How hard it is to tell who was in the data.")
            blocks.rate_card(
                view.mia[variant], variant, explanation, result.parameters.policy.min_protection
            )
        else:
            with st.container(border=True, height="stretch", key="card-unmeasured"):
                blocks.heading(
                    _("Protection rate"), _("How hard it is to tell who was in the data.")
                )
                blocks.figure(
                    "–",
                    _(
                        "It compares members with outsiders, so it needs a holdout. Hidden Rate "
                        "cannot stand in for it."
                    ),
                )
                st.page_link("pages/data.py", label=_("Add a holdout"), icon=":material/upload:")


def show_companions(view: View) -> None:
    for column, metric in zip(st.columns(3), companion_metrics(view), strict=True):
        with column, st.container(border=True, height="stretch"):
            blocks.heading(metric.name, metric.explanation)
            beside = [] if metric.is_missed else [metric.advice]
            if metric.holdout is not None:
                beside.append(_("Holdout: {value}", value=number(metric.holdout, 2)))
            value = "–" if metric.value is None else number(metric.value, metric.digits)
            blocks.figure(value, " · ".join(beside))
            if metric.is_missed:
                blocks.callout(Statement("warning", metric.advice))
    blocks.note(
        _(
            "The targets are a vendor's advice, not law. The holdout's value shows how near real "
            "outsiders are to the members."
        )
    )


def show_example() -> None:
    st.header(_("Same Hidden Rate, very different leaks"))
    blocks.note(_("This is a fictional example. It says nothing of your release."))
    with st.container(border=True, key="example"):
        left, right = st.columns([2, 3], gap="large")
        with left:
            st.markdown(
                _(
                    "Here are two releases of the fictional hospital cohort. In **A**, every "
                    "avatar is a simulated patient. In **B**, patients who look alike have simply "
                    "traded rows: each one's avatar is the real record of the other.\n\n"
                    "Nobody in B is nearest to their own avatar, so Hidden Rate is satisfied. Yet "
                    "their records are published word for word."
                )
            )
            label = _("Patients who trade rows in B (%)")
            controls.slider(label, controls.choice("swapped_percent"), (0, 100), step=10)
        share = state.choices().swapped_percent / 100
        with right, st.spinner(_("Auditing both releases")):
            releases = {
                _("A: simulated patients"): swapped_example(0),
                _("B: {share} of rows traded", share=percent(share)): swapped_example(share),
            }
            drawing = hidden_rate_against_protection({n: e.view for n, e in releases.items()})
            blocks.chart(drawing, "two-releases", _("Same Hidden Rate, very different leaks"))
            for column, (name, example) in zip(st.columns(2), releases.items(), strict=True):
                with column:
                    blocks.verdict_line(example.verdict, name)


workspace, audit = state.workspace(), None
given = workspace.saved.inputs if workspace.saved else workspace.inputs.tables
if given.get("members") and not given.get("holdout"):
    st.title(_("Can an avatar be traced to its member?"))
else:
    st.title(_("Why do the two metrics disagree?"))
with st.container(), jobs.waiting():
    if audit := current.current_audit():
        headline = hidden_rate_headline(audit, state.choices().variant)
        unpaired = (word_finding(f) for f in audit.findings if f.code == "unpaired")
        blocks.callout(headline or next(unpaired), lead=True)
        verdict(audit)
if audit:
    with figures_area(audit):
        settings(has_variant=audit.mia is not None)
        show_gauges(audit)
        show_companions(audit.view)
        if not workspace.saved and current.current_assessment().study.is_compared:
            st.header(_("One person, on a map"))
            with st.container(), jobs.waiting():
                show_map(jobs.need(MapRelease(workspace.inputs.basis, workspace.inputs.ncp)))
elif (study := current.prepared_study()) and study.is_compared:
    with st.container():
        settings()
show_example()
