"""How protected are the members?"""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mia_core.base.findings import SMALLEST_GROUP
from mia_core.base.i18n import _, short_number
from mia_core.evidence.auc import Rate
from mia_core.report.common import charts
from mia_core.report.common.terms import variant_name
from mia_core.report.common.validity import twins_note
from mia_core.report.common.verdict import is_valid
from mia_core.report.document.headlines import protection_headline
from mia_core.report.findings.people import rates_note
from mia_core.report.findings.rounds import twins_sentence
from mia_core.report.release.charts import distance_histograms, rate_across_ncp
from mia_core.synthetic.metrics.view import VARIANTS, ByVariant, Curves, Variant, View
from mia_core.synthetic.result import ReleaseAudit
from mia_core.synthetic.sampling import MOST_WITHOUT_SAMPLE
from mia_core.ui.release.usefulness import show_usefulness
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, controls, current, jobs
from mia_core.ui.widgets.results import (
    figures_area,
    settings,
    verdict,
)


def show_gauges(rates: ByVariant[Rate], chosen: Variant, limit: float) -> None:
    explanations = {
        "normalised": _("Allows for how unusual each person is. Read this one first."),
        "raw": _("Uses the plain distance to the nearest synthetic row."),
    }
    for column, variant in zip(st.columns(2), VARIANTS, strict=True):
        with column:
            blocks.rate_card(
                rates[variant], variant, explanations[variant], limit, faded=variant != chosen
            )
    blocks.note(
        _(
            "100 means that members cannot be told from outsiders, and 0 that they always can. "
            "The pale band is the margin of error. The tick at {limit} is your "
            "limit; no law sets one.",
            limit=short_number(limit),
        )
    )


def show_curves(curves: ByVariant[Curves], variant: Variant, holdout_rows: int) -> None:
    left, right = st.columns(2)
    with left, st.container(border=True, height="stretch"):
        title = _("Is the release closer to its members?")
        blocks.heading(
            title, _("When the two shapes overlap, closeness to the release gives nothing away.")
        )
        blocks.chart(distance_histograms(curves[variant].histograms, variant), "bars", title)
        blocks.note(
            _(
                "Bars are widened to hold at least {people} people. The last one includes all "
                "greater distances.",
                people=SMALLEST_GROUP,
            )
        )
    with right, st.container(border=True, height="stretch"):
        title = _("Members recognised against false alarms (ROC curve)")
        blocks.heading(title, _("The further above the dotted line, the greater the leak."))
        ordered = sorted(VARIANTS, key=lambda name: name != variant)
        drawing = charts.roc_curves(
            {variant_name(name): curves[name].roc for name in ordered},
            logarithmic=state.choices().logarithmic,
            holdout_rows=holdout_rows,
        )
        blocks.chart(drawing, "roc", title)
        controls.toggle(_("Zoom in on rare false alarms (log-log)"), controls.choice("logarithmic"))


def show_metric(view: View, limit: float, holdout_rows: int) -> DeltaGenerator:
    """Returns the place, under the gauges, for what the full audit has to say of them."""
    variant = state.choices().variant
    if view.mia:
        show_gauges(view.mia, variant, limit)
    caveats = st.container()
    if view.curves:
        show_curves(view.curves, variant, holdout_rows)
    return caveats


def show_across_ncp(result: ReleaseAudit) -> None:
    variant, limit = state.choices().variant, result.parameters.policy.min_protection
    with st.container(border=True):
        title = _("Does the answer depend on ncp?")
        blocks.heading(
            title,
            _(
                "Few axes blur the differences between people and flatter a release. An attacker "
                "can choose any number, so look at the lowest point."
            ),
        )
        drawing = rate_across_ncp(result.views, variant, result.view, limit)
        blocks.chart(drawing, "across", title)
        blocks.findings(f for f in result.findings if f.code == "targets_sampled")


def show_without_holdout(result: ReleaseAudit) -> None:
    verdict(result, lead=True)
    blocks.findings(
        f for f in result.findings if f.code == "no_holdout" and f not in result.verdict_reasons[:1]
    )
    if result.twins and result.verdict == "inconclusive":
        blocks.note(f"{twins_sentence(vars(result.twins))} {twins_note()}")
    label = _("Audit the generator by rounds, which need no holdout")
    st.page_link("pages/rounds.py", label=label, icon=":material/sync:")
    st.page_link("pages/data.py", label=_("Add a holdout"), icon=":material/upload:")
    st.page_link(
        "pages/hidden_rate.py",
        label=_("See what can be measured without one"),
        icon=":material/arrow_forward:",
    )


def show_worth(result: ReleaseAudit) -> None:
    if result.usefulness:
        study = None if state.workspace().saved else current.prepared_study()
        with st.expander(_("How useful is this release?")):
            show_usefulness(result.usefulness, study, study.tables["synthetic"] if study else None)


def show_figures(result: ReleaseAudit, holdout_rows: int) -> DeltaGenerator:
    """Returns the place of the other values of ``ncp``."""
    with figures_area(result):
        settings()
        if note := rates_note(result):
            blocks.note(note)
        # Charts keep the browser busy for seconds, which would delay a verdict that is near.
        rows = sum(
            given.size for part, given in result.inputs.items() if given and part != "synthetic"
        )
        is_near = not (result.verdict or state.workspace().saved) and rows <= MOST_WITHOUT_SAMPLE
        view = replace(result.view, curves=None) if is_near else result.view
        with show_metric(view, result.parameters.policy.min_protection, holdout_rows):
            blocks.findings(result.view.findings if is_valid(result) else ())
        if not state.workspace().saved:
            label = _("See these distances on a map, for one person")
            st.page_link("pages/hidden_rate.py", label=label, icon=":material/scatter_plot:")
        return st.container()


st.title(_("How protected are the members?"))
top, first, audit = st.container(), None, None
with top, jobs.waiting():
    # The rates are drawn while the attacks still run.
    first = current.first_look()
    audit = first and current.first_look(with_verdict=True)
with top:
    if audit and audit.inputs["holdout"]:
        verdict(audit, protection_headline(audit, state.choices().variant), lead=True)
    elif audit:
        show_without_holdout(audit)
    elif first:
        blocks.note(_("There is no verdict yet. Until there is, do not rely on the rates."))
across = None
if (shown := audit or first) and (holdout := shown.inputs["holdout"]):
    across = show_figures(shown, holdout.size)
elif not shown and (study := current.prepared_study()) and study.is_compared:
    with st.container():
        settings()
with jobs.waiting():
    # These follow the verdict, which does not rest on them.
    if audit and (whole := current.current_audit()):
        if across and whole.mia:
            with across:
                show_across_ncp(whole)
        show_worth(whole)
