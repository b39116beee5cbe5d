"""A sweep, in words and tables."""

import math

from mia_core.base.i18n import _, number, percent
from mia_core.base.options import COMFORTABLE_HOLDOUT
from mia_core.generators.registry import GENERATORS, generator_kind
from mia_core.report.common.blocks import Statement, TextTable
from mia_core.report.common.terms import figure_text
from mia_core.report.common.verdict import (
    TONES,
    attacker_sentence,
    criteria_under,
    loosened_limits,
    outcome_name,
    policy_limits,
)
from mia_core.report.criteria.section import criteria_by_release
from mia_core.report.findings.recipes import recipe_name
from mia_core.report.findings.wording import word_finding
from mia_core.report.release.appraisals import appraisals_table, usefulness_table
from mia_core.report.release.usefulness import with_usefulness
from mia_core.synthetic.metrics.usefulness import Usefulness
from mia_core.synthetic.search.evaluation import AuditedFile
from mia_core.synthetic.sweep_result import Band, Remedy, Sweep, SweepPoint


def method_notice(generator: str) -> str:
    return _(generator_kind(generator).notice) if generator in GENERATORS else ""


def recommendation(sweep: Sweep, file: AuditedFile | None = None) -> Statement:
    """Return the sweep's answer. It is green only if the ``file`` of that k, if made, passes."""
    advice = _advice(sweep, file)
    if sweep.recommendation.status == "not_judged":
        return advice
    details = [advice.detail, attacker_sentence(sweep.known)]
    details.append(loosened_limits(sweep.policy) if sweep.recommendation.k else "")
    return Statement(advice.tone, advice.text, " ".join(filter(None, details)))


def file_statement(file: AuditedFile) -> Statement:
    """Return this very file's verdict. A pass is green only if an upload of it would pass too."""
    outcome, tone = file.verdict.outcome, TONES[file.verdict.outcome]
    text = _(
        "This file was read back and audited. Its verdict: {verdict}. Its usefulness: {usefulness} "
        "out of 100.",
        verdict=outcome_name(outcome),
        usefulness=number(file.usefulness.overall),
    )
    details = [f"{s.text} {s.detail}".strip() for s in map(word_finding, file.verdict.reasons[:1])]
    if file.confirmed_on == "rounds" and outcome == "pass":
        tone, details = "warning", [passed_by_rounds()]
    return with_usefulness(Statement(tone, text, " ".join(details)), file.usefulness)


def passed_by_rounds() -> str:
    return _(
        "That pass comes from rounds, which judge the method. Without a large holdout, a file that "
        "is audited alone is inconclusive at best. For a report to file, give it as the delivered "
        "release of rounds with this k."
    )


def _found(sweep: Sweep, k: int, usefulness: Usefulness, file: AuditedFile | None) -> Statement:
    if file and file.verdict.outcome != "pass":
        text = _(
            "k = {k} is the smallest value tried that meets your limits, but no file has passed.",
            k=k,
        )
        got = _("Its file: {verdict}.", verdict=outcome_name(file.verdict.outcome))
        step = _("Do not share that file: try a larger k.")
        if file.verdict.outcome == "inconclusive":
            step = word_finding(file.verdict.reasons[0]).detail
        return Statement("warning", text, f"{got} {step}")
    if sweep.inputs["holdout"].rows < COMFORTABLE_HOLDOUT:
        text = _("k = {k} is the smallest value tried that meets your limits.", k=k)
        return Statement("warning", text, passed_by_rounds())
    usefulness = file.usefulness if file else usefulness
    detail = _(
        "It passed on every repeat and again on a fresh seed, with a usefulness of "
        "{usefulness} out of 100.",
        usefulness=number(usefulness.overall),
    )
    own = _("So did the file below.") if file else _("Audit each new file before you share it.")
    text = _("Use k = {k}: it is the smallest value tried that meets your limits.", k=k)
    return with_usefulness(Statement("good", text, f"{detail} {own}"), usefulness)


def _advice(sweep: Sweep, file: AuditedFile | None) -> Statement:
    advice, largest = sweep.recommendation, sweep.points[-1].k
    if advice.k is not None and advice.confirmation:
        return _found(sweep, advice.k, advice.confirmation.usefulness, file)
    if advice.status == "not_judged":
        return Statement(
            "info",
            _("A quick sweep runs no attack, so it recommends no k."),
            _("Run the sweep with the attacks before you choose."),
        )
    helpful = [remedy_name(r) for r in sweep.remedies if r.appraisal.verdict == "pass"]
    if helpful:
        further = _(
            "One more change met them in a first trial: {remedy}. Its "
            "download gets a verdict of its own.",
            remedy=helpful[0],
        )
    else:
        further = _("No other remedy was shown to meet them.") if sweep.remedies else ""
    if advice.status == "none":
        return Statement("bad", _("No k up to {k} meets your limits.", k=largest), further)
    reasons = [f"{s.text} {s.detail}".strip() for s in map(word_finding, advice.reasons[:1])]
    text = _("No k up to {k} could be shown to meet your limits.", k=largest)
    passed = [unconfirmed(sweep, point) for point in sweep.points if point.verdict == "pass"]
    return Statement("warning", text, " ".join([*passed[-1:], *reasons, further]).strip())


def unconfirmed(sweep: Sweep, point: SweepPoint) -> str:
    """Why a k that passed is not the one that is advised."""
    if point.verdict != "pass" or point.k >= (sweep.recommendation.k or math.inf):
        return ""
    return _("k = {k} passed on every repeat, but not again on a fresh seed.", k=point.k)


def remedy_name(remedy: Remedy) -> str:
    if remedy.steps:
        return f"k = {remedy.k}{_('; ')}{recipe_name(map(vars, remedy.steps[1:]))}"
    # These are in sweeps that version 0.2 saved.
    names = {
        "round": _("rounding {columns} to steps of one standard deviation", columns=remedy.columns),
        "drop": _("removing {columns} from the release", columns=remedy.columns),
        "remove": _(
            "removing the {share} of rows that sit nearest to one member", share=percent(0.2)
        ),
    }
    return f"k = {remedy.k}, {names.get(remedy.kind, remedy.kind)}"


def sweep_table(sweep: Sweep) -> TextTable:
    def band(values: Band | None) -> str:
        return figure_text(values.mean, values.interval, 0) if values else "–"

    header = ("k", _("Verdict"), _("Strongest attack"), _("Normalised MIA"), _("Raw MIA"))
    return TextTable(
        (*header, "Hidden Rate", _("Local cloaking"), _("Usefulness")),
        tuple(
            (
                number(point.k),
                outcome_name(point.verdict) if point.verdict else "–",
                *map(band, (point.strongest_attack, point.normalised, point.raw)),
                *(
                    number(b.mean, 1) if b else "–"
                    for b in (point.hidden_rate, point.local_cloaking, point.overall_usefulness)
                ),
            )
            for point in sweep.points
        ),
    )


def sweep_criteria_table(sweep: Sweep) -> TextTable | None:
    """Of each k, the repeat that did worst."""
    worst = {
        number(p.k): next(criteria_under(r) for r in p.repeats if r.verdict == p.verdict)
        for p in sweep.points
    }
    own = {_("Your release"): sweep.own_release.criteria} if sweep.own_release else {}
    return criteria_by_release("k", worst | own)


def sweep_limits(sweep: Sweep) -> list[str]:
    return policy_limits(sweep.policy, criteria=sweep.points[0].repeats[0].criteria)


def remedies_table(sweep: Sweep) -> TextTable:
    k = sweep.remedies[0].k
    unchanged = next(point.repeats[0] for point in sweep.points if point.k == k)
    rows = {_("k = {k}, unchanged", k=k): unchanged}
    return appraisals_table(
        _("Remedy"), rows | {remedy_name(r): r.appraisal for r in sweep.remedies}
    )


def sweep_usefulness_table(sweep: Sweep) -> TextTable:
    return usefulness_table("k", {number(p.k): p.repeats[0].usefulness for p in sweep.points})
