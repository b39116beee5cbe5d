"""The frozen result of a generator's audit. Its fields are the keys of the saved report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from mia_core.base.findings import Finding
from mia_core.evidence.accusation import Accusation
from mia_core.evidence.attack import AttackEvidence
from mia_core.evidence.epsilon import Epsilon
from mia_core.evidence.result import Report
from mia_core.evidence.verdict import Outcome
from mia_core.synthetic.copies.twins import Twins
from mia_core.synthetic.criteria.result import Criteria
from mia_core.synthetic.disclosures.result import Disclosure
from mia_core.synthetic.metrics.usefulness import Usefulness
from mia_core.synthetic.question import Question
from mia_core.tables.table import Column, Coverage, Input, Part, Reading


@dataclass(frozen=True)
class Method:
    """How the rounds' releases were made."""

    # A built-in generator's name, or else function, command or vendor.
    kind: str
    # That of the function, of the command's program, or of the vendor's zip file.
    name: str | None = None
    settings: Mapping[str, int | str] = field(default_factory=dict)

    @property
    def is_foreign(self) -> bool:
        """Whether someone else's program made them, perhaps from more than the members."""
        return self.kind in ("function", "command", "vendor")


@dataclass(frozen=True, kw_only=True)
class RoundsParameters(Question):
    rounds: int
    folds: int
    reading: Reading


@dataclass(frozen=True, kw_only=True, repr=False)
class GeneratorAudit(Report):
    """About a method, with these settings, on this cohort. It holds aggregates only."""

    kind: Literal["generator"] = "generator"
    generator: Method
    parameters: RoundsParameters
    # The members are the whole cohort, and the release the delivered one, if any.
    inputs: Mapping[Part, Input | None]
    # How many people the attacks scored: everyone, or a sample of a large cohort.
    people_scored: int
    # Those of the first round.
    columns: tuple[Column, ...]
    coverage: tuple[Coverage, ...]
    verdict: Outcome
    verdict_reasons: tuple[Finding, ...]
    p_value: float
    membership_verdict: Outcome
    criteria: Criteria | None
    attacks: tuple[AttackEvidence, ...]
    accusations: tuple[Accusation, ...]
    # The strongest attack's.
    auc_by_dealing: tuple[float, ...]
    # People recognised in at least half of their rounds as a member; None unless a leak was found.
    often_recognised: int | None
    # Of the delivered release.
    twins: Twins | None
    # Of the round whose usefulness is the median.
    usefulness: Usefulness
    findings: tuple[Finding, ...]
    # In the rounds' releases or the delivered one. None in a report from before that search.
    disclosures: tuple[Disclosure, ...] | None = None
    # None without a claim.
    epsilon: Epsilon | None = None
