"""Plotly figures for the protection rate and Hidden Rate."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from mia_core.base.i18n import _, number
from mia_core.evidence.shareable.histogram import Histograms
from mia_core.report.common import style
from mia_core.report.common.charts import add_band, add_limit, group_histograms
from mia_core.report.common.terms import ncp_name, variant_name
from mia_core.synthetic.metrics.view import VARIANTS, Variant, View


def distance_histograms(histograms: Histograms, variant: Variant) -> go.Figure:
    if variant == "raw":
        x_title = _("Distance to the nearest synthetic row")
    else:
        x_title = _("Normalised distance to the nearest synthetic row")
    return group_histograms(histograms, x_title)


def rate_across_ncp(
    views: Sequence[View], variant: Variant, chosen: View, limit: float
) -> go.Figure:
    figure = style.new_figure(
        x_title=_("Components compared (ncp)"), y_title=_("Protection rate"), height=360
    )
    labels = [ncp_name(view.ncp) for view in views]
    rates = [view.mia[variant] for view in views if view.mia]
    add_band(figure, labels, [rate.interval for rate in rates], style.ACCENT)
    other = next(name for name in VARIANTS if name != variant)
    series = {
        variant_name(variant): rates,
        variant_name(other): [view.mia[other] for view in views if view.mia],
        _("Space fitted on members and holdout"): [
            view.pooled_mia[variant] for view in views if view.pooled_mia
        ],
    }
    for (name, values), line in zip(series.items(), style.LINES, strict=False):
        if heights := [rate.protection for rate in values]:
            figure.add_scatter(name=name, x=labels, y=heights, mode="lines+markers", line=line)
    figure.add_scatter(
        name=_("Your choice"),
        x=[ncp_name(chosen.ncp)],
        y=[rates[labels.index(ncp_name(chosen.ncp))].protection],
        mode="markers",
        marker={"size": 18, "symbol": "circle-open", "color": style.INK, "line_width": 2},
    )
    add_limit(figure, limit)
    return figure.update_layout(
        xaxis_type="category", yaxis={"range": [-4, 104], "hoverformat": ".1f"}
    )


def hidden_rate_against_protection(releases: Mapping[str, View]) -> go.Figure:
    figure = style.new_figure(y_title=_("Score out of 100"), height=300)
    series = {
        "Hidden Rate": [view.hidden_rate or 0 for view in releases.values()],
        _("Protection rate"): [
            view.mia.normalised.protection if view.mia else 0 for view in releases.values()
        ],
    }
    for (name, heights), colour in zip(series.items(), ("#AEB7C7", style.ACCENT), strict=True):
        figure.add_bar(
            name=name,
            x=list(releases),
            y=heights,
            marker_color=colour,
            text=[f"<b>{number(height)}</b>" for height in heights],
            textposition="outside",
            hoverinfo="skip",
        )
    return figure.update_layout(
        xaxis_showgrid=False, yaxis={"range": [0, 112], "dtick": 25}, bargap=0.35
    )
