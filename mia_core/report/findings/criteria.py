"""The criteria's names and figures, and the findings about them."""

from mia_core.base.i18n import _, later, number, short_number
from mia_core.evidence.excess import Excess
from mia_core.report.common.blocks import Statement, Values
from mia_core.report.common.terms import figure_text
from mia_core.report.common.words import Words


def criterion_name(name: str) -> str:
    names = {
        "singling_out": _("Singling out"),
        "linkability": _("Linkability"),
        "inference": _("Inference"),
    }
    return names.get(name, name)


def excess_text(found: Excess) -> str:
    low, high = found.excess_interval
    return figure_text(100 * found.excess, (100 * low, 100 * high), 1)


def success_sentence(name: str, values: Values) -> str:
    rates = {group: number(100 * values[group], 1) for group in ("members", "holdout")}
    if name == "singling_out":
        return _(
            "Conditions written from the release single out {members}% of the members, against "
            "{holdout}% of the outsiders.",
            **rates,
        )
    if name == "linkability":
        return _(
            "The release joins the two halves of {members}% of the members, against {holdout}% of "
            "the outsiders.",
            **rates,
        )
    if values["rare"]:
        return _(
            "Among people with a rare value of {column}, it is guessed for {members}% of the "
            "members, against {holdout}% of the outsiders.",
            column=values["columns"],
            **rates,
        )
    return _(
        "The column {column} is guessed for {members}% of the members, against {holdout}% of the "
        "outsiders.",
        column=values["columns"],
        **rates,
    )


def criterion_failed(values: Values) -> Statement:
    over = _("The gap is over your limit of {limit}.", limit=short_number(values["limit"]))
    return Statement("bad", f"{success_sentence(values['criterion'], values)} {over}")


criteria_sampled = Words(
    "info",
    later(
        "The three criteria were tested on a random sample of {members} members and {holdout} "
        "outsiders."
    ),
)
aims_not_compared = Words(
    "warning",
    later(
        "The criteria could not use {columns}: the release lacks them, or they are not compared."
    ),
    later("No figure here is about them."),
)
