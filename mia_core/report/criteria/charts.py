"""Members against outsiders."""

from collections.abc import Mapping
from html import escape

import plotly.graph_objects as go

from mia_core.base.i18n import _, percent
from mia_core.evidence.excess import Excess
from mia_core.report.common import style

MOST_LINES = 12
_LONGEST_LABEL = 26


def two_rates(found: Excess) -> go.Figure:
    figure = style.new_figure(x_title=_("Of 100 people, the attack succeeds on"), height=170)
    shares = found.holdout, found.members
    figure.add_bar(
        x=[100 * share for share in shares],
        y=[_("Outsiders"), _("Members")],
        orientation="h",
        marker_color=[style.HOLDOUT, style.MEMBERS],
        text=[percent(share, 1) for share in shares],
        textposition=["inside" if share > 0.5 else "outside" for share in shares],
        hoverinfo="skip",
    )
    return figure.update_layout(xaxis_range=[0, 100], yaxis_showgrid=False)


def paired_rates(lines: Mapping[str, Excess]) -> go.Figure:
    """The first lines, from the top down."""
    shown = list(lines.items())[:MOST_LINES][::-1]
    figure = style.new_figure(
        x_title=_("Of 100 people, the attack succeeds on"), height=max(180, 100 + 27 * len(shown))
    )
    for name, group, colour, symbol in (
        (_("Members"), "members", style.MEMBERS, "circle"),
        (_("Outsiders"), "holdout", style.HOLDOUT, "diamond"),
    ):
        figure.add_scatter(
            name=name,
            x=[100 * getattr(found, group) for _label, found in shown],
            y=[escape(_short(label), False) for label, _found in shown],
            mode="markers",
            marker={"size": 11, "color": colour, "symbol": symbol},
            hovertemplate="%{x:.1f}<extra></extra>",
        )
    return figure.update_layout(xaxis_range=[-2, 103], yaxis_type="category")


def _short(label: str) -> str:
    half = _LONGEST_LABEL // 2
    return label if len(label) <= _LONGEST_LABEL else f"{label[:half]}…{label[-half:]}"
