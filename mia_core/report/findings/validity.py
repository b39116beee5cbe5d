"""Findings about whether the test is valid."""

from mia_core.base.i18n import _, later, number
from mia_core.report.common.attacks import attack_name
from mia_core.report.common.blocks import Statement, Values
from mia_core.report.common.margins import way_out
from mia_core.report.common.terms import part_name
from mia_core.report.common.words import Words


def sensitivity(detectable_protection: float) -> str:
    if detectable_protection == 0:
        return _("At this size, even a large leak could go unseen.")
    return _(
        "The smallest leak that this test would usually detect is a protection rate of {rate}.",
        rate=number(detectable_protection),
    )


def holdout_seen(values: Values) -> Statement:
    if values["through"] == "values":
        sign = _(
            "The release holds values of {columns} that only holdout rows have, far more often "
            "than chance explains.",
            **values,
        )
    elif values["through"] == "intervals":
        sign = _("The release holds intervals between events that only people of the holdout have.")
    else:
        sign = _("Released rows are twins of holdout rows far more often than chance explains.")
    return Statement(
        "bad",
        sign + " " + _("A generator that saw the holdout would do that, and would hide any leak."),
        _(
            "Have the release made again from the members alone. Until then, treat it as personal "
            "data."
        ),
    )


def holdout_unconfirmed(values: Values) -> Statement:
    if values["reason"] == "size":
        text = _(
            "The release has exactly as many rows as members and holdout together, so it may have "
            "been made from both."
        )
    elif values["reason"] == "copies":
        text = _(
            "The release holds rows of outsiders about as often as rows of members. Duplicates in "
            "the population would explain that, and so would a generator that saw the holdout."
        )
    elif values["reason"] == "twins":
        text = _(
            "The release is unusually close to holdout rows, so it may have been made from them."
        )
    else:
        text = _(
            "The release was loaded before the holdout was cut, so it may have been made from it."
        )
    return Statement(
        "warning",
        text,
        _(
            "If so, have it made again from the members alone. Only if the holdout was set "
            "aside first, declare that (on the Attacks page[[, or with --holdout-unseen|]])."
        ),
    )


def same_table(values: Values) -> Statement:
    first, second = map(part_name, values["tables"])
    return Statement(
        "bad",
        _("Two tables hold exactly the same rows: {names}.", names=[first, second]),
        _("Check that the same file was not given twice."),
    )


def repeated_people(values: Values) -> Statement:
    if values.get("is_counted"):
        text = _(
            "{table}: {people} people, on {rows} rows.",
            table=part_name(values["table"]),
            people=values["people"],
            rows=values["rows"],
        )
        return Statement("info", text)
    return Statement(
        "warning",
        _(
            "{table}: according to column {column}, {rows} rows describe only {people} people.",
            table=part_name(values["table"]),
            column=[values["column"]],
            rows=values["rows"],
            people=values["people"],
        ),
        _(
            "The audit counts rows, so its intervals are too narrow, and a person with several "
            "rows is more exposed than it shows. Choose that column as the person."
        ),
    )


def holdout_differs(values: Values) -> Statement:
    if "attack" in values:
        cause = _(
            "Against a release that cannot leak, one attack ({attack}) still brings protection "
            "down to {rate}.",
            attack=attack_name(values["attack"]),
            rate=number(values["protection"]),
        )
    elif "within" in values:
        cause = _(
            "Of the pairs of real people who are almost identical, {within} are within one table, "
            "and only {across} across the two.",
            **values,
        )
    elif values["jointly"]:
        cause = _(
            "They differ in how columns combine, mainly {columns}.", columns=values["columns"]
        )
    else:
        cause = _("They differ in {columns}.", columns=values["columns"])
    remedy = _(
        "That can pass for a leak, or hide one. Draw the holdout at random from the same table "
        "as the members, before anything is made from them."
    )
    if not values["columns"]:
        remedy += " " + _("If you did, and kept relatives together, name their household column.")
    text = _("The holdout can be told from the members by its values alone.")
    return Statement("bad", f"{text} {cause}", remedy)


def relatives_shared(values: Values) -> Statement:
    if "column" in values:
        text = _(
            "According to column {column}, some people of the holdout have a relative among the "
            "members ({people}).",
            column=[values["column"]],
            people=values["people"],
        )
    else:
        text = _(
            "Members and holdout seem to share households: the holdout is closer to members than "
            "other members are, relatives apart."
        )
    return Statement(
        "warning",
        text + " " + _("That hides leaks."),
        _(
            "Cut the original table again, in its own order and with its household column if "
            "it has one (the Data page[[, or mia split|]]), and have the release made again."
        ),
    )


def holdout_small(values: Values) -> Statement:
    text = _("With a holdout of {rows} people, the test cannot rule out a leak.", **values)
    if 0 < (members := values.get("people", 0) - values["rows"]) < values["rows"]:
        text = _("With {members} members, the test cannot rule out a leak.", members=members)
    return Statement(
        "warning", f"{text} {sensitivity(values['detectable_protection'])}", way_out(values)
    )


no_holdout = Words(
    "warning",
    later("The protection rate needs a holdout, and none was given."),
    later(
        "If the generator saw everyone, audit the generator itself by rounds (the Rounds "
        "page[[, or mia rounds|]]). Otherwise add a holdout: rows from the same "
        "population that it never saw."
    ),
)
holdout_declared = Words(
    "info", later("Declared by the user: the holdout was set aside before the release was made.")
)
rows_shared = Words(
    "bad",
    later("{rows} people of the holdout are also members, more than chance explains."),
    later("That hides leaks. Use a holdout of people whom the generator never saw."),
)
repeats_counted_once = Words(
    "info",
    later(
        "Some real rows repeat another one, more than chance explains ({rows}). The attacks "
        "count each such person once."
    ),
)
people_shared = Words(
    "bad",
    later(
        "According to column {column}, some people are in both the members and the holdout "
        "({people})."
    ),
    later(
        "That hides leaks. Split the original table again, keeping each person's rows "
        "together, and start again from the new members."
    ),
)
identifiers_released = Words(
    "bad",
    later("Column {column} of the release holds values that identify members ({members})."),
    later(
        "Anyone who knows such a value knows that its owner was in the data. Remove the column "
        "from the release."
    ),
)
identifiers_coincide = Words(
    "warning",
    later(
        "Column {column} of the release has values in common with the members ({members}), "
        "as made-up or renumbered identifiers could."
    ),
    later(
        "If they are the real identifiers, they give the members away. Remove the column "
        "from the release."
    ),
)
tables_swapped = Words(
    "bad",
    later("Two tables look swapped: {names}."),
    later("The members are the rows that the generator saw. Check which file is which."),
    names=lambda values: list(map(part_name, values["tables"])),
)
identifiers_renumbered = identifiers_coincide
