"""In words: what a release gives away of single members. No value is ever quoted."""

from collections.abc import Iterator, Sequence

from mia_core.base.i18n import _, later, number
from mia_core.report.common.blocks import Block, Statement, Text, TextTable, Values
from mia_core.report.common.words import Words
from mia_core.synthetic.disclosures.result import Disclosure


def disclosure_blocks(disclosures: Sequence[Disclosure] | None) -> Iterator[Block]:
    """Yield nothing for a report that made no such search."""
    if disclosures:
        yield disclosures_table(disclosures)
        yield Text("note", values_note())
    elif disclosures is not None:
        yield Text("paragraph", nothing_disclosed())


def nothing_disclosed() -> str:
    return _("The search found nothing in the release that is one member's alone, beyond chance.")


def values_note() -> str:
    return _("The values and their rows are only in the list of exposed people, never in a report.")


def disclosures_table(disclosures: Sequence[Disclosure]) -> TextTable:
    return TextTable(
        (_("What was found"), _("Column"), _("Members, beyond chance"), _("What to do")),
        tuple(
            (_name(d.kind), d.column or _("All"), number(d.people), _remedy(d.kind))
            for d in disclosures
        ),
    )


def _name(kind: str) -> str:
    names = {
        "row": _("A member's whole row"),
        "near_row": _("A member's row, but for a detail"),
        "values": _("Several exact values of one member, together"),
        "identifier": _("A member's identifier"),
        "contact": _("A member's e-mail or postal address"),
        "number": _("A long number that is one member's alone"),
        "words": _("Words that are one member's alone"),
        "level": _("A value that only one member has"),
        "extreme": _("A value far beyond everyone else's"),
        "order": _("Values that follow the members row for row"),
    }
    return names.get(kind, kind)


def _remedy(kind: str) -> str:
    if kind in ("row", "near_row", "values"):
        return _("Find out why the generator returns real rows, and generate again.")
    if kind == "level":
        return _(
            "Group the rare values and generate again. Only if the generator got the list of "
            "values from outside the data, declare it public (on the Data page[[, or with "
            "--public-values|]])."
        )
    if kind == "extreme":
        return _("Cap the column's extreme values in the members' table, and generate again.")
    if kind == "order":
        return _("Generate this column like the others or remove it, and shuffle the rows.")
    return _(
        "Remove the column from the release, or clear such details from the members' table and "
        "generate again."
    )


def _found(values: Values) -> str:
    if values["column"] is None:
        return _("Found in the release: {what}.", what=_lowered(values["kind"]))
    what, column = _lowered(values["kind"]), [values["column"]]
    return _("Found in column {column}: {what}.", column=column, what=what)


def _lowered(kind: str) -> str:
    return _name(kind)[0].lower() + _name(kind)[1:]


def members_disclosed(values: Values) -> Statement:
    count = _("Members given away, beyond chance: {people}.", people=values["people"])
    return Statement("bad", f"{_found(values)} {count}", _remedy(values["kind"]))


def disclosure_suspected(values: Values) -> Statement:
    count = _("Members who may be given away: {people}.", people=values["people"])
    return Statement("warning", f"{_found(values)} {count}", _remedy(values["kind"]))


judged_as_shuffled = Words(
    "warning",
    later(
        "The rows of this file follow the members' order, which shows whom each was made from. "
        "It was judged as if they were shuffled, so it must not be shared as it is."
    ),
    later("Share only the shuffled file (on the Attacks page[[, or with mia audit --shuffled|]])."),
)
