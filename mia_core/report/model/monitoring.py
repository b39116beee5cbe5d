"""The review of a request log, in words and as a timeline."""

import plotly.graph_objects as go

from mia_core.base.i18n import _, number
from mia_core.defences.monitor.request_log import LogReview, Timeline
from mia_core.defences.monitor.rules import FILTER_HITS, HOT, PATTERN
from mia_core.report.common import style
from mia_core.report.common.blocks import Statement, TextTable


def headline(review: LogReview) -> Statement:
    counts = {"clients": review.clients, "requests": review.requests}
    if review.flagged:
        text = _(
            "Clients flagged: {flagged} of {clients}, over {requests} requests.",
            flagged=len(review.flagged),
            **counts,
        )
        return Statement(
            "warning", text, _("A flag calls for a look. It does not prove an attack.")
        )
    text = _("No client was flagged, among {clients} and {requests} requests.", **counts)
    return Statement("good", text, _("A slow or well-aimed attack would not be seen."))


def flagged_table(review: LogReview) -> TextTable:
    reasons = {
        "volume": _("over {limit} requests a minute", limit=review.rate_limit),
        "temperature": _(
            "{count} requests in an hour at a temperature of {hot} or more",
            count=PATTERN,
            hot=number(HOT, 1),
        ),
        "repetition": _("the same prompt {count} times in an hour", count=PATTERN),
        "template": _("{count} unfinished prompts in an hour that open alike", count=PATTERN),
        "completion": _("{count} unfinished prompts in an hour at temperature 0", count=PATTERN),
        "filter": _(
            "{count} hits of the output filter in an hour, or one on a completion",
            count=FILTER_HITS,
        ),
    }
    return TextTable(
        (_("Client"), _("Requests"), _("First flagged (UTC)"), _("Why")),
        tuple(
            (
                c.client,
                number(c.requests),
                c.first_flagged,
                " · ".join(map(reasons.__getitem__, c.reasons)),
            )
            for c in review.flagged
        ),
    )


def timeline_chart(timeline: Timeline) -> go.Figure:
    figure = style.new_figure(x_title=_("Time (UTC)"), y_title=_("Requests"), height=300)
    figure.add_bar(
        name=_("Other clients"), x=timeline.starts, y=timeline.others, marker_color="#AEB7C7"
    )
    figure.add_bar(
        name=_("Flagged clients"),
        x=timeline.starts,
        y=timeline.flagged,
        marker={"color": "#D55E00", "pattern_shape": "/"},
    )
    return figure.update_layout(barmode="stack", xaxis_tickformat="%Y-%m-%d<br>%H:%M")
