"""In words: what the rounds, and the twin test, can find."""

from mia_core.base.i18n import _, later, percent
from mia_core.evidence.power import FEWEST_HOLDOUT_ROWS
from mia_core.report.common.blocks import Statement, Values
from mia_core.report.common.margins import margin_sentence, way_out
from mia_core.report.common.terms import p_value_text
from mia_core.report.common.words import Words


def twins_sentence(values: Values) -> str:
    figures = {key: percent(values[key], 1) for key in ("share", "expected")}
    if values["through"] == "values":
        return _(
            "The release reuses a value of {column} that is theirs alone for {share} of the "
            "members, where chance explains {expected} at most ({p}).",
            column=[values["column"]],
            p=p_value_text(values["p_value"]),
            **figures,
        )
    return _(
        "Of the released rows, {share} are twins of one member: far nearer to that person than to "
        "anyone else. Among real people, {expected} would be ({p}).",
        p=p_value_text(values["p_value"]),
        **figures,
    )


def too_many_twins(values: Values) -> Statement:
    return Statement("bad", twins_sentence(values))


def twins_found(values: Values) -> Statement:
    detail = _("That needs no holdout: audited without this one, the release fails.")
    return Statement("bad", twins_sentence(values), detail)


def _numbers(values: Values) -> str:
    return ", ".join(map(str, values["rounds"]))


def _again() -> str:
    return _("That can hide a leak. Have each release made from its own members' file alone.")


def rounds_swapped(values: Values) -> Statement:
    if values["rounds"]:
        text = _(
            "These releases were made from the members of another round: {rounds}.",
            rounds=_numbers(values),
        )
    else:
        text = _("Taken together, the releases fit other rounds better than their own.")
    return Statement("warning", text, _("That can hide a leak. Check which file is which."))


def rounds_saw_outsiders(values: Values) -> Statement:
    if values["rounds"]:
        text = _(
            "These releases bear signs of people who were left out of their round: {rounds}.",
            rounds=_numbers(values),
        )
    else:
        text = _(
            "Taken together, the releases bear signs of people who were left out of their round, "
            "as when one trained model serves every round."
        )
    return Statement("warning", text, _again())


def rounds_from_other_rows(values: Values) -> Statement:
    text = _(
        "Unlike the others, these releases bear no trace of their own members: {rounds}.",
        rounds=_numbers(values),
    )
    return Statement("warning", text, _again())


def rounds_undecided(values: Values) -> Statement:
    text = _("After {rounds} rounds, the margins of error still reach past your limits.", **values)
    if values["people"] < FEWEST_HOLDOUT_ROWS:
        text = _("With {people} people, the rounds cannot rule out a leak.", **values)
    return Statement("warning", f"{text} {margin_sentence(values)}".strip(), way_out(values))


def release_unlike_rounds(values: Values) -> Statement:
    names = {
        "distributions": _("the columns' distributions"),
        "correlations": _("their correlations"),
        "spread": _("their spread"),
        "closeness": _("its closeness to the members"),
    }
    return Statement(
        "warning",
        _(
            "The delivered release is unlike those of the rounds, in {aspects}.",
            aspects=", ".join(names.get(name, name) for name in values["aspects"]),
        ),
        _("The rounds may not speak for it. Have it made with the same generator and settings."),
    )


rounds_sampled = Words(
    "info",
    later(
        "The attacks followed a random sample of {people} people. Copies were sought for everyone."
    ),
)
duplicates_dealt_together = Words(
    "info", later("{rows} rows repeat an unusual row, and were always dealt with it.")
)
swept_by_rounds = Words(
    "info",
    later(
        "The holdout is too small for a pass, so each verdict comes from {rounds} rounds on "
        "all {people} people, who take turns as outsiders."
    ),
    later("The protection rates, Hidden Rate and usefulness are those of one split."),
)
