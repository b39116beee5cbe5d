"""How much the attacker must know, in words, a chart and a table."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape

import plotly.graph_objects as go

from mia_core.base.i18n import _, number, percent, short_number
from mia_core.report.common import charts, style
from mia_core.report.common.blocks import Block, Chart, Charts, Statement, Text, TextTable
from mia_core.report.common.terms import all_quoted, figure_text, share_text
from mia_core.report.release.coverage import partial_rate
from mia_core.synthetic.explanations.by_knowledge import FEWEST_OUTSIDERS, KnowledgePoint
from mia_core.synthetic.result import ReleaseAudit

# Chance recognises 1%. As several points are tried, one's whole interval must clear twice that.
_BEYOND_CHANCE = 0.02
_SYMBOLS = ("diamond", "square", "triangle-up")


def is_beyond_chance(point: KnowledgePoint) -> bool:
    return point.tpr_at_1pct_fpr_interval[0] > _BEYOND_CHANCE


def _may_exceed(point: KnowledgePoint, limit: float) -> bool:
    return 100 * point.tpr_at_1pct_fpr_interval[1] > limit


def knowledge_statement(result: ReleaseAudit) -> Statement:
    """Return the fewest facts that recognise members. It is never green: it earns no pass."""
    points = result.by_knowledge
    if not points:
        return Statement(
            "info",
            _("What the attacker must know could not be measured."),
            _(
                "It needs a valid test, with a holdout of at least {people} people.",
                people=FEWEST_OUTSIDERS,
            ),
        )
    limit = result.parameters.policy.max_exposed
    enough = next(filter(is_beyond_chance, points), None)
    caveats = [partial_rate(result.coverage or ())] if result.untested else []
    if result.parameters.known:
        caveats.append(
            _("This curve tries every column, where the verdict keeps to your attacker's.")
        )
    caveats.append(_("The verdict does not depend on this."))
    if enough is None and (result.is_leak_detected or _may_exceed(points[-1], limit)):
        text = _("The margins of error are too wide to say how many facts are enough.")
        return Statement(
            "warning", text, " ".join([_("More outsiders would narrow them."), *caveats])
        )
    if enough is None:
        text = _("No set of facts that was tried recognises members clearly more than chance does.")
        caveats.insert(0, _("That is an average, which can miss a few exposed people."))
        return Statement("info", text, " ".join(caveats))
    share, everything = percent(enough.tpr_at_1pct_fpr), points[-1]
    if enough is everything:
        text = _("Knowing every column is enough to recognise {share} of the members.", share=share)
        said = [_("With fewer, no attack clearly did better than chance.")] * (len(points) > 1)
    else:
        values = {"count": len(enough.columns), "share": share}
        text = (
            _(
                "Knowing these {count} facts is enough to recognise {share} of the members.",
                **values,
            )
            if len(enough.columns) > 1
            else _("Knowing this one fact is enough to recognise {share} of the members.", **values)
        )
        whole = percent(everything.tpr_at_1pct_fpr)
        said = [
            f"{all_quoted(enough.columns)}.",
            _("With every column, it is {share}.", share=whole),
        ]
    said.append(_("The attacker wrongly accuses 1 in 100 outsiders."))
    return Statement("warning", text, " ".join([*said, *caveats]))


def attacker_statement(point: KnowledgePoint, limit: float) -> Statement:
    """Return what someone achieves with the columns that the user ticked."""
    share = share_text(point.tpr_at_1pct_fpr, point.tpr_at_1pct_fpr_interval)
    text = _("Members recognised: {share}.", share=share)
    if is_beyond_chance(point):
        return Statement("warning", text)
    if _may_exceed(point, limit):
        return Statement("warning", text, _("The margin of error is too wide to be sure."))
    return Statement("info", text, _("That is not clearly more than chance."))


def knowledge_curve(
    points: Sequence[KnowledgePoint], limit: float, ticked: Mapping[str, KnowledgePoint]
) -> go.Figure:
    figure = style.new_figure(
        x_title=_("Facts that the attacker knows"), y_title=_("Members recognised (%)"), height=380
    )
    counts = [len(point.columns) for point in points]
    intervals = [point.tpr_at_1pct_fpr_interval for point in points]
    bands = [(100 * low, 100 * high) for low, high in intervals]
    charts.add_band(figure, counts, bands, style.ACCENT)
    figure.add_scatter(
        name=_("The most revealing facts"),
        x=counts,
        y=[100 * point.tpr_at_1pct_fpr for point in points],
        mode="lines+markers",
        line=style.LINES[0],
    )
    ends = [counts[0], counts[-1]]
    figure.add_scatter(name=_("Chance"), x=ends, y=[1, 1], mode="lines", line=style.LINES[-1])
    for (name, point), symbol, line in zip(ticked.items(), _SYMBOLS, style.LINES[1:], strict=False):
        figure.add_scatter(
            name=escape(name, False),
            x=[len(point.columns)],
            y=[100 * point.tpr_at_1pct_fpr],
            mode="markers",
            marker={"size": 16, "symbol": symbol, "color": line["color"]},
        )
    charts.add_limit(figure, limit)
    shares = (100 * point.tpr_at_1pct_fpr for point in ticked.values())
    top = max(2 * limit, *(high for _low, high in bands), *shares)
    return figure.update_layout(
        xaxis={"type": "log", "tickvals": counts, "ticktext": [*map(short_number, counts)]},
        yaxis={"range": [0, 1.08 * min(top, 100)], "hoverformat": ".1f"},
    )


def knowledge_table(points: Sequence[KnowledgePoint]) -> TextTable:
    rows: list[tuple[str, ...]] = []
    before = 0
    for point in points:
        added = point.columns[before:]
        before = len(point.columns)
        rows.append(
            (
                number(before),
                _("All the others") if point is points[-1] and rows else all_quoted(added),
                share_text(point.tpr_at_1pct_fpr, point.tpr_at_1pct_fpr_interval),
                figure_text(point.auc, point.auc_interval, 2),
            )
        )
    header = _("Facts"), _("Columns added"), _("Recognised at 1% false alarms"), "AUC"
    return TextTable(header, tuple(rows))


def knowledge_method() -> str:
    return _(
        "The columns and the attack are chosen on some people and measured on the others,"
        " so that the choice flatters nothing. The verdict takes the best attack on "
        "everyone, and so can be a little higher. Other columns could reveal more."
    )


def knowledge_section(result: ReleaseAudit) -> Iterator[Block]:
    if result.by_knowledge is not None:
        yield knowledge_statement(result)
    if points := result.by_knowledge:
        curve = knowledge_curve(points, result.parameters.policy.max_exposed, {})
        yield Charts((Chart(_("Members recognised, by facts known"), curve),))
        yield knowledge_table(points)
        yield Text("note", knowledge_method())
