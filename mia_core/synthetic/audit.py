"""From an assessment to the frozen result of an audit."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from mia_core.base.arrays import Ints
from mia_core.base.errors import InputError
from mia_core.base.findings import Finding, about, is_valid_test
from mia_core.base.i18n import _
from mia_core.base.options import Ncp
from mia_core.base.progress import Progress, Stage, run_stages, silent
from mia_core.evidence.accusation import accusations
from mia_core.evidence.attack import most_exposing
from mia_core.evidence.power import FEWEST_HOLDOUT_ROWS
from mia_core.evidence.result import stamp
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.checks import recognition
from mia_core.synthetic.criteria.evaluation import criteria_notes
from mia_core.synthetic.disclosures.result import Disclosure
from mia_core.synthetic.exact_tests import judge_release
from mia_core.synthetic.explanations.by_knowledge import measure_by_knowledge
from mia_core.synthetic.explanations.leaking_tables import leaking_tables
from mia_core.synthetic.exposure import exposed_members, recognised_members
from mia_core.synthetic.judge import Judgement
from mia_core.synthetic.metrics.row_pairing import is_blended
from mia_core.synthetic.metrics.usefulness import Usefulness
from mia_core.synthetic.metrics.view import View
from mia_core.synthetic.question import Question, ask
from mia_core.synthetic.result import Parameters, ReleaseAudit
from mia_core.tables.table import PARTS, Coverage

# The choice of ncp can decide the answer, so a full audit always looks at these too.
_NCP_LADDER: tuple[Ncp, ...] = (2, 3, 5, 10, 20, "all")


def audit_release(
    assessment: Assessment,
    ncp: Ncp,
    question: Question = ask(),
    progress: Progress = silent,
) -> ReleaseAudit:
    """Return the audit of one release. The assessment must have the question's seed."""
    assert assessment.seed == question.seed
    question, views = question.in_study(assessment.study), assessment.views
    components = assessment.population.space.components
    ladder = () if assessment.is_quick else _NCP_LADDER
    wanted = {n: n == views.capped(ncp) for n in map(views.capped, (ncp, *ladder))}

    def measure(n: Ncp, report: Progress) -> None:
        if not views.is_complete(n, whole=wanted[n]):
            report(0, _measuring(assessment, n))
            views.complete(n, whole=wanted[n])

    stages: list[Stage] = [(1, partial(measure, n)) for n in wanted]
    if not assessment.is_quick:
        stages[:0] = _to_verdict(assessment, question)

    def measure_light(_report: Progress) -> object:
        """This takes so little memory that it runs beside the rest on any table."""
        return assessment.findings if assessment.is_quick else _usefulness(assessment)

    heavy = partial(run_stages, stages, cells=assessment.cells)
    results, _light = run_stages([(1, heavy), (0, measure_light)], progress, cells=0)
    found = tuple(views.complete(n, whole=wanted[n]) for n in sorted(wanted, key=components))
    parameters = _parameters(assessment, ncp, question)
    result = _unjudged(assessment, parameters, views.complete(ncp), found, assessment.findings)
    if assessment.is_quick:
        return result
    return replace(_judged(assessment, result, results[0]), usefulness=_usefulness(assessment))


def verdict_alone(
    assessment: Assessment, ncp: Ncp, question: Question, progress: Progress = silent
) -> ReleaseAudit:
    """Return the audit without what no verdict needs: other values of ``ncp``, and usefulness."""
    view = assessment.views.rates(ncp)
    parameters = _parameters(assessment, ncp, question.in_study(assessment.study))
    result = _unjudged(assessment, parameters, view, (view,), assessment.findings)
    stages = _to_verdict(assessment, parameters.question)
    return _judged(assessment, result, run_stages(stages, progress, assessment.cells)[0])


def _to_verdict(assessment: Assessment, question: Question) -> list[Stage]:
    """Return the stages of a verdict. The first gives the judgement."""
    return [
        (20, partial(judge_release, assessment, question)),
        (1, lambda _report: assessment.twins(question.known)),
    ]


def _usefulness(assessment: Assessment) -> Usefulness | None:
    study = assessment.study
    return assessment.usefulness if study.is_compared and study.compared else None


def with_knowledge(
    assessment: Assessment, result: ReleaseAudit, progress: Progress = silent
) -> ReleaseAudit:
    """Return the audit, with what attackers achieve who know only a few columns."""
    points = measure_by_knowledge(assessment, progress) if result.has_valid_attacks else ()
    return replace(result, by_knowledge=points)


def rates_alone(
    assessment: Assessment, ncp: Ncp, question: Question, progress: Progress = silent
) -> ReleaseAudit:
    """Return the rates, to show while the rest is computed. The test's validity is unchecked."""
    if not assessment.views.has_rates(ncp):
        progress(0, _measuring(assessment, ncp))
    view = assessment.views.rates(ncp)
    parameters = replace(_parameters(assessment, ncp, question), quick=True)
    return _unjudged(assessment, parameters, view, (view,), ())


def _parameters(assessment: Assessment, ncp: Ncp, question: Question) -> Parameters:
    reading = assessment.study.reading
    return Parameters(**vars(question), ncp=ncp, quick=assessment.is_quick, reading=reading)


def list_exposed(assessment: Assessment, result: ReleaseAudit) -> pd.DataFrame:
    """Return the members whom this result counts as exposed. That is personal data."""
    is_measured = result.attacks and result.attacks[0].tpr_at_1pct_fpr is not None
    if not (is_measured or result.exposes_members):
        raise InputError(
            "Listing the exposed members needs a full audit and a holdout of at least {rows} rows.",
            rows=FEWEST_HOLDOUT_ROWS,
        )
    reasons, game = result.verdict_reasons, assessment.game(result.parameters.known)
    found = [_copied_members(assessment, reasons)] if about(reasons, "copying") else []
    scope = ""
    if game and is_valid_test(result.findings):
        attacks = [most_exposing(game.attacks).name] if result.is_leak_detected else []
        if result.exposure and (result.exposure.groups or about(reasons, "groups")):
            attacks.append(result.exposure.attack)
        has_leaders = bool(about((*reasons, *result.findings), "leaders"))
        recognised, scope = recognised_members(game, attacks, with_leaders=has_leaders)
        found.append(recognised)
    return exposed_members(assessment.study, assessment.disclosures.found, found, scope)


def _copied_members(assessment: Assessment, reasons: Sequence[Finding]) -> Ints:
    if "holdout" not in assessment.study.tables:
        rows = assessment.identities
        return np.flatnonzero(np.isin(rows["members"], rows["synthetic"]))
    exact, near = assessment.copied_people()
    has_near = any(reason.code == "too_many_near_copies" for reason in reasons)
    candidates = assessment.population.candidates
    return np.sort(candidates.origins[(exact | (near & has_near)) & candidates.is_member])


def _unjudged(
    assessment: Assessment,
    parameters: Parameters,
    view: View,
    views: tuple[View, ...],
    findings: tuple[Finding, ...],
) -> ReleaseAudit:
    study = assessment.study
    return ReleaseAudit(
        **stamp(),
        parameters=parameters,
        inputs={part: study.inputs.get(part) for part in PARTS},
        columns=study.columns,
        coverage=study.coverage,
        mia=view.mia,
        hidden_rate=view.hidden_rate,
        local_cloaking=view.local_cloaking,
        copies=assessment.copies,
        findings=findings + view.findings,
        views=views,
    )


def _judged(assessment: Assessment, result: ReleaseAudit, judgement: Judgement) -> ReleaseAudit:
    study, question = assessment.study, result.parameters.question
    known, policy = question.known, question.policy
    # These say what the verdict rests on. None is weighed again.
    notes, is_valid = [*judgement.about_control], is_valid_test(judgement.findings)
    if judgement.attacks:
        notes += [Finding("partial_attacker", {"columns": known})] if known else []
        notes += criteria_notes(study, assessment.population.candidates, question)
    notes += about(judgement.findings, "extracts")
    notes += [judgement.epsilon.finding] if judgement.epsilon else []
    notes += assessment.order_notice
    if judgement.verdict.outcome == "fail" and study.inputs["members"].tables:
        notes.append(
            Finding("tables_leaking", {"tables": leaking_tables(assessment, judgement, known)})
        )
    if is_valid:
        notes += [each.finding for each in recognition.observe(assessment, known)]
    notes += assessment.population.sampling_notice
    twins = assessment.twins(known)
    tables = study.member_rows, study.tables["synthetic"]
    disclosures = tuple(each.public for each in assessment.disclosures.found)
    return replace(
        with_verdict(result, judgement),
        twins=twins.result(policy) if twins else None,
        extract=assessment.extract(question),
        disclosures=disclosures,
        coverage=_without_disclosed_levels(study.coverage, disclosures),
        findings=(*result.findings, *notes),
        exposure=assessment.exposure(policy, known) if is_valid else None,
        control=judgement.control,
        epsilon=judgement.epsilon,
        resembles_avatars=assessment.is_paired and is_blended(*tables),
    )


def with_verdict(result: ReleaseAudit, judgement: Judgement) -> ReleaseAudit:
    return replace(
        result,
        verdict=judgement.verdict.outcome,
        verdict_reasons=judgement.verdict.reasons,
        p_value=judgement.p_value,
        membership_verdict=judgement.membership.outcome,
        criteria=judgement.criteria,
        attacks=judgement.attacks,
        accusations=accusations(judgement.attacks, result.parameters.prior),
    )


def _without_disclosed_levels(
    coverage: tuple[Coverage, ...], disclosures: tuple[Disclosure, ...]
) -> tuple[Coverage, ...]:
    """Return it with numbers for the headers of a one-hot group that holds someone's own level."""
    columns = {each.column for each in disclosures}
    return tuple(
        replace(entry, column=f"{entry.real} ({place})")
        if entry.matched_by == "indicators" and entry.real in columns
        else entry
        for place, entry in enumerate(coverage, start=1)
    )


def _measuring(assessment: Assessment, ncp: Ncp) -> str:
    count = assessment.population.space.components(ncp)
    return _("Measuring distances (components: {count})", count=count)
