"""In words: a release whose rows are the members' own."""

from mia_core.base.i18n import _, later
from mia_core.report.common.blocks import Statement, Values
from mia_core.report.common.words import Words


def real_rows(values: Values) -> Statement:
    if values["altered"]:
        kind = _(
            "This file is not synthetic: its rows are the members' own, with some values of "
            "{columns} changed.",
            columns=values["altered"],
        )
    else:
        kind = _(
            "This file is not synthetic: its rows are the members' own, as they are or coarser."
        )
    classes = _(
        "Among people who share the columns that the attacker knows, the smallest class has "
        "k = {k}. People alone in theirs: {unique}.",
        k=values["k"],
        unique=values["unique"],
    )
    advice = _(
        "Generalise those columns (wider bands, grouped levels), and suppress the rows of classes "
        "that stay small. Such a file never passes here: whether its k is enough is your decision."
    )
    return Statement("warning", f"{kind} {classes}", advice)


alone_in_class = Words(
    "bad",
    later("Real people whom the attacker's columns single out in this file: {people}."),
)
value_read_off = Words(
    "bad",
    later(
        "People whose whole class has one value of {columns}, so that it can be read off: {people}."
    ),
    later(
        "Merge those classes with others, or suppress their rows, until each has several values."
    ),
)
value_shared = Words(
    "warning",
    later("People whose whole class has one value of a column among {columns}: {people}."),
    later(
        "If such a column is sensitive, merge those classes with others, or suppress their rows."
    ),
)
