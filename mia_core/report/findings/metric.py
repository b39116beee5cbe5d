"""In words: what the protection rate and Hidden Rate come with."""

from mia_core.base.i18n import _, later, number
from mia_core.report.common.blocks import Statement, Values
from mia_core.report.common.terms import variant_name
from mia_core.report.common.words import Words


def unpaired(values: Values) -> Statement:
    if values["reason"] == "size":
        reason = _("The release does not have one row for each member.")
    else:
        reason = _("The rows of the release do not follow the order of the members.")
    return Statement(
        "info",
        _("There is no Hidden Rate for this release.") + " " + reason,
        _(
            "Hidden Rate needs to know which avatar was made from which member. If the generator "
            "makes one avatar for each member, ask for its unshuffled export, or for a column "
            "that links the rows. The protection rate needs neither."
        ),
    )


def spaces_disagree(values: Values) -> Statement:
    text = _(
        "{variant}: the rate is {rate} in the usual space, but {pooled} in a space fitted on "
        "members and holdout together.",
        variant=variant_name(values["variant"]),
        rate=number(values["protection"]),
        pooled=number(values["pooled"]),
    )
    if values["pooled"] > values["protection"]:
        detail = _(
            "The usual space is fitted on the members alone. With many columns or many rare "
            "categories, that alone sets them apart and can show a leak where there is none. "
            "Trust the second figure more."
        )
    else:
        detail = _(
            "The second space shows a leak that the usual one understates. Go by the lower figure."
        )
    return Statement("warning", text, detail)


targets_sampled = Words(
    "info",
    later(
        "The attacks that search for neighbours scored a random sample of {members} members "
        "and {holdout} outsiders, each against the whole release."
    ),
    later(
        "Their intervals are those of the sample, as are the exposed groups, the closest "
        "distances and the rates at other ncp. The rate at your ncp, the copies, the "
        "near-copies and the other attacks use every row."
    ),
)
view_sampled = Words(
    "info",
    later(
        "At this ncp, the figures are those of a sample of {members} members and {holdout} "
        "outsiders."
    ),
)
