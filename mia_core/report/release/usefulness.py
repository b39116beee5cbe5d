"""How useful a release is, aspect by aspect, and its columns beside the members'."""

from collections.abc import Iterator
from html import escape

import numpy as np
import plotly.graph_objects as go

from mia_core.base.arrays import Array
from mia_core.base.i18n import _, number, percent
from mia_core.report.common import style
from mia_core.report.common.blocks import Block, Bullets, Text, TextTable
from mia_core.synthetic.metrics.fidelity import BrokenRule, Fidelity
from mia_core.synthetic.metrics.usefulness import Usefulness
from mia_core.tables.table import Study

_MOST_LEVELS, _BINS = 15, 24


def aspect_names() -> dict[str, str]:
    return {
        "columns": _("Each column's distribution"),
        "pairs": _("Links between columns"),
        "realism": _("Rows that look real"),
        "rules": _("Rules of the data"),
        "prediction": _("Prediction"),
        "regression": _("Regression coefficients"),
    }


def usefulness_sentence(usefulness: Usefulness) -> str:
    if not (fidelity := usefulness.fidelity):
        return _(
            "{score} out of 100: how like the members' own the distribution of each column is.",
            score=number(usefulness.score, 1),
        )
    return _(
        "{score} out of 100, set by its weakest aspect: {aspect}.",
        score=number(fidelity.overall, 1),
        aspect=[aspect_names().get(fidelity.weakest, fidelity.weakest)],
    )


def usefulness_note() -> str:
    return _(
        "Usefulness is the weakest of several aspects, each 100 when the release gives what the "
        "members give. In a report without them, it covers only each column's distribution."
    )


def usefulness_section(usefulness: Usefulness | None) -> Iterator[Block]:
    if usefulness:
        yield Text("paragraph", f"{usefulness_sentence(usefulness)} {usefulness_note()}")
    if usefulness and usefulness.fidelity:
        yield aspects_table(usefulness, usefulness.fidelity)
        if rules := tuple(map(rule_sentence, usefulness.fidelity.broken_rules)):
            yield Bullets(rules)


def aspects_table(usefulness: Usefulness, fidelity: Fidelity) -> TextTable:
    worst, model = usefulness.columns[0], usefulness.prediction
    details = {
        "columns": _(
            "The most altered is {column}, at a Hellinger distance of {distance} (1 if it is "
            "lost).",
            column=[worst.column],
            distance=number(worst.hellinger, 2),
        ),
        "pairs": _("How much of the members' correlations is kept."),
        "realism": _(
            "A model tells released rows from real ones with an AUC of {auc} (0.5 is best).",
            auc=number(fidelity.told_apart or 0.5, 2),
        ),
        "rules": _(
            "{share} of the released rows break a rule that all the members obey.",
            share=percent(fidelity.broken_share, 1),
        ),
    }
    if model:
        details["prediction"] = _(
            "A model of {target} scores {release} from the release, and {members} from the "
            "members.",
            target=[model.target],
            release="–" if model.from_release is None else number(model.from_release, 3),
            members=number(model.from_members, 3),
        )
        details["regression"] = _(
            "Their 95% intervals overlap by {share} (about 80% is best).",
            share=percent(model.overlap or 0),
        )
    return TextTable(
        (_("Aspect"), _("Out of 100"), _("What was measured")),
        tuple(
            (aspect_names().get(name, name), number(score), details.get(name, ""))
            for name, score in fidelity.aspects.items()
        ),
    )


def rule_sentence(rule: BrokenRule) -> str:
    values = {
        "share": percent(rule.share, 1),
        "first": rule.columns[:1],
        "second": rule.columns[1:],
    }
    if rule.kind == "order":
        return _(
            "In {share} of the rows, {first} exceeds {second}, which it does for no member.",
            **values,
        )
    if rule.kind == "sign":
        return _(
            "In {share} of the rows, {first} is negative, which it is for no member.", **values
        )
    return _(
        "In {share} of the rows, {first} and {second} combine as they do for no member.", **values
    )


def distributions(study: Study, name: str, real: Array, released: Array) -> go.Figure:
    """For the screen only: it shows the data's own levels and range, which no report holds."""
    figure, sides = (
        style.new_figure(y_title=_("Share of the rows (%)"), height=300),
        (real, released),
    )
    x: Array
    if real.dtype.kind == "i":
        labels = study.levels[name].fill_null(_("No value")).to_pylist()
        counts = [np.bincount(cells, minlength=len(labels)) for cells in sides]
        shown = np.argsort(-(counts[0] + counts[1]), kind="stable")[
            : min(_MOST_LEVELS, np.count_nonzero(counts[0] + counts[1]))
        ]
        x, heights = (
            np.array([escape(labels[code], False) for code in shown]),
            [c[shown] for c in counts],
        )
        figure.update_layout(xaxis_type="category")
    else:
        known = [cells[~np.isnan(cells)] for cells in sides]
        low, high = np.quantile(np.concatenate([*known, [0] * (not len(known[0]))]), [0.01, 0.99])
        edges = np.histogram_bin_edges([low, high], _BINS)
        x, heights = (
            (edges[1:] + edges[:-1]) / 2,
            [np.histogram(c.clip(low, high), edges)[0] for c in known],
        )
        if any(column.name == name and column.role == "date" for column in study.columns):
            x = x.astype("datetime64[s]")
    for label, colour, cells, height in zip(
        (_("Members"), _("Synthetic release")),
        (style.MEMBERS, style.AVATARS),
        sides,
        heights,
        strict=True,
    ):
        figure.add_bar(name=label, x=x, y=100 * height / len(cells), marker_color=colour)
    return figure.update_layout(yaxis_hoverformat=".1f", xaxis_showgrid=False)
