"""The parts of a report that releases and models share."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from mia_core.base.context import ABOUT_GENERATOR
from mia_core.base.i18n import _
from mia_core.evidence.attack import strongest
from mia_core.evidence.auc import Rate
from mia_core.report.common import charts
from mia_core.report.common import verdict as wording
from mia_core.report.common.attacks import attackers_table, attacks_table
from mia_core.report.common.blocks import (
    Block,
    Bullets,
    Chart,
    Charts,
    Lead,
    Text,
    TextTable,
)
from mia_core.report.common.terms import Audit, TableAudit, interval_text, p_value_text
from mia_core.report.criteria.section import criteria_notes, scorecard
from mia_core.report.document import facts, law, scope
from mia_core.report.document.decision import FIRST_REMEDIES, next_steps
from mia_core.report.document.verdict import caveats, deciding_figure, verdict_statement
from mia_core.report.findings.wording import word_finding, word_topic
from mia_core.report.release.usefulness import statistics_note, statistics_table

_BRIEF = 70
# These have a whole line on the first page.
_BRIEF_PURPOSE = 200
_ON_FIRST_PAGES = {
    **dict.fromkeys(("organisation", "author", *ABOUT_GENERATOR), _BRIEF),
    **dict.fromkeys(("purpose", "recipients"), _BRIEF_PURPOSE),
}
STATISTICS_IN_BRIEF = 8


@dataclass(frozen=True)
class Parts:
    """``name`` says what was audited. An empty section of the annex is left out."""

    name: str | None
    verdict: Iterable[Block]
    risks: Iterable[Block]
    annex: Mapping[str, Iterable[Block]]


def first_page(
    result: Audit, name: str | None, question: str, figures: Iterable[Block]
) -> Iterator[Block]:
    yield Text("title", _("Membership inference audit"))
    yield from _heading_lines(result, name)
    if notice := scope.demo_notice(result):
        yield notice
    if verdict := verdict_statement(result):
        yield Lead(
            replace(
                verdict, detail=" ".join(dict.fromkeys([deciding_figure(result), *caveats(result)]))
            )
        )
    else:
        yield Lead(wording.quick_notice())
    yield from (word_finding(f) for f in result.findings if f.code == "made_here")
    yield Text("heading", _("What it means"))
    yield Text("paragraph", f"{question} {rate_scale()}" if result.attacks else question)
    yield from figures
    yield Text("heading", _("What was tested, and what was not"))
    yield scope.scope_table(result)
    if steps := next_steps(result):
        yield Text("heading", _("What to do next"))
        yield Bullets(tuple(steps[:FIRST_REMEDIES]))
    yield Text(
        "note",
        _("This report is evidence for a decision. It declares neither anonymity nor compliance."),
    )


def _heading_lines(result: Audit, name: str | None) -> Iterator[Block]:
    """Yield the first page's heading, with the user's texts cut short."""
    context = result.context
    signed = (name, result.date, context.organisation, context.author)
    yield Text("note", " · ".join(_brief(text) for text in signed if text))
    if made := list(filter(None, (context.generator, context.vendor, context.generator_settings))):
        yield Text("note", _("Generator: {about}", about=" · ".join(map(_brief, made))))
    uses = {_("Purpose"): context.purpose, _("Recipients"): context.recipients}
    rows = (
        (label, _brief(text, _BRIEF_PURPOSE) or _("Not stated")) for label, text in uses.items()
    )
    yield TextTable((), tuple(rows))


def _brief(text: str, most: int = _BRIEF) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 1] + "…"


def context(result: Audit) -> Iterator[Block]:
    """Yield what the user stated, but for what the first pages give in full."""
    given = result.context
    whole = [
        key
        for key, most in _ON_FIRST_PAGES.items()
        if _brief(getattr(given, key), most) == getattr(given, key)
    ]
    whole += ["review_date", "conditions"]
    whole += ["limits_reason"] if wording.changed_limits(result.parameters.policy) else []
    table = facts.context_table(replace(result, context=replace(given, **dict.fromkeys(whole, ""))))
    if table.rows:
        yield table


def cohort(result: TableAudit) -> Iterator[Block]:
    """Yield the members' main figures beside the release's."""
    if result.usefulness and (
        table := statistics_table(result.usefulness, most=STATISTICS_IN_BRIEF)
    ):
        yield Text("section", _("The cohort, real against released"))
        yield table
        yield Text("note", statistics_note())


def risks(result: Audit) -> Iterator[Block]:
    yield Text("section", _("The risks"))
    if result.kind != "model" and (table := scorecard(result)):
        yield table
        yield from criteria_notes(result)
    else:
        yield law.criteria_table(result)
    # The table gives the criteria.
    others = (r for r in result.verdict_reasons[1:] if r.code != "criterion_failed")
    first = result.verdict_reasons[:1] if result.verdict == "pass" else ()
    said = [word_finding(reason).text for reason in (*first, *others)]
    if said:
        yield Text("heading", _("What else was found"))
        yield Bullets(tuple(said))


def attacks_gauges(result: Audit, rates: Mapping[str, Rate]) -> Iterator[Block]:
    """Yield the gauges of a model or a generator, the first being the strongest attack's."""
    if not wording.is_valid(result):
        yield Text("paragraph", wording.no_valid_rate())
        return
    yield gauges(rates, result.parameters.policy.min_protection)
    is_high = strongest(result.attacks).rate.protection >= result.parameters.policy.min_protection
    if is_high and result.verdict == "fail":
        yield Text("paragraph", _("This rate is an average, which misses the finding above."))


def gauges(rates: Mapping[str, Rate], limit: float) -> Charts:
    return Charts(
        tuple(
            Chart(
                name, charts.gauge(r.protection, limit=limit, interval=r.interval), interval_text(r)
            )
            for name, r in rates.items()
        )
    )


def rate_scale() -> str:
    return _(
        "Protection is 100 when members cannot be told from outsiders, and 0 when they always can."
    )


def attacks(result: Audit) -> Iterator[Block]:
    parameters = result.parameters
    holdout = result.inputs["members" if result.kind == "generator" else "holdout"]
    if not (result.attacks and holdout and result.p_value is not None):
        return
    if not wording.is_valid(result):
        yield wording.invalid_notice(result)
    yield Charts(
        (
            Chart(
                _("Protection against each attack"),
                charts.attack_rates(result.attacks, parameters.policy.min_protection),
            ),
            Chart(
                _("The three strongest, at rare false alarms"),
                charts.attack_curves(result.attacks, holdout.size),
            ),
        )
    )
    yield from word_topic(result.findings, "attacks_sampled")
    yield attacks_table(result.attacks)
    yield Text("note", wording.attacks_note(p_value_text(result.p_value)))
    for accusation in wording.valid_accusations(result):
        precision = wording.precision_sentence(accusation, parameters.prior)
        yield Text("paragraph", wording.recognition(accusation))
        yield Text("note", precision)
    yield Text("heading", _("What each attacker does, and must know"))
    yield from (word_finding(f) for f in result.findings if f.code == "partial_attacker")
    yield attackers_table(result.attacks)


def legal_bearing(result: Audit) -> Iterator[Block]:
    yield law.law_table(result)
    yield Text("note", law.sources_note())
