"""Every frame of the slider, sent to the browser at once.

Streamlit hears of a slider only when it is let go, and is slow to answer while attacks run. So a
style sheet shows the frame that the slider is on, as it moves and with no call to the server.
"""

from base64 import b64encode
from collections.abc import Mapping
from html import escape

import plotly.graph_objects as go
import streamlit as st

from mia_core.base.i18n import _, current_language, number
from mia_core.report.common import charts
from mia_core.report.common.blocks import Statement
from mia_core.report.render import markup
from mia_core.report.render.svg import to_svg
from mia_core.report.sweep.board import Board, Gauge
from mia_core.synthetic.sweep_result import SweepPoint
from mia_core.ui.session import state

# The key of the container that holds both the slider and the frames.
CONTAINER = "live"
# A picture cannot use the page's fonts.
_FONT = "Arial, Helvetica, Liberation Sans, sans-serif"


def show_verdicts(statements: Mapping[int, Statement], subjects: Mapping[int, str]) -> None:
    _show({k: markup.callout(said, subject=subjects[k]) for k, said in statements.items()})
    for_k = '.st-key-{0}:has(.st-key-k input[aria-valuetext="{1}"]) .frame-{1}'
    shown = [for_k.format(CONTAINER, k) for k in statements]
    st.html(f"<style>{', '.join(shown)}, .frame:only-child {{ visibility: visible; }}</style>")


def show_figures(board: Board) -> None:
    # Drawing them takes longer than the rest of the page.
    form, key = state.workspace().form, (board, current_language())
    if (kept := form.get("frames")) is None or kept[0] != key:
        kept = form["frames"] = key, {point.k: _figures(board, point) for point in board.points}
    _show(kept[1])


def _show(frames: Mapping[int, str]) -> None:
    each = (f'<div class="frame frame-{k}">{frame}</div>' for k, frame in frames.items())
    st.html(f'<div class="frames">{"".join(each)}</div>')


def _figures(board: Board, point: SweepPoint) -> str:
    gauges = "".join(map(_gauge, board.gauges(point)))
    first, *others = (
        _figure(chart.title, _picture(chart.figure, f"{chart.title}, k = {point.k}"))
        for chart in board.charts(point)
    )
    return f'<div class="charts">{first}<div class="gauges">{gauges}</div>{"".join(others)}</div>'


def _gauge(gauge: Gauge) -> str:
    if gauge.band is None:
        return _figure(gauge.title, f'<p class="pending">{escape(_("Not measured yet"))}</p>')
    dial = charts.gauge(gauge.band.mean, limit=gauge.limit, interval=gauge.band.interval)
    return _figure(gauge.title, _picture(dial, f"{gauge.title} {number(gauge.band.mean, 1)}"))


def _figure(title: str, content: str) -> str:
    return f"<figure><figcaption>{escape(title)}</figcaption>{content}</figure>"


def _picture(figure: go.Figure, description: str) -> str:
    source = b64encode(to_svg(figure, _FONT).encode()).decode()
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{source}">'
