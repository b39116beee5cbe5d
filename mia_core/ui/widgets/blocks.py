"""Things to show. Their text is escaped, because Streamlit's own would render it as Markdown."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path

import plotly.graph_objects as go
import streamlit as st

from mia_core.base.errors import ChoiceNeeded, InputError
from mia_core.base.findings import Finding
from mia_core.evidence.auc import Rate
from mia_core.evidence.verdict import Outcome
from mia_core.report.common import charts
from mia_core.report.common.blocks import Statement, TextTable, Tone
from mia_core.report.common.style import PLOTLY_CONFIG
from mia_core.report.common.terms import interval_text, variant_name
from mia_core.report.common.verdict import TONES, outcome_name
from mia_core.report.findings.wording import word_finding
from mia_core.report.render import markup
from mia_core.synthetic.metrics.view import Variant

_LARGE_FONT = 17


def styles() -> None:
    ui = Path(__file__).parents[1]
    st.html(ui.parent / "report" / "render" / "blocks.css")
    st.html(ui / "style.css")


def callout(
    statement: Statement, *, lead: bool = False, subject: str = "", is_error: bool = False
) -> None:
    """``lead`` marks the sentence that answers the page's question. An error is scrolled to."""
    drawn = markup.callout(statement, lead=lead, subject=subject)
    st.html(f'{drawn}<span class="error"></span>' if is_error else drawn)


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Bad input stops this part of the page only."""
    try:
        yield
    except InputError as error:
        refusal(error)


def refusal(error: InputError, *, lead: bool = False) -> None:
    tone: Tone = "warning" if isinstance(error, ChoiceNeeded) else "bad"
    callout(Statement(tone, str(error)), lead=lead, is_error=True)


def job_title(title: str, done: str) -> None:
    st.html(f'<p class="job"><strong>{escape(title)}</strong><span>{escape(done)}</span></p>')


def verdict_line(outcome: Outcome, subject: str = "") -> None:
    callout(Statement(TONES[outcome], outcome_name(outcome), subject))


def bullets(items: Iterable[str]) -> None:
    st.html(markup.bullets(items))


def table(content: TextTable, *, whole: bool = False) -> None:
    st.html(markup.table(content, whole=whole))


def findings(found: Iterable[Finding]) -> None:
    for finding in found:
        callout(word_finding(finding))


def note(text: str, *, centred: bool = False) -> None:
    st.html(markup.note(text, centred=centred))


def heading(title: str, explanation: str) -> None:
    st.html(f'<h3 class="card-title">{escape(title)}</h3><p class="note">{escape(explanation)}</p>')


def figure(value: str, beside: str = "") -> None:
    st.html(f'<p class="figure">{escape(value)}</p><p class="note">{escape(beside)}</p>')


def chart(drawing: go.Figure, key: str, description: str) -> None:
    st.plotly_chart(drawing, key=key, theme=None, config=PLOTLY_CONFIG, alt=description)


def load_charts() -> None:
    """Have the browser load Plotly now. It takes seconds, which would later delay the verdict."""
    with st.container(key="unseen"):
        chart(go.Figure(go.Indicator(), {"template": "none"}), "unseen-chart", "Plotly")


def large_chart(drawing: go.Figure, key: str, description: str) -> None:
    """Draw a chart whose words can be read from the back of a room."""
    axis = {"title_font_size": _LARGE_FONT}
    chart(drawing.update_layout(font_size=_LARGE_FONT, xaxis=axis, yaxis=axis), key, description)


def chart_card(title: str, explanation: str, drawing: go.Figure, key: str) -> None:
    with st.container(border=True, height="stretch"):
        heading(title, explanation)
        chart(drawing, key, title)


def rate_card(
    rate: Rate, variant: Variant, explanation: str, limit: float, *, faded: bool = False
) -> None:
    with st.container(border=True, height="stretch", key=f"card-{variant}"):
        heading(variant_name(variant), explanation)
        dial = charts.gauge(rate.protection, limit=limit, interval=rate.interval, faded=faded)
        chart(dial, f"gauge-{variant}", variant_name(variant))
        note(interval_text(rate), centred=True)
