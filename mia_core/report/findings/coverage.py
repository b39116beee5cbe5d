"""Findings about which released columns were tested."""

from mia_core.base.i18n import _, later
from mia_core.report.common.blocks import Statement, Values
from mia_core.report.common.words import Words


def columns_untested(values: Values) -> Statement:
    columns = values["columns"]
    causes = {
        "holdout_lacks": (
            _(
                "The holdout lacks {columns}, so a leak through them would go unseen.",
                columns=columns,
            ),
            _("Add these columns to the holdout, or remove them from the release."),
        ),
        "no_match": (
            _("Untested, as no real column matches them for sure: {columns}.", columns=columns),
            _(
                "Say which real column each one is (on the Data page[[, or with --match|]]), or "
                "remove them from the release. Only if one derives from nobody's data, declare it"
                " made up[[ (--made-up)|]]."
            ),
        ),
        "match_refuted": (
            _(
                "Untested, as another real column fits them clearly better than the one that you "
                "chose: {columns}.",
                columns=columns,
            ),
            _("Correct or remove your match (on the Data page[[, or with --match|]])."),
        ),
        "no_key": (
            _(
                "Untested, as their table has no key and may be about people: {columns}.",
                columns=columns,
            ),
            _(
                "Give that table the person's key in all the files, or remove it from the release. "
                "Only if it is about nobody, declare its columns made up (on the Data page[[, or "
                "--made-up|]])."
            ),
        ),
        "few_rows": (
            _("Untested, as their table has under 10 rows: {columns}.", columns=columns),
            _("Remove that table from the release."),
        ),
        "other_codes": (
            _(
                "Untested, as their codes could not be translated for sure: {columns}.",
                columns=columns,
            ),
            _("Write them with the members' codes, or remove them from the release."),
        ),
        "other_type": (
            _(
                "Untested, as their cells are not of the real column's type: {columns}.",
                columns=columns,
            ),
            _("Write them as the members' file does, or remove them from the release."),
        ),
        "left_out": (
            _("Untested, as their role leaves them out of the audit: {columns}.", columns=columns),
            _(
                "They would still be shared. Give them their role back, or remove them from the "
                "release."
            ),
        ),
        "not_identifier": (
            _(
                "Untested, as a search for identifiers cannot test them: {columns}.",
                columns=columns,
            ),
            _(
                "Give them their automatic role back, or remove them from the release. Only if "
                "they are new identifiers, declare them made up (on the Data page[[, or "
                "--made-up|]])."
            ),
        ),
        "identifier": (
            _(
                "Untested, as they identify people and may be the real ones in another form: "
                "{columns}.",
                columns=columns,
            ),
            _(
                "Remove them from the release, or replace them with a row number. Only if they "
                "derive from nobody's data, declare them made up (on the Data page[[, or "
                "--made-up|]])."
            ),
        ),
        "other_words": (
            _(
                "Untested, as their texts have next to no word in common with the real ones: "
                "{columns}.",
                columns=columns,
            ),
            _(
                "Remove them from the release. Only if they derive from nobody's data, declare "
                "them made up (on the Data page[[, or --made-up|]])."
            ),
        ),
        "unread_cells": (
            _(
                "Untested, as they hold text among their numbers or dates, unlike any in the real "
                "tables: {columns}.",
                columns=columns,
            ),
            _("Empty those cells, or write them as the members' file does."),
        ),
        "measurement": (
            _("Untested, as they hold measurements written as text: {columns}.", columns=columns),
            _("Write one plain number a cell in all the files, or remove them from the release."),
        ),
        "rewritten": (
            _(
                "Untested, as they look like the members' own values in a form that could not be "
                "undone: {columns}.",
                columns=columns,
            ),
            _("Write them as the members' file does, or remove them from the release."),
        ),
        "sheet": (
            _(
                "Untested, as only one sheet of the release is read: sheets {columns}.",
                columns=columns,
            ),
            _(
                "Remove them from the workbook that will be shared. Only if one derives from "
                "nobody's data, declare it made up (on the Data page[[, or --made-up|]])."
            ),
        ),
    }
    return Statement(
        "warning", *causes.get(values.get("cause", "holdout_lacks"), causes["no_match"])
    )


def matches_declared(values: Values) -> Statement:
    pairs = (_("{column} is {real}", column=[c], real=[r]) for c, r in values["matches"].items())
    return Statement("warning", _("Matched by the user: {pairs}.", pairs=", ".join(pairs)))


nothing_matched = Words(
    "bad",
    later("No column of the release could be compared with a real one, so no attack was run."),
    later(
        "Check that it is the right file. If it is, match its columns or give them the real "
        "headers."
    ),
)
table_of_counts = Words(
    "bad",
    later(
        "This file is a table of counts ({columns}), and not one row for each person. Of its "
        "{cells} cells, those that count 1 to 9 people: {small}. This audit does not test what "
        "subtraction between tables reveals."
    ),
    later(
        "Such a file never passes here. Merge or withhold the small cells, and have it checked for "
        "statistical disclosure together with its totals and every other table of the same people."
    ),
)
columns_mismatched = Words(
    "bad",
    later("The release seems to use other codes or units than the members in {columns}."),
    later("Write them as the members' file does, or remove them from the release."),
)
columns_declared = Words(
    "warning", later("Declared by the user, and not verified: nobody's data went into {columns}.")
)
values_declared = Words(
    "warning",
    later(
        "Declared by the user, and not verified: the generator got the lists of values of "
        "{columns} from outside the data."
    ),
)
