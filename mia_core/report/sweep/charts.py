"""Plotly figures for a sweep."""

from collections.abc import Mapping
from typing import TypeAlias

import plotly.graph_objects as go

from mia_core.base.i18n import _
from mia_core.report.common import charts, style
from mia_core.report.common.terms import generator_names, k_name, variant_name
from mia_core.report.release.appraisals import add_releases, privacy_against_usefulness
from mia_core.synthetic.sweep_result import Band, Sweep

# For each line of a chart, its figure at each k that has one.
Series: TypeAlias = Mapping[str, Mapping[int, Band | None]]


def protection_by_k(sweep: Sweep) -> go.Figure:
    series: Series = {
        _("Strongest attack"): {point.k: point.strongest_attack for point in sweep.points},
        variant_name("normalised"): {point.k: point.normalised for point in sweep.points},
        variant_name("raw"): {point.k: point.raw for point in sweep.points},
        "Hidden Rate": {point.k: point.hidden_rate for point in sweep.points},
    }
    figure = curves_by_k(series, k_name(sweep.generator), _("Protection rate"))
    charts.add_limit(figure, sweep.policy.min_protection)
    return figure.update_layout(yaxis_range=[-4, 104])


def usefulness_by_k(sweep: Sweep) -> go.Figure:
    bands = {point.k: point.overall_usefulness for point in sweep.points}
    return _one_curve(sweep, _("Usefulness"), bands)


def cloaking_by_k(sweep: Sweep) -> go.Figure:
    bands = {point.k: point.local_cloaking for point in sweep.points}
    return _one_curve(sweep, _("Local cloaking"), bands)


def frontier(sweep: Sweep) -> go.Figure:
    figure = privacy_against_usefulness(sweep.policy.min_protection, sweep.points[0].repeats[0])
    figure.add_scatter(
        name=_(
            "{generator}, by k", generator=generator_names().get(sweep.generator, sweep.generator)
        ),
        x=[point.overall_usefulness.mean for point in sweep.points],
        y=[(point.strongest_attack or point.normalised).mean for point in sweep.points],
        text=[str(point.k) for point in sweep.points],
        textposition="top center",
        mode="lines+markers+text",
        line=style.LINES[0],
    )
    if sweep.own_release:
        add_releases(figure, {_("Your release"): sweep.own_release})
    return figure.update_layout(showlegend=True)


def curves_by_k(series: Series, x_title: str, y_title: str) -> go.Figure:
    """Return a line for each series, through the values of k that it has a figure for."""
    figure = style.new_figure(x_title=x_title, y_title=y_title, height=360)
    for (name, by_k), line in zip(series.items(), style.LINES, strict=False):
        if bands := {k: band for k, band in by_k.items() if band}:
            ks, intervals = list(bands), [band.interval for band in bands.values()]
            charts.add_band(figure, ks, intervals, str(line["color"]))
            means = [band.mean for band in bands.values()]
            figure.add_scatter(name=name, x=ks, y=means, mode="lines+markers", line=line)
    ticks = sorted({k for by_k in series.values() for k in by_k})
    return figure.update_layout(xaxis={"type": "log", "tickvals": ticks}, yaxis_hoverformat=".1f")


def _one_curve(sweep: Sweep, name: str, bands: Mapping[int, Band | None]) -> go.Figure:
    figure = curves_by_k({name: bands}, k_name(sweep.generator), name)
    return figure.update_layout(showlegend=False, height=260)
