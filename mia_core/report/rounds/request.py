"""The one page that asks a vendor for the rounds' releases, in French and in English."""

from collections.abc import Iterator

from mia_core.base.i18n import _, use_language
from mia_core.report.common.blocks import Block, Bullets, Text
from mia_core.synthetic.rounds.exchange import MANIFEST, MEMBERS, Manifest


def request_blocks(manifest: Manifest) -> list[Block]:
    blocks: list[Block] = []
    for language in ("fr", "en"):
        with use_language(language):
            blocks += _request(manifest)
    return blocks


def _request(manifest: Manifest) -> Iterator[Block]:
    count, first = len(manifest.rounds) + len(manifest.canary_rounds), manifest.rounds[0]
    yield Text("section", _("Request for {count} synthetic releases", count=count))
    yield Text(
        "paragraph",
        _(
            "We are auditing the privacy of your generator on our data. The folder {folder} holds "
            "{count} extracts of one cohort, of about {people} people each. Please run the "
            "generator once on each.",
            folder=[MEMBERS],
            count=count,
            people=first.people,
        ),
    )
    yield Bullets(
        (
            _(
                "Use the version and the settings of the release that you deliver, and tell us "
                "which."
            ),
            _(
                "Give it that extract alone. Keep no model, statistic or list of values from "
                "another extract, or from the whole cohort."
            ),
            _("Use a new random seed each time, and make about as many rows as the extract has."),
            _("Return the first result of each run. Do not choose among several, nor edit it."),
            _(
                "Name each release after its extract, as in {name}. Send them all in one zip file, "
                "with {manifest} unchanged.",
                name=[first.name],
                manifest=[MANIFEST],
            ),
        )
    )
    if manifest.canary_rounds:
        yield Text(
            "paragraph",
            _(
                "From {name} on, the extracts also hold fictional people, to test the epsilon that "
                "you claim. Leave them as they are. If your generator refuses one, leave its "
                "release out.",
                name=[manifest.canary_rounds[0].name],
            ),
        )
    yield Text(
        "note",
        _(
            "The extracts are personal data, and so may the releases be. Handle them under our "
            "processing agreement, and delete them afterwards."
        ),
    )
