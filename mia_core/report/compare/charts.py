"""Plotly figures for a comparison."""

import plotly.graph_objects as go

from mia_core.report.common import charts
from mia_core.report.release.appraisals import add_releases, privacy_against_usefulness
from mia_core.synthetic.comparison import Comparison


def releases_frontier(comparison: Comparison) -> go.Figure:
    appraisals = {entry.name: entry.appraisal for entry in comparison.releases}
    figure = privacy_against_usefulness(
        comparison.policy.min_protection, comparison.releases[0].appraisal
    )
    add_releases(figure, appraisals)
    return figure


def releases_curves(comparison: Comparison, *, logarithmic: bool) -> go.Figure:
    curves = {
        e.name: e.appraisal.strongest.roc for e in comparison.releases if e.appraisal.strongest
    }
    rows = comparison.inputs["holdout"].size
    return charts.roc_curves(curves, logarithmic=logarithmic, holdout_rows=rows)
