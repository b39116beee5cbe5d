"""A comparison, in words and tables."""

from dataclasses import replace

from mia_core.base.findings import about
from mia_core.base.i18n import _
from mia_core.report.common.blocks import Statement, TextTable
from mia_core.report.common.terms import figure_text, p_value_text
from mia_core.report.common.verdict import TONES, attacker_sentence, criteria_under, loosened_limits
from mia_core.report.criteria.section import criteria_by_release
from mia_core.report.findings.wording import word_finding
from mia_core.report.release.appraisals import appraisals_table, usefulness_table
from mia_core.report.release.usefulness import with_usefulness
from mia_core.synthetic.comparison import Comparison


def releases_table(comparison: Comparison) -> TextTable:
    return appraisals_table(_("Release"), {e.name: e.appraisal for e in comparison.releases})


def comparison_criteria_table(comparison: Comparison) -> TextTable | None:
    return criteria_by_release(
        _("Release"), {e.name: criteria_under(e.appraisal) for e in comparison.releases}
    )


def comparison_usefulness_table(comparison: Comparison) -> TextTable:
    return usefulness_table(
        _("Release"), {e.name: e.appraisal.usefulness for e in comparison.releases}
    )


def ranking(comparison: Comparison) -> Statement:
    first, second = comparison.releases[:2]
    outcome, lead = first.appraisal.verdict or "inconclusive", comparison.differences[0]
    texts = {
        "pass": _(
            "{name} is the safest, and no leak above your limits was found in it.",
            name=[first.name],
        ),
        "inconclusive": _("{name} ranks first, but its audit is inconclusive.", name=[first.name]),
        "fail": _(
            "{name} leaks the least, but every release fails your limits.", name=[first.name]
        ),
    }
    if void := [entry.name for entry in comparison.releases if not entry.appraisal.is_valid]:
        texts["fail"] = _("{name} ranks first, but it fails your limits.", name=[first.name])
    if not first.appraisal.is_valid:
        text = _("The releases cannot be ranked, because the test is valid for none of them.")
        reasons = map(word_finding, first.appraisal.verdict_reasons[:1])
        return Statement("warning", text, " ".join(f"{r.text} {r.detail}" for r in reasons))
    details: list[str]
    if second.name in void:
        details = []
    elif lead.is_clear and lead.gap > 0:
        details = [_("Its lead over {name} is more than noise.", name=[second.name])]
    elif lead.is_clear:
        details = [_("It comes before {name} by its verdict alone.", name=[second.name])]
    else:
        details = [
            _(
                "Against the strongest attack, its gap with {name} could be noise.",
                name=[second.name],
            )
        ]
    if void:
        details.append(_("Last come those whose test is not valid: {names}.", names=void))
    if outcome == "inconclusive":
        reasons = map(word_finding, first.appraisal.verdict_reasons[:1])
        details += [f"{reason.text} {reason.detail}" for reason in reasons]
    if outcome == "pass":
        details += [word_finding(finding).text for finding in about(first.findings, "declarations")]
        details.append(loosened_limits(comparison.policy))
    details.append(attacker_sentence(comparison.known))
    details.append(
        _(
            "Each was judged alone. Together they can leak more: to share several, first judge "
            "them together[[ (mia audit --also-released)| on the Compare page]]."
        )
    )
    lead_text = Statement(TONES[outcome], texts[outcome], " ".join(filter(None, details)))
    return with_usefulness(lead_text, first.appraisal.usefulness)


def release_findings(comparison: Comparison) -> list[Statement]:
    """What was noticed in each release, and why it did not pass."""
    by_release = {
        entry.name: dict.fromkeys(
            map(word_finding, entry.appraisal.verdict_reasons + entry.findings)
        )
        for entry in comparison.releases
    }
    shared = [
        s for s in next(iter(by_release.values())) if all(s in f for f in by_release.values())
    ]
    named = [(_("Every release"), s) for s in shared]
    named += [(name, s) for name, found in by_release.items() for s in found if s not in shared]
    return [replace(s, text=f"{name} – {s.text}") for name, s in named if s.tone != "info"]


def differences_table(comparison: Comparison) -> TextTable:
    void = {entry.name for entry in comparison.releases if not entry.appraisal.is_valid}
    unknown = "–", _("The test is not valid.")
    return TextTable(
        (_("Ranked higher"), _("Ranked lower"), _("Gap in protection"), _("More than noise?")),
        tuple(
            (pair.better, pair.worse, *unknown)
            if void & {pair.better, pair.worse}
            else (
                pair.better,
                pair.worse,
                figure_text(pair.gap, pair.interval, 0),
                f"{_('Yes') if pair.is_clear else _('No')} ({p_value_text(pair.p_value)})",
            )
            for pair in comparison.differences
        ),
    )
