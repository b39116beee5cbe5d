"""A comparison's section of the report."""

from collections.abc import Iterator

from mia_core.base.i18n import _
from mia_core.report.common import verdict as wording
from mia_core.report.common.blocks import Block, Chart, Charts, Text
from mia_core.report.compare.charts import releases_curves, releases_frontier
from mia_core.report.compare.text import differences_table, ranking, releases_table
from mia_core.synthetic.comparison import Comparison


def comparison_section(comparison: Comparison | None) -> Iterator[Block]:
    if comparison is None:
        return
    yield ranking(comparison)
    yield releases_table(comparison)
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
    yield Text("note", " ".join(wording.policy_limits(comparison.policy)))
