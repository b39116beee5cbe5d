"""The report on a release."""

from collections.abc import Iterator
from itertools import chain

from mia_core.base.findings import KINDS, SMALLEST_GROUP
from mia_core.base.i18n import _
from mia_core.evidence.power import detectable_protection
from mia_core.report.common import charts, validity
from mia_core.report.common.blocks import Block, Bullets, Chart, Charts, Statement, Text
from mia_core.report.common.exposure import groups_table, leaking_columns_table, named_groups
from mia_core.report.common.roles import roles_summary
from mia_core.report.common.terms import variant_name
from mia_core.report.common.verdict import is_valid, no_valid_rate
from mia_core.report.compare.section import comparison_section
from mia_core.report.criteria.section import criteria_section
from mia_core.report.document import facts, sections
from mia_core.report.document.headlines import hidden_rate_headline, why_gauges_differ
from mia_core.report.findings import people
from mia_core.report.findings.control import control_blocks
from mia_core.report.findings.disclosures import disclosure_blocks
from mia_core.report.findings.rounds import twins_sentence
from mia_core.report.findings.validity import sensitivity
from mia_core.report.findings.wording import is_all_clear, word_finding, word_topic
from mia_core.report.release import coverage
from mia_core.report.release.charts import distance_histograms, rate_across_ncp
from mia_core.report.release.knowledge import knowledge_section
from mia_core.report.release.together import together_section
from mia_core.report.release.usefulness import usefulness_section
from mia_core.report.sweep.section import sweep_section
from mia_core.synthetic.comparison import Comparison
from mia_core.synthetic.metrics.view import VARIANTS
from mia_core.synthetic.result import ReleaseAudit
from mia_core.synthetic.sweep_result import Sweep


def release_parts(result: ReleaseAudit) -> sections.Parts:
    release = result.inputs["synthetic"]
    question = _(
        "This audit asks whether someone who holds the synthetic release could tell that a "
        "given person was in the original data. It compares the people used to make the "
        "release (the members) with similar people who were not (the holdout)."
    )
    name = release.name if release else None
    annex = {
        _("What was audited"): _subject(result),
        _("Context"): sections.context(result),
        _("Was every column tested?"): _coverage(result),
        _("Is the test valid?"): _validity(result),
        _("The protection rate and Hidden Rate"): _metric(result),
        _("Each release alone, and all together"): together_section(result),
        _("The attacks"): sections.attacks(result),
        _("How much must the attacker know?"): knowledge_section(result),
        _("Would a release that cannot leak do as badly?"): control_blocks(result),
        _("Who is exposed, and through which columns?"): _exposure(result),
        _("Singling out, linkability and inference"): criteria_section(result),
        _("Usefulness"): usefulness_section(result.usefulness, sections.STATISTICS_IN_BRIEF),
        _("Which k do I need?"): chain(_unlike(result, result.sweep), sweep_section(result.sweep)),
        _("Which release is safest?"): chain(
            _unlike(result, result.comparison), comparison_section(result.comparison)
        ),
        _("The evidence and the law"): sections.legal_bearing(result),
    }
    verdict = sections.first_page(result, name, question, _gauges(result))
    risks = chain(sections.cohort(result), sections.risks(result), _none_given_away(result))
    return sections.Parts(name, verdict, risks, annex)


def _gauges(result: ReleaseAudit) -> Iterator[Block]:
    if result.untested:
        yield Text("paragraph", coverage.partial_rate(result.coverage or ()))
    elif result.mia and not is_valid(result):
        yield Text("paragraph", no_valid_rate())
    elif result.mia:
        rates = {variant_name(variant): result.mia[variant] for variant in VARIANTS}
        yield sections.gauges(rates, result.parameters.policy.min_protection)
        role = _(
            "These two rates come from one simple attack on membership (MIA), and the verdict"
            " does not rest on them."
        )
        said = role if result.verdict else "", why_gauges_differ(result), people.rates_note(result)
        yield Text("note", " ".join(filter(None, said)))


def _none_given_away(result: ReleaseAudit) -> Iterator[Block]:
    """What was found is among the verdict's reasons."""
    if result.verdict != "fail" and not result.disclosures:
        yield from disclosure_blocks(result.disclosures)


def _coverage(result: ReleaseAudit) -> Iterator[Block]:
    yield from word_topic(result.findings, "coverage")
    if result.coverage:
        yield coverage.coverage_table(result.coverage, brief=True)
        yield Text("note", coverage.states_note())


def _subject(result: ReleaseAudit) -> Iterator[Block]:
    yield facts.inputs_table(result)
    yield facts.as_table(facts.settings(result))
    yield from word_topic(result.findings, "person_key")
    yield roles_summary(result.columns)
    if notes := word_topic(result.findings, "reading"):
        yield Text("heading", _("How the files were read"))
        yield Bullets(tuple(f"{note.text} {note.detail}".strip() for note in notes))


def _validity(result: ReleaseAudit) -> Iterator[Block]:
    yield from word_topic(result.findings, "validity")
    # A later version's findings have no section of their own.
    yield from (word_finding(f) for f in result.findings if f.code not in KINDS)
    members, holdout = result.inputs["members"], result.inputs["holdout"]
    if result.parameters.quick:
        yield Text(
            "paragraph", _("A quick audit does not check that the holdout resembles the members.")
        )
    elif is_all_clear(result.findings):
        yield Statement(
            "good", _("No overlap, difference of population or swapped file was found.")
        )
    if result.twins and not is_valid(result):
        yield Text("paragraph", twins_sentence(vars(result.twins)))
        yield Text("note", validity.twins_note())
    if members and holdout and all(f.code != "holdout_small" for f in result.findings):
        yield Text("paragraph", sensitivity(detectable_protection(members.size, holdout.size)))


def _metric(result: ReleaseAudit) -> Iterator[Block]:
    view, holdout = result.view, result.inputs["holdout"]
    # The attacks have their own section.
    elsewhere = _("Verdict"), _("Usefulness"), *facts.attack_figures(result)
    yield facts.as_table({k: v for k, v in facts.figures(result).items() if k not in elsewhere})
    notes = (f for f in result.findings if f.code != "unpaired" and is_valid(result))
    yield from word_topic(notes, "view")
    if headline := hidden_rate_headline(result, "normalised"):
        yield headline
    if result.untested or not (view.curves and holdout and is_valid(result)):
        return
    note = _(
        "Bars are widened to hold at least {people} people. The last one includes all greater "
        "distances.",
        people=SMALLEST_GROUP,
    )
    yield Charts(
        tuple(
            Chart(variant_name(v), distance_histograms(view.curves[v].histograms, v))
            for v in VARIANTS
        )
    )
    yield Text("note", note)
    curves = {variant_name(variant): view.curves[variant].roc for variant in VARIANTS}
    limit = result.parameters.policy.min_protection
    yield Charts(
        (
            Chart(
                _("ROC curve"),
                charts.roc_curves(curves, logarithmic=False, holdout_rows=holdout.size),
            ),
            Chart(
                _("Does the answer depend on ncp?"),
                rate_across_ncp(result.views, "normalised", view, limit),
            ),
        )
    )


def _exposure(result: ReleaseAudit) -> Iterator[Block]:
    yield from word_topic(result.findings, "extracts")
    yield from disclosure_blocks(result.disclosures or None)
    yield from (word_finding(f) for f in result.findings if f.code == "members_unmistaken")
    if exposure := result.exposure:
        if groups := named_groups(result.verdict_reasons, exposure.groups + exposure.by_profile):
            yield groups_table(groups)
            yield Text(
                "note",
                _(
                    "Recognised at 1% false alarms. Your limit also applies to each group of at "
                    "least 10 members; no smaller group is named."
                ),
            )
        else:
            yield Text("paragraph", _("No group is more exposed than the other members."))
        if exposure.columns:
            yield leaking_columns_table(exposure.columns)
        else:
            yield Text("paragraph", _("No column leaks on its own."))


def _unlike(result: ReleaseAudit, extra: Sweep | Comparison | None) -> Iterator[Block]:
    """Yield a warning if a sweep or a comparison was judged otherwise than the report."""
    asked = result.parameters
    if extra and (set(extra.known), extra.policy) != (set(asked.known), asked.policy):
        yield Statement(
            "warning",
            _("This section assumes another attacker, or other limits, than the first page."),
            _("Its verdicts can differ for that reason alone."),
        )
