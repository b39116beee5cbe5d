"""From the scores of any model to a verdict."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa

from mia_core.base import significance
from mia_core.base.arrays import Floats, Ints, Mask
from mia_core.base.findings import Finding, is_valid_test
from mia_core.base.policy import DEFAULT_PRIOR, Policy
from mia_core.evidence.accusation import accusations
from mia_core.evidence.attack import AttackEvidence, weigh_attack
from mia_core.evidence.p_values import overall_p_value
from mia_core.evidence.power import check_size, way_out
from mia_core.evidence.result import stamp
from mia_core.evidence.shareable.histogram import histograms
from mia_core.evidence.verdict import decide
from mia_core.models.attacks import CALIBRATED, MODEL_ATTACKS
from mia_core.models.extraction_limit import check_extraction
from mia_core.models.result import (
    Baseline,
    Extraction,
    Fit,
    ModelAudit,
    ModelExposure,
    ModelParameters,
    Subject,
)
from mia_core.models.validity import check_sets
from mia_core.synthetic.groups import Groups
from mia_core.tables.table import Column, Input, Part, Reading, Table


@dataclass(frozen=True)
class Traits:
    """What the records can be grouped by: one row a record."""

    table: Table
    levels: Mapping[str, pa.Array]
    target: str | None


@dataclass(frozen=True, kw_only=True)
class ScoredModel:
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
    traits: Traits | None = None
    reading: Reading | None = None
    households: Ints | None = None

    def judge(self, policy: Policy = Policy(), prior: float = DEFAULT_PRIOR) -> ModelAudit:
        members, holdout = self._split("loss")
        findings = (
            *check_sets(self.baselines, self.attacks, members, holdout, policy),
            *check_size(len(members), len(holdout), is_model=True),
            *self.findings,
        )
        if not CALIBRATED & self.scores.keys():
            findings += (Finding("uncalibrated"),)
        weighed, exposure = [*findings], None
        if is_valid_test(findings):
            weighed += check_extraction(self.extraction, policy) + self._calibration()
            if groups := self._groups:
                weighed += groups.findings(policy, of="model")
                exposure = ModelExposure(*groups.listed(policy))
        step = way_out(len(members), len(holdout), is_model=True)
        verdict = decide(self.attacks, self.p_value, policy, weighed, step)
        return ModelAudit(
            **stamp(),
            model=self.subject,
            parameters=ModelParameters(self.seed, policy, prior, self.reading),
            inputs=self.inputs,
            columns=self.columns,
            verdict=verdict.outcome,
            verdict_reasons=verdict.reasons,
            p_value=self.p_value,
            findings=findings,
            attacks=self.attacks,
            accusations=accusations(self.attacks, prior),
            blind_baselines=self.baselines,
            fit=self.fit,
            losses=histograms(members, holdout) if self.scores["loss"].min() >= 0 else None,
            extraction=self.extraction,
            exposure=exposure,
        )

    def scores_of(self, attack: str) -> tuple[Ints, Floats]:
        return np.arange(len(self.is_member)), self.scores[attack]

    @cached_property
    def attacks(self) -> tuple[AttackEvidence, ...]:
        """The loss attack comes first."""
        ran = (kind for kind in MODEL_ATTACKS if kind.name in self.scores)
        return tuple(weigh_attack(kind.name, kind.knows, *self._split(kind.name)) for kind in ran)

    @cached_property
    def p_value(self) -> float:
        return overall_p_value(map(self._split, self.scores))

    @cached_property
    def _groups(self) -> Groups | None:
        if not (traits := self.traits):
            return None
        return Groups.of_model(self, traits.table, traits.levels, traits.target)

    def _split(self, attack: str) -> tuple[Floats, Floats]:
        return self.scores[attack][self.is_member], self.scores[attack][~self.is_member]

    def _calibration(self) -> list[Finding]:
        """A leak that the plain loss sees is the tip of a larger one, which others should see."""
        calibrated = [attack.auc for attack in self.attacks if attack.name in CALIBRATED]
        if not calibrated:
            return [Finding("leak_uncalibrated")] if self.p_value < significance.DETECTION else []
        is_seen = overall_p_value([self._split("loss")]) < significance.DETECTION
        is_useless = is_seen and max(calibrated) <= self.attacks[0].auc
        return [Finding("calibration_useless")] if is_useless else []
