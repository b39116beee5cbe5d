"""From the rounds to the frozen result, and to the list of those whom they recognise."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mia_core.base import significance
from mia_core.base.arrays import Floats
from mia_core.base.findings import Finding, about
from mia_core.base.progress import Progress, silent
from mia_core.evidence.accusation import accusations
from mia_core.evidence.attack import strongest
from mia_core.evidence.dealings import FOLDS
from mia_core.evidence.epsilon import Epsilon, Scored, weigh_claim
from mia_core.evidence.result import stamp
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.disclosures.result import Disclosure
from mia_core.synthetic.exact_tests import judge_release
from mia_core.synthetic.judge import Judgement, judge
from mia_core.synthetic.rounds.cohort import Cohort, duplicates_notice
from mia_core.synthetic.rounds.likeness import check_likeness
from mia_core.synthetic.rounds.origins import check_origins, merged_findings
from mia_core.synthetic.rounds.pooling import Pooled
from mia_core.synthetic.rounds.result import GeneratorAudit, RoundsParameters
from mia_core.synthetic.rounds.running import Rounds


def judge_rounds(
    rounds: Rounds, delivered: Assessment | None = None, progress: Progress = silent
) -> Judgement:
    """Play the rounds that are missing, and return their verdict.

    ``delivered`` is a release that is said to come from the whole cohort, by the same method.
    """
    pooled, question = rounds.run(progress), rounds.question
    is_vendor = rounds.source.method.kind == "vendor"
    findings = merged_findings(pooled.rounds, is_vendor=is_vendor)
    if rounds.cohort.real["members"].households is None:
        findings += duplicates_notice(rounds.dealings.units)
    if is_vendor:
        findings += check_origins(pooled.dealings, pooled.blind)
    if question.known:
        findings.append(Finding("partial_attacker", {"columns": question.known}))
    if len(rounds.tracked) < len(rounds.dealings.units):
        findings.append(Finding("rounds_sampled", {"people": len(rounds.tracked)}))
    if delivered:
        reasons = judge_release(delivered, replace(question, epsilon=None)).verdict.reasons
        said = *reasons, *about(delivered.findings, "declarations"), *delivered.order_notice
        findings += [f for f in said if f.code != "no_holdout" and f not in findings]
        findings += check_likeness(delivered, [each.summary.profile for each in pooled.rounds])
    epsilon = _claim_tested(rounds)
    findings += [epsilon.finding] if epsilon else []
    return replace(judge(pooled, question.policy, findings), epsilon=epsilon)


def _claim_tested(rounds: Rounds) -> Epsilon | None:
    """Return the bound from the canaries, if there are any, and from the cohort's own people."""
    claim, canaries, pooled = rounds.question, rounds.canaries, rounds.pooled
    if claim.epsilon is None:
        return None
    # The rounds of one dealing are tied to one another, so only the first of each counts.
    is_in, units = ~pooled.dealings.is_out[::FOLDS], pooled.dealings.units
    apart = (units + len(units) * np.arange(len(is_in))[:, None]).ravel()
    attacks = [Scored.of_people(r[::FOLDS].ravel(), is_in.ravel(), apart) for r in pooled.blind]
    found = weigh_claim(
        [*(canaries.attacks if canaries else ()), *attacks], claim.epsilon, claim.delta
    )
    if canaries is None:
        return found
    return replace(found, canaries=canaries.canaries, canary_rounds_missing=canaries.rounds_missing)


def audit_rounds(
    cohort: Cohort, rounds: Rounds, delivered: Assessment | None = None, progress: Progress = silent
) -> GeneratorAudit:
    """Return the judgement of the rounds, as a report."""
    judgement = judge_rounds(rounds, delivered, progress)
    pooled, question = rounds.pooled, rounds.question
    summaries = [each.summary for each in pooled.rounds]
    disclosures = [Disclosure(**found.values) for found in about(judgement.findings, "disclosed")]
    disclosures += [each.public for each in delivered.disclosures.found] if delivered else []
    assert pooled.p_value is not None
    is_detected = pooled.p_value < significance.DETECTION
    is_found = is_detected and pooled.attacks[0].tpr_at_1pct_fpr is not None
    twins = delivered.twins(question.known) if delivered else None
    by_usefulness = sorted(
        filter(None, (each.usefulness for each in summaries)), key=lambda u: u.overall
    )
    return GeneratorAudit(
        **stamp(),
        generator=rounds.source.method,
        parameters=RoundsParameters(
            **vars(question), rounds=len(summaries), folds=FOLDS, reading=cohort.reading
        ),
        inputs={
            "members": cohort.study.inputs["members"],
            "synthetic": delivered.study.inputs["synthetic"] if delivered else None,
        },
        people_scored=len(rounds.tracked),
        columns=summaries[0].columns,
        coverage=summaries[0].coverage,
        verdict=judgement.verdict.outcome,
        verdict_reasons=judgement.verdict.reasons,
        p_value=pooled.p_value,
        membership_verdict=judgement.membership.outcome,
        criteria=judgement.criteria,
        attacks=pooled.attacks,
        accusations=accusations(pooled.attacks, question.prior),
        auc_by_dealing=pooled.auc_by_dealing(strongest(pooled.attacks).name),
        often_recognised=int((_risks(pooled) >= 0.5).sum()) if is_found else None,
        twins=twins.result(question.policy) if twins else None,
        disclosures=tuple(dict.fromkeys(disclosures)),
        usefulness=by_usefulness[len(summaries) // 2],
        findings=judgement.findings,
        epsilon=judgement.epsilon,
    )


def list_risks(cohort: Cohort, pooled: Pooled, result: GeneratorAudit) -> pd.DataFrame:
    """Return personal data: if a leak was found, all who were recognised, the most often first."""
    risks = _risks(pooled) * (result.often_recognised is not None or result.verdict == "fail")
    order = np.argsort(-risks, kind="stable")[: np.count_nonzero(risks)]
    label = f"PERSONAL DATA: {cohort.person or 'row of the cohort'}"
    share = "share of their rounds in which they were recognised"
    return pd.DataFrame({label: cohort.names(pooled.tracked[order]), share: risks[order].round(2)})


def _risks(pooled: Pooled) -> Floats:
    return pooled.times_recognised() / (len(pooled.rounds) * (1 - 1 / FOLDS))
