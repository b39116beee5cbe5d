"""From the scores of any model to a verdict."""

import datetime
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from importlib.metadata import version

from scipy import stats

from mia_core.base.arrays import Floats, Mask
from mia_core.base.findings import Finding, is_valid_test
from mia_core.base.policy import DEFAULT_PRIOR, Policy
from mia_core.evidence.accusation import accusations
from mia_core.evidence.attack import AttackEvidence, strongest, weigh_attack
from mia_core.evidence.histogram import histograms
from mia_core.evidence.power import check_size
from mia_core.evidence.significance import excess_p_value, overall_p_value
from mia_core.evidence.verdict import SIGNIFICANCE, decide
from mia_core.models.result import Baseline, Extraction, Fit, ModelAudit, ModelParameters, Subject
from mia_core.tables.table import Column, Input, Part

# What each attacker needs besides the record.
KNOWS = {
    "loss": "losses",
    "zlib": "losses",
    "min_k": "tokens",
    "min_k_plus": "tokens",
    "reference": "reference",
    "reference_mean": "reference",
    "neighbour": "rewordings",
    "lira": "shadows",
    "lira_offline": "shadows",
    "rmia": "shadows",
}
_CALIBRATED = {"reference", "lira", "rmia"}
# As for tables: one false alarm in two hundred, and no difference too small to move a verdict.
_SURELY = 0.005
_SMALLEST_GAP = 0.05


@dataclass(frozen=True, kw_only=True)
class Trial:
    """``scores`` has one array an attack, ``loss`` included. A lower score means "member"."""

    subject: Subject
    inputs: Mapping[Part, Input]
    seed: int
    is_member: Mask
    scores: Mapping[str, Floats]
    fit: Fit
    baselines: tuple[Baseline, ...]
    findings: tuple[Finding, ...]
    columns: tuple[Column, ...] = ()
    extraction: Extraction = field(default_factory=Extraction)

    def judge(self, policy: Policy = Policy(), prior: float = DEFAULT_PRIOR) -> ModelAudit:
        members, holdout = self._split("loss")
        findings = (
            *self._validity(policy),
            *check_size(len(members), len(holdout)),
            *self.findings,
        )
        if not _CALIBRATED & self.scores.keys():
            findings += (Finding("uncalibrated"),)
        weighed = [*findings]
        if is_valid_test(findings):
            weighed += self._extracted(policy) + self._calibration()
        verdict = decide(self._attacks, self._p_value, policy, weighed, len(holdout))
        return ModelAudit(
            version=version("mia-dashboard"),
            date=datetime.date.today().isoformat(),
            model=self.subject,
            parameters=ModelParameters(self.seed, policy, prior),
            inputs=self.inputs,
            columns=self.columns,
            verdict=verdict.outcome,
            verdict_reasons=verdict.reasons,
            p_value=self._p_value,
            findings=findings,
            attacks=self._attacks,
            accusations=accusations(self._attacks, prior),
            blind_baselines=self.baselines,
            fit=self.fit,
            losses=histograms(members, holdout) if self.scores["loss"].min() >= 0 else None,
            extraction=self.extraction,
        )

    @cached_property
    def _attacks(self) -> tuple[AttackEvidence, ...]:
        """The loss attack comes first."""
        names = (name for name in KNOWS if name in self.scores)
        return tuple(weigh_attack(name, KNOWS[name], *self._split(name)) for name in names)

    @cached_property
    def _p_value(self) -> float:
        return overall_p_value(map(self._split, self.scores))

    def _split(self, attack: str) -> tuple[Floats, Floats]:
        return self.scores[attack][self.is_member], self.scores[attack][~self.is_member]

    def _calibration(self) -> list[Finding]:
        """A leak that the plain loss sees is the tip of a larger one, which others should see."""
        calibrated = [attack.auc for attack in self._attacks if attack.name in _CALIBRATED]
        if not calibrated:
            return [Finding("leak_uncalibrated")] if self._p_value < SIGNIFICANCE else []
        is_seen = overall_p_value([self._split("loss")]) < SIGNIFICANCE
        is_useless = is_seen and max(calibrated) <= self._attacks[0].auc
        return [Finding("calibration_useless")] if is_useless else []

    def _validity(self, policy: Policy) -> list[Finding]:
        rate = strongest(self._attacks).rate
        best = max(rate.auc, 1 - rate.auc)
        for baseline in self.baselines:
            # Twins on opposite sides teach a learner the wrong answer for each other.
            if 1 - baseline.p_value < _SURELY and baseline.auc <= 0.5 - _SMALLEST_GAP:
                return [Finding("sets_mirrored", {"auc": baseline.auc})]
            separates = baseline.p_value < _SURELY and baseline.auc >= 0.5 + _SMALLEST_GAP
            # A fainter difference still spoils a failure that it could account for.
            explains = baseline.p_value < SIGNIFICANCE and baseline.auc_interval[1] >= best
            if separates or (explains and rate.protection < policy.min_protection):
                return [
                    Finding("blind_separates", {"method": baseline.method, "auc": baseline.auc})
                ]
        auc = self._attacks[0].auc
        # Training does not raise the loss of what it trains on: the input is upside down.
        if auc < 0.5 - _SMALLEST_GAP and stats.mannwhitneyu(*self._split("loss")).pvalue < _SURELY:
            return [Finding("members_fit_worse", {"auc": auc})]
        return []

    def _extracted(self, policy: Policy) -> list[Finding]:
        """Extractions over the limit, whether or not chance could explain them."""
        findings = []
        for method, found in self.extraction.counts.items():
            sizes = max(found.members_tested, 1), max(found.holdout_tested, 1)
            if 100 * (found.members / sizes[0] - found.holdout / sizes[1]) <= policy.max_copies:
                continue
            values = {"method": method, **asdict(found)}
            p_value = excess_p_value(found.members, sizes[0], found.holdout, sizes[1])
            if p_value * len(self.extraction.counts) < SIGNIFICANCE:
                findings.append(Finding("texts_extracted", values))
            else:
                findings.append(Finding("extraction_unconfirmed", values))
        return findings
