"""One release in brief: its privacy beside its usefulness."""

from dataclasses import dataclass

from mia_core.base.findings import Finding
from mia_core.evidence.attack import AttackEvidence, Interval, most_exposing, strongest
from mia_core.evidence.auc import Rate
from mia_core.evidence.verdict import Outcome
from mia_core.synthetic.assessment import Judgement
from mia_core.synthetic.metrics.usefulness import Usefulness
from mia_core.synthetic.metrics.view import ByVariant, View


@dataclass(frozen=True)
class Appraisal:
    """Without attacks, as in a quick sweep, there is no verdict and none of its figures."""

    mia: ByVariant[Rate] | None
    hidden_rate: float | None
    local_cloaking: float | None
    usefulness: Usefulness
    verdict: Outcome | None = None
    verdict_reasons: tuple[Finding, ...] = ()
    p_value: float | None = None
    strongest: AttackEvidence | None = None
    # The best share of members recognised at 1% false alarms, over all attacks.
    exposed: float | None = None
    exposed_interval: Interval | None = None
    # Some released columns are untested, and the figures are those of the others.
    is_partial: bool = False

    @property
    def privacy(self) -> Rate | None:
        """Protection against the strongest attack, or else the normalised rate."""
        return self.strongest.rate if self.strongest else self.mia.normalised if self.mia else None


def appraise(view: View, usefulness: Usefulness, judgement: Judgement | None) -> Appraisal:
    figures = view.mia, view.hidden_rate, view.local_cloaking, usefulness
    if judgement is None:
        return Appraisal(*figures)
    exposing = most_exposing(judgement.attacks)
    return Appraisal(
        *figures,
        verdict=judgement.verdict.outcome,
        verdict_reasons=judgement.verdict.reasons,
        p_value=judgement.p_value,
        strongest=strongest(judgement.attacks),
        exposed=exposing.tpr_at_1pct_fpr,
        exposed_interval=exposing.tpr_at_1pct_fpr_interval,
    )
