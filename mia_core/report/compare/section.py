"""A comparison's section of the report."""

from collections.abc import Iterator

from mia_core.base.i18n import _
from mia_core.report.common import verdict as wording
from mia_core.report.common.blocks import Block, Bullets, Chart, Charts, Text
from mia_core.report.compare.charts import releases_curves, releases_frontier
from mia_core.report.compare.text import (
    comparison_criteria_table,
    comparison_usefulness_table,
    differences_table,
    ranking,
    release_findings,
    releases_table,
)
from mia_core.synthetic.comparison import Comparison


def comparison_section(comparison: Comparison | None) -> Iterator[Block]:
    if comparison is None:
        return
    yield ranking(comparison)
    yield releases_table(comparison)
    if criteria := comparison_criteria_table(comparison):
        yield criteria
    yield Charts(
        (
            Chart(
                _("The strongest attack on each"),
                releases_curves(comparison, logarithmic=False),
            ),
            Chart(_("Privacy against usefulness"), releases_frontier(comparison)),
        )
    )
    yield differences_table(comparison)
    yield comparison_usefulness_table(comparison)
    if found := release_findings(comparison):
        yield Text("heading", _("What was found in each release"))
        yield Bullets(tuple(f"{s.text} {s.detail}".strip() for s in found))
    yield Text("note", " ".join(wording.policy_limits(comparison.policy, criteria=criteria)))
