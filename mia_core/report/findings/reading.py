"""Findings about how the files were read."""

import math

from mia_core.base.i18n import _, later, percent
from mia_core.base.options import COMFORTABLE_HOLDOUT
from mia_core.report.common.blocks import Statement, Values
from mia_core.report.common.margins import way_out
from mia_core.report.common.terms import part_name, reason_name
from mia_core.report.common.words import Words


def _in_table(values: Values, text: str) -> str:
    return _("{table}: {text}", table=part_name(values["table"]), text=text)


def not_data(values: Values) -> Statement:
    kinds = {
        "title_rows": _("title rows"),
        "empty_rows": _("empty rows"),
        "footer_rows": _("notes or totals under the table"),
        "repeated_headers": _("repeated headers"),
        "empty_columns": _("empty columns"),
        "row_counters": _("row counters"),
    }
    parts = ", ".join(f"{name} ({values[kind]})" for kind, name in kinds.items() if kind in values)
    return Statement("info", _in_table(values, _("skipped as not data: {parts}.", parts=parts)))


def encoding_assumed(values: Values) -> Statement:
    text = _("the text is not UTF-8, and was read as {encoding}.", encoding=values["encoding"])
    detail = _("If accents look wrong in the preview, export the file in UTF-8.")
    return Statement("info", _in_table(values, text), detail)


def sheet_read(values: Values) -> Statement:
    return Statement(
        "info", _in_table(values, _("sheet {sheet} was read.", sheet=[values["sheet"]]))
    )


def format_settled(values: Values) -> Statement:
    readings = {
        "point": _("numbers with a decimal point"),
        "comma": _("numbers with a decimal comma"),
        "fraction": _("fractions (12% is 0.12)"),
        "day-first": _("dates with the day first"),
        "month-first": _("dates with the month first"),
        "excel": _("Excel dates"),
        "utc": _("universal times"),
        "local_time": _("local times"),
    }
    text = _(
        "column {column} can be read in several ways, and was read as {reading}.",
        column=[values["column"]],
        reading=readings.get(values["reading"], _("dates written as numbers")),
    )
    return Statement("info", _in_table(values, text))


def century_assumed(values: Values) -> Statement:
    text = _("column {column} has two-digit years.", column=[values["column"]])
    if values["by_other_tables"]:
        detail = _("They were put in the century nearest to the other tables' dates.")
    else:
        detail = _("They were read as 1940 to 2039. Export four-digit years if that is wrong.")
    return Statement("info", _in_table(values, text), detail)


def spellings_merged(values: Values) -> Statement:
    text = _(
        "in column {column}, other spellings of the same level were merged ({count}).",
        column=[values["column"]],
        count=values["spellings"],
    )
    return Statement("info", _in_table(values, text))


def unreadable_cells(values: Values) -> Statement:
    text = _(
        "column {column} has cells that are infinite, or are not numbers or dates ({count}).",
        column=[values["column"]],
        count=values["cells"],
    )
    detail = _("They count as gaps, and their rows are kept. Correct them if they matter.")
    return Statement("warning", _in_table(values, text), detail)


def columns_missing(values: Values) -> Statement:
    text = _(
        "these columns are absent or blank, so they are left out of every table: {columns}.",
        columns=values["columns"],
    )
    detail = _("If a column was only renamed, give it the same name in every file.")
    return Statement("warning", _in_table(values, text), detail)


def bounds_read(values: Values) -> Statement:
    text = _(
        "in column {column}, bounds such as “<5” or “90+” were read as their number ({count}).",
        column=[values["column"]],
        count=values["cells"],
    )
    return Statement("info", _in_table(values, text))


def columns_ignored(values: Values) -> Statement:
    return Statement(
        "info",
        _("Left out of the distances: {columns}.", columns=values["columns"]),
        reason_name(values["reason"]) + ".",
    )


def cells_merged(values: Values) -> Statement:
    if values["are_filled"]:
        text = _("cells under a merged one were given its value ({cells}).", cells=values["cells"])
        return Statement("info", _in_table(values, text))
    text = _(
        "some cells are merged downwards ({cells}), and those under them count as gaps.",
        cells=values["cells"],
    )
    return Statement(
        "warning", _in_table(values, text), _("If they are in the table, save the file as .xlsx.")
    )


def unit_read(values: Values) -> Statement:
    text = _(
        "column {column} was read as numbers, all in {unit}.",
        column=[values["column"]],
        unit=[values["unit"]],
    )
    return Statement("info", _in_table(values, text))


def tiny_values(values: Values) -> Statement:
    text = _(
        "in column {column}, values under 1e-290 were read as 0 ({count}).",
        column=[values["column"]],
        count=values["cells"],
    )
    return Statement("info", _in_table(values, text))


def split_small(values: Values) -> Statement:
    text = _(
        "With a holdout of {rows} people, even a release that does not leak is often inconclusive: "
        "a pass usually takes about 500.",
        rows=values["rows"],
    )
    if (people := values["people"]) >= 2 * COMFORTABLE_HOLDOUT:
        share = percent(math.ceil(20 * COMFORTABLE_HOLDOUT / people) / 20)
        return Statement("warning", text, _("Put {share} of them in the holdout.", share=share))
    return Statement("warning", text, way_out({"people": people}))


gap_code_read = Words(
    "info", later("A code, such as one for “not applicable”, is read as a gap in {columns}.")
)
rows_linked = Words(
    "warning",
    later("Column {column} was used to pair avatars with members."),
    later("The audit assumes that you remove it, and shuffle the rows, before any release."),
)
split_for_sweep = Words(
    "info",
    later("The table was cut into {members} members and {holdout} holdout rows."),
    later("There was no holdout, so one was set aside to try each k."),
)
temperatures_unset = Words(
    "info", later("Requests without a temperature were taken to use 1 ({requests}).")
)
split_uneven = Words(
    "warning",
    later(
        "The holdout has {rows} of the rows, where {asked} was asked: a few people have very many."
    ),
    later("Check that the column which groups the rows is the person."),
    rows=lambda values: percent(values["share"]),
    asked=lambda values: percent(values["asked"]),
)


def split_previous(values: Values) -> Statement:
    named = {"file": [values["file"]], "people": values["people"]}
    if values["column"]:
        text = _(
            "People of {file} who stay members, by {column}: {people}.",
            column=[values["column"]],
            **named,
        )
    else:
        text = _("People of {file} who stay members, by their whole row: {people}.", **named)
    if not values["lost"]:
        return Statement("info", text)
    lost = _(
        "Not found: {lost}. If they are still in the table with other values, they may now be in "
        "the holdout, which would spoil it.",
        lost=values["lost"],
    )
    return Statement("warning", text, lost)


split_few_unseen = Words(
    "warning",
    later(
        "Only {people} people are new to every release, so the holdout has fewer than "
        "the {asked} asked for."
    ),
    later("If that is too few for a verdict, audit the generator by rounds."),
)
