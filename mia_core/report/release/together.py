"""Each of several releases alone, beside the whole."""

from collections.abc import Iterator

from mia_core.base.i18n import _
from mia_core.evidence.attack import most_exposing, strongest
from mia_core.report.common.attacks import attack_name
from mia_core.report.common.blocks import Block, TextTable
from mia_core.report.common.terms import figure_text, share_text
from mia_core.report.common.verdict import invalid_figure, is_valid, outcome_name
from mia_core.report.findings.wording import word_finding
from mia_core.report.release.appraisals import appraisals_table
from mia_core.synthetic.result import ReleaseAudit


def together_table(result: ReleaseAudit) -> TextTable:
    alone = appraisals_table(_("Release"), {e.name: e.appraisal for e in result.releases})
    whole = [_("All together"), outcome_name(result.verdict or "inconclusive"), "–", "–"]
    if result.attacks:
        worst, exposing = strongest(result.attacks), most_exposing(result.attacks)
        rate = figure_text(worst.rate.protection, worst.rate.interval, 0)
        rate = rate if is_valid(result) else invalid_figure(rate)
        share = share_text(exposing.tpr_at_1pct_fpr, exposing.tpr_at_1pct_fpr_interval)
        whole[2:] = f"{rate} · {attack_name(worst.name)}", share
    width = len(whole)
    return TextTable(alone.header[:width], (*(row[:width] for row in alone.rows), tuple(whole)))


def together_section(result: ReleaseAudit) -> Iterator[Block]:
    if result.releases:
        yield from (word_finding(f) for f in result.findings if f.code == "judged_together")
        yield together_table(result)
