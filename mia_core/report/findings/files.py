"""What is said of a file that was made here: whom it comes from, and what was kept out of it."""

from mia_core.base.i18n import _, later
from mia_core.generators.guard import FEWEST_HOLDERS
from mia_core.report.common.blocks import Statement, Values
from mia_core.report.common.words import Words

# The findings that go beside such a file.


def made_from(values: Values) -> Statement:
    text = _("The file was made from the {people} members.", people=values["people"])
    if values["file"]:
        text = _("The file was made from {people} people of {file}.", **values)
    if "set_aside" not in values:
        return Statement("info", text)
    detail = _(
        "The other {set_aside} were its holdout. To audit it again, cut the table with "
        "the default settings (on the Data page[[, or with mia split|]]).",
        set_aside=values["set_aside"],
    )
    return Statement("info", text, detail)


def values_guarded(values: Values) -> Statement:
    said = {"columns": values["columns"], "people": FEWEST_HOLDERS}
    texts = {
        "grouped": _("In {columns}, values that under {people} people have were grouped.", **said),
        "replaced": _(
            "In {columns}, values that under {people} people have were replaced by common ones, "
            "as they could not be grouped.",
            **said,
        ),
        "capped": _(
            "In {columns}, extremes were capped at a value that over {people} people reach.", **said
        ),
        "moved": _("In {columns}, members' own exact numbers were moved a little.", **said),
        "emptied": _("In {columns}, values were left out, as too few people have any.", **said),
    }
    return Statement("info", texts.get(values["action"], str(values["action"])))


def plan_without_identifiers(values: Values) -> Statement:
    texts = [
        _("Left out of the extracts, as they name people: {columns}.", columns=values["columns"])
        if values["columns"]
        else "",
        _("The people are numbered anew in {column}.", column=[values["person"]])
        if values["person"]
        else "",
    ]
    return Statement("info", " ".join(filter(None, texts)))


seed_chosen = Words(
    "warning",
    later(
        "The seed that you chose is a key. With it, someone who knows the other members can "
        "make the file again, and so test for one person."
    ),
    later("For a file that will be shared, leave the seed out."),
)
