"""What the slider of k shows: one frame of figures for each k, and its verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import plotly.graph_objects as go

from mia_core.base.i18n import _, short_number
from mia_core.base.options import COMFORTABLE_HOLDOUT
from mia_core.report.common import charts, style
from mia_core.report.common.blocks import Chart, Statement
from mia_core.report.common.terms import k_name, variant_name
from mia_core.report.common.verdict import TONES, outcome_name
from mia_core.report.findings.wording import word_finding
from mia_core.report.release.charts import distance_histograms
from mia_core.report.release.usefulness import with_usefulness
from mia_core.report.sweep.charts import Series, curves_by_k
from mia_core.report.sweep.text import passed_by_rounds
from mia_core.synthetic.metrics.hidden_rate import ADVISED_HIDDEN_RATE
from mia_core.synthetic.metrics.usefulness import LEAST_USEFUL
from mia_core.synthetic.metrics.view import Variant
from mia_core.synthetic.sweep_result import Band, SweepPoint


@dataclass(frozen=True)
class Gauge:
    """``band`` is None until it has been measured."""

    title: str
    band: Band | None
    limit: float


@dataclass(frozen=True)
class Board:
    """``points`` give the figures. Those of ``judged``, by k, add what the attacks achieved."""

    points: Sequence[SweepPoint]
    judged: Mapping[int, SweepPoint]
    generator: str
    variant: Variant
    limit: float
    holdout_rows: int

    def statement(self, point: SweepPoint, doubt: str = "") -> Statement:
        """Return the verdict of one k. ``doubt`` says why a sweep did not advise it."""
        judged = self.judged.get(point.k)
        if not (judged and judged.verdict):
            return Statement(
                "info",
                _("k = {k} has no verdict yet.", k=point.k),
                _("These figures alone never show that a k is safe: only the attacks can."),
            )
        worst = next(run for run in judged.repeats if run.verdict == judged.verdict)
        text = _("Verdict with k = {k}: {verdict}", k=point.k, verdict=outcome_name(judged.verdict))
        if judged.verdict != "pass":
            reasons = (word_finding(reason).text for reason in worst.verdict_reasons[:1])
            return Statement(TONES[judged.verdict], text, " ".join(reasons))
        scope = _("That is for trial releases. A file to share gets a verdict of its own.")
        if self.holdout_rows < COMFORTABLE_HOLDOUT:
            doubt = f"{doubt} {passed_by_rounds()}".strip()
        statement = Statement("warning" if doubt else "good", text, f"{doubt} {scope}".strip())
        return with_usefulness(statement, worst.usefulness)

    def gauges(self, point: SweepPoint) -> list[Gauge]:
        gauges = [
            Gauge(_("Strongest attack"), self._strongest(point), self.limit),
            Gauge(variant_name(self.variant), self._rate(point), self.limit),
            Gauge("Hidden Rate", point.hidden_rate, ADVISED_HIDDEN_RATE),
            Gauge(_("Usefulness"), point.overall_usefulness, LEAST_USEFUL),
        ]
        return gauges if point.hidden_rate else [*gauges[:2], gauges[3]]

    def charts(self, point: SweepPoint) -> list[Chart]:
        curves = point.curves[self.variant]
        bars = distance_histograms(curves.histograms, self.variant)
        # One axis for every k, so that the bars are seen to move.
        widest = max(p.curves[self.variant].histograms.members.edges[-1] for p in self.points)
        bars.update_layout(xaxis={"range": [0, widest], "title": _("Distance to the release")})
        rocs = {variant_name(self.variant): curves.roc}
        if (judged := self.judged.get(point.k)) and (attack := judged.repeats[0].strongest):
            rocs[_("Strongest attack")] = attack.roc
        roc = charts.roc_curves(rocs, logarithmic=False, holdout_rows=self.holdout_rows)
        return [
            Chart(_("Is the release closer to its members?"), bars),
            Chart(_("ROC curve"), roc),
            Chart(_("Protection as k grows"), self._curve(point)),
        ]

    def _curve(self, point: SweepPoint) -> go.Figure:
        series: Series = {
            variant_name(self.variant): {p.k: self._rate(p) for p in self.points},
            _("Strongest attack"): {p.k: self._strongest(p) for p in self.points},
            _("Usefulness"): {p.k: p.overall_usefulness for p in self.points},
        }
        figure = curves_by_k(series, k_name(self.generator), _("Score out of 100"))
        marker = {"size": 24, "symbol": "circle-open", "color": style.INK}
        figure.add_scatter(x=[point.k], y=[self._rate(point).mean], mode="markers", marker=marker)
        ends, name = (
            [self.points[0].k, self.points[-1].k],
            _("Limit: {limit}", limit=short_number(self.limit)),
        )
        figure.add_scatter(name=name, x=ends, y=[self.limit] * 2, mode="lines", line=charts.GUIDE)
        return figure.update_layout(yaxis_range=[-4, 104])

    def _rate(self, point: SweepPoint) -> Band:
        return point.raw if self.variant == "raw" else point.normalised

    def _strongest(self, point: SweepPoint) -> Band | None:
        """Return that of the worst trial, as the verdict is."""
        runs = self.judged[point.k].repeats if point.k in self.judged else ()
        rates = [run.strongest.rate for run in runs if run.strongest]
        worst = min(rates, key=lambda rate: rate.protection, default=None)
        return Band(worst.protection, worst.interval) if worst else None
