"""Plotly figures. They draw what a result holds and compute no figure of their own."""

import math
from collections.abc import Mapping, Sequence
from html import escape
from itertools import pairwise

import plotly.graph_objects as go

from mia_core.base.i18n import _, percent, short_number
from mia_core.evidence.attack import AttackEvidence, Interval
from mia_core.evidence.auc import Rate
from mia_core.evidence.roc import Roc
from mia_core.evidence.shareable.histogram import Histograms
from mia_core.report.common import style
from mia_core.report.common.attacks import attack_name

GUIDE = {"color": style.MUTED, "width": 1, "dash": "dot"}


def gauge(
    value: float, *, limit: float, interval: tuple[float, float] | None = None, faded: bool = False
) -> go.Figure:
    """A figure out of 100. The pale band is its interval and the black tick its limit."""
    colour = style.MUTED if faded else style.ACCENT
    band = [{"range": interval, "color": style.translucent(colour, 0.35)}] if interval else []
    dial = {
        "axis": {"range": [0, 100], "tickvals": sorted({0, 50, limit, 100}), "ticks": ""},
        "bar": {"color": colour, "thickness": 0.4},
        "bgcolor": style.GRID,
        "borderwidth": 0,
        "steps": band,
        "threshold": {"value": limit, "thickness": 1, "line": {"color": style.INK, "width": 2}},
    }
    figure = style.new_figure(height=190)
    figure.add_indicator(
        mode="gauge+number", value=value, gauge=dial, number={"valueformat": ".1f", "font_size": 44}
    )
    return figure.update_layout(margin={"l": 34, "r": 34, "t": 26, "b": 8})


def group_histograms(histograms: Histograms, x_title: str) -> go.Figure:
    figure = style.new_figure(x_title=x_title, y_title=_("Density of people"))
    for name, histogram, colour, pattern in (
        (_("Members"), histograms.members, style.MEMBERS, ""),
        (_("Non-members (holdout)"), histograms.holdout, style.HOLDOUT, "/"),
    ):
        bars = list(pairwise(histogram.edges))
        widths = [high - low for low, high in bars]
        figure.add_bar(
            name=name,
            x=[(low + high) / 2 for low, high in bars],
            # Bars differ in width, so it is their area that gives the share.
            y=[share / width for share, width in zip(histogram.shares, widths, strict=True)],
            width=widths,
            marker={
                "color": style.translucent(colour, 0.3 if pattern else 0.65),
                "line": {"color": colour, "width": 1},
                "pattern": {"shape": pattern, "fgcolor": colour, "fillmode": "overlay", "size": 6},
            },
            hovertext=[percent(share, 1) for share in histogram.shares],
            hoverinfo="text+name",
        )
    return figure.update_layout(barmode="overlay", yaxis_showticklabels=False, xaxis_showgrid=False)


def roc_curves(curves: Mapping[str, Roc], *, logarithmic: bool, holdout_rows: int) -> go.Figure:
    """The first curve stands out. On the logarithmic view, the axes stop at one holdout row."""
    figure = style.new_figure(
        x_title=_("Outsiders wrongly accused"), y_title=_("Members recognised")
    )
    for position, (name, roc) in enumerate(curves.items()):
        line = style.LINES[position % len(style.LINES)]
        figure.add_scatter(name=escape(name, False), x=roc.fpr, y=roc.tpr, mode="lines", line=line)
    ends = [1 / holdout_rows if logarithmic else 0, 1]
    figure.add_scatter(name=_("Chance"), x=ends, y=ends, mode="lines", line=GUIDE)
    ticks = [0.0001, 0.001, 0.01, 0.1, 1] if logarithmic else [0, 0.25, 0.5, 0.75, 1]
    axis = {
        "type": "log" if logarithmic else "linear",
        "range": [math.log10(ends[0]), 0.03] if logarithmic else [-0.01, 1.02],
        "tickvals": ticks,
        "ticktext": [percent(t, 2 if 0 < t < 0.001 else int(0 < t < 0.01)) for t in ticks],
        "hoverformat": ".1%",
    }
    return figure.update_layout(xaxis=axis, yaxis=axis)


def attack_rates(attacks: Sequence[AttackEvidence], limit: float) -> go.Figure:
    ordered = sorted(attacks, key=lambda attack: -attack.rate.protection)
    return ranked_rates({attack_name(attack.name): attack.rate for attack in ordered}, limit)


def ranked_rates(rates: Mapping[str, Rate], limit: float) -> go.Figure:
    """One line for each rate, from the bottom up, with its interval."""
    figure = style.new_figure(x_title=_("Protection rate"), height=max(180, 90 + 27 * len(rates)))
    figure.add_scatter(
        x=[rate.protection for rate in rates.values()],
        y=[escape(name, False) for name in rates],
        error_x={
            "array": [rate.interval[1] - rate.protection for rate in rates.values()],
            "arrayminus": [rate.protection - rate.interval[0] for rate in rates.values()],
            "color": style.MUTED,
        },
        mode="markers",
        marker={"size": 10, "color": style.ACCENT},
        hovertemplate="%{x:.1f}<extra></extra>",
    )
    label = _("Limit: {limit}", limit=short_number(limit))
    figure.add_vline(limit, line=GUIDE, annotation_text=label, annotation_position="top")
    return figure.update_layout(xaxis_range=[-2, 103], yaxis_type="category", margin_t=26)


def attack_curves(attacks: Sequence[AttackEvidence], holdout_rows: int) -> go.Figure:
    strongest = sorted(attacks, key=lambda attack: attack.rate.protection)[:3]
    curves = {attack_name(attack.name): attack.roc for attack in strongest}
    return roc_curves(curves, logarithmic=True, holdout_rows=holdout_rows)


def add_limit(figure: go.Figure, limit: float) -> None:
    label = _("Limit: {limit}", limit=short_number(limit))
    figure.add_hline(limit, line=GUIDE, annotation_text=label, annotation_position="top right")


def add_band(
    figure: go.Figure, labels: Sequence[object], intervals: Sequence[Interval], colour: str
) -> None:
    lows, highs = zip(*intervals, strict=True)
    figure.add_scatter(
        x=[*labels, *reversed(labels)],
        y=[*lows, *reversed(highs)],
        mode="none",
        fill="toself",
        fillcolor=style.translucent(colour, 0.12),
        showlegend=False,
        hoverinfo="skip",
    )
