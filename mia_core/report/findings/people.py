"""In words: who counts as a person, and how linked tables were joined."""

from mia_core.base.i18n import _, later
from mia_core.report.common.blocks import Statement, Values
from mia_core.report.common.terms import all_quoted, part_name
from mia_core.report.common.words import Words
from mia_core.synthetic.result import ReleaseAudit


def rates_note(result: ReleaseAudit) -> str:
    """Return what the rates, the histograms and the curves count, if it is not rows."""
    members, release = result.inputs["members"], result.inputs["synthetic"]
    if not (members and members.people):
        return ""
    if release and release.people:
        return _("The rates and the charts count people, each summed up from all their rows.")
    return _(
        "The rates and the charts count people, each by one of their rows drawn at random. The "
        "attacks also use their other rows."
    )


def people_audited(values: Values) -> Statement:
    column = [values["column"]]
    if values["tables"]:
        text = _(
            "One person: the rows of tables {tables} that share a value of {column}.",
            tables=values["tables"],
            column=column,
        )
    else:
        text = _("One person: the rows that share a value of {column}.", column=column)
    if values["on"] == "summaries":
        detail = _(
            "Each is attacked through their rows, the intervals between their events, and a "
            "summary: count of rows, span, gaps, mean, first and last values, shares of levels."
        )
    else:
        detail = _(
            "The release does not say which of its rows go together, so each person's rows are "
            "attacked one by one, and the results added up."
        )
    return Statement("info", text, detail)


def person_too_narrow(values: Values) -> Statement:
    named = {"column": [values["column"]], "person": [values["person"]]}
    return Statement(
        "warning",
        _(
            "Several values of {person} share one value of {column}, so they may be one person.",
            **named,
        ),
        _("Choose {column} as the person. If it names someone else, make it a category.", **named),
    )


def table_missing(values: Values) -> Statement:
    text = _(
        "{table}: table {name} is absent or has under 10 rows, so it is not compared.",
        table=part_name(values["table"]),
        name=[values["name"] or "–"],
    )
    return Statement("info" if values["table"] == "synthetic" else "warning", text)


def rows_sampled(values: Values) -> Statement:
    text = _(
        "The search for near rows drew at most {rows} of each person's rows at random.",
        rows=values["rows"],
    )
    return Statement("info", f"{values['name']} – {text}" if values["name"] else text)


def split_by_household(values: Values) -> Statement:
    if values["column"] is not None:
        return split_grouped(values)
    text = _(
        "Consecutive rows resemble each other, as relatives do, so they were kept together in "
        "{households} blocks.",
        households=values["households"],
    )
    return Statement("info", text, _("If a column gives the household, name it instead."))


def keys_followed(values: Values) -> Statement:
    text = _(
        "The person's key was found in these columns: {columns}.",
        columns=all_quoted(values["columns"]),
    )
    return Statement("info", text, _("If one is wrong, name the right one for that table."))


def tables_set_aside(values: Values) -> Statement:
    return Statement(
        "warning",
        _(
            "These tables were taken to be about nobody: {tables}.",
            tables=all_quoted(values["tables"]),
        ),
        _(
            "A cut copies them to both sides, and no attack reads them. If one is about "
            "people, also name its column that holds the key of a person or of a stay."
        ),
    )


def tables_leaking(values: Values) -> Statement:
    if not values["tables"]:
        return Statement("bad", _("The leak could not be laid on one table."))
    return Statement(
        "bad", _("The tables that leak: {tables}.", tables=all_quoted(values["tables"]))
    )


tables_empty = Words("info", later("These tables have no row: {tables}."))
joined_through = Words(
    "info",
    later("Column {column} leads to the person through {to}."),
    to=lambda values: [values["to"]],
)
households_named = Words(
    "info",
    later("According to column {column}, {people} real people form {households} households."),
    later("The margins of error allow for them."),
)
households_renumbered = Words(
    "info",
    later(
        "Column {column} starts again in the holdout, and people of one number are not alike "
        "across the two tables. They were taken for different households."
    ),
)
households_inferred = Words(
    "info",
    later(
        "Consecutive real rows resemble each other, as relatives do. They were taken as "
        "{households} blocks, for {people} people."
    ),
    later("The margins of error allow for them. If a column gives the household, name it instead."),
)
person_unconfirmed = Words(
    "warning",
    later("Column {column} was taken for the person's key, and nobody has confirmed that."),
    later(
        "Confirm it on the Data page[[, or with --person|]]. Only if every row is a "
        "different person, say that instead[[ (--no-person)|]]."
    ),
)
person_unshared = Words(
    "warning",
    later(
        "Column {column} repeats, but only one of members and holdout has it, so people "
        "cannot be counted."
    ),
    later(
        "Give it to both. Only if every row is a different person, say that "
        "([[--no-person|on the Data page]])."
    ),
)
person_denied = Words(
    "warning",
    later(
        "Declared by the user, and not verified: every row is a different person, although "
        "{column} repeats."
    ),
)
people_unsupported = Words(
    "warning",
    later(
        "Avatars need one row for each person, and by column {column}, {rows} rows describe "
        "{people} people."
    ),
    later(
        "They blend rows, often one person's own, and keep no history, so no k can be advised. "
        "Keep one row for each person, or make the release with another generator and audit it."
    ),
)
keys_missing = Words(
    "warning",
    later("{table}: some rows have no value in {column} ({rows}). Each counts as one more person."),
)
split_grouped = Words("info", later("The rows that share a value of {column} were kept together."))
orphan_rows = Words(
    "warning",
    later(
        "{table}: some people of table {child} are not in table {parent} (people: {people}; rows: "
        "{rows})."
    ),
    later("They are audited on the rows that they have."),
    child=lambda values: [values["child"]],
    parent=lambda values: [values["parent"]],
)
