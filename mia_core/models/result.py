"""The frozen result of a model audit. Its fields are the keys of the saved report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from mia_core.base.findings import Finding
from mia_core.base.policy import Policy
from mia_core.evidence.accusation import Accusation
from mia_core.evidence.attack import AttackEvidence, Interval
from mia_core.evidence.auc import Rate
from mia_core.evidence.result import Report
from mia_core.evidence.shareable.histogram import Histograms
from mia_core.evidence.verdict import Outcome
from mia_core.synthetic.groups import Group
from mia_core.tables.table import Column, Input, Part, Reading

Settings: TypeAlias = Mapping[str, str | int | float | None]


@dataclass(frozen=True)
class Subject:
    """The model that was audited. ``sha256`` is that of a language model's weights."""

    kind: Literal["scores", "classifier", "language_model"]
    name: str
    sha256: str | None = None
    settings: Settings = field(default_factory=dict)


@dataclass(frozen=True)
class ModelParameters:
    seed: int
    policy: Policy
    prior: float
    # How the tables were read. None for texts, and in reports older than this key.
    reading: Reading | None = None


@dataclass(frozen=True)
class Baseline:
    """How well the two sets are told apart without the audited model."""

    method: Literal["words", "values", "reference"]
    rows: int
    auc: float
    auc_interval: Interval
    p_value: float


@dataclass(frozen=True)
class Fit:
    """How well the model does on each set. ``error`` is the mean gap, in the target's unit."""

    metric: Literal["accuracy", "loss", "error"]
    members: float
    holdout: float


@dataclass(frozen=True)
class Recovered:
    """How many texts of each set came out word for word, of those that were long enough to."""

    members: int
    members_tested: int
    holdout: int
    holdout_tested: int


@dataclass(frozen=True)
class Sampling:
    samples: int
    recovered: Recovered
    # The samples that copy a member, among the hundred of lowest perplexity.
    copies_in_top_100: int


@dataclass(frozen=True)
class Extraction:
    """A part is None if it was not tried."""

    completion: Recovered | None = None
    sampling: Sampling | None = None

    @property
    def counts(self) -> dict[str, Recovered]:
        found = {
            "extraction": self.completion,
            "sampling": self.sampling and self.sampling.recovered,
        }
        return {method: counts for method, counts in found.items() if counts}


@dataclass(frozen=True)
class Standing:
    """An audit in short: its strongest attack, the share of members extracted, its usefulness."""

    verdict: Outcome
    attack: str
    rate: Rate
    tpr_at_1pct_fpr: float | None
    extracted: float | None
    holdout_fit: float
    verdict_reasons: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class DefenceTrial:
    """The same attacks, without and with these settings."""

    settings: Mapping[str, float]
    before: Standing
    after: Standing
    # What the accountant counted, under differential privacy.
    epsilon_spent: float | None = None
    delta: float | None = None
    # The members that deduplication took out. ``after`` is about those that remain.
    removed: int | None = None
    # What the attacks show that epsilon to be at least, at 95%.
    epsilon_lower_bound: float | None = None


@dataclass(frozen=True)
class ModelExposure:
    """Members that ``attack`` recognises at one threshold, set for 1% false alarms."""

    attack: str
    by_class: tuple[Group, ...]
    groups: tuple[Group, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class ModelAudit(Report):
    """Holds aggregates only: no record, no extracted text and no score of one person."""

    kind: Literal["model"] = "model"
    model: Subject
    parameters: ModelParameters
    inputs: Mapping[Part, Input]
    columns: tuple[Column, ...] = ()
    verdict: Outcome
    verdict_reasons: tuple[Finding, ...]
    p_value: float
    findings: tuple[Finding, ...]
    attacks: tuple[AttackEvidence, ...]
    accusations: tuple[Accusation, ...]
    blind_baselines: tuple[Baseline, ...]
    fit: Fit
    # None when some losses are negative.
    losses: Histograms | None
    extraction: Extraction = Extraction()
    exposure: ModelExposure | None = None
    # The verdict above is that of the model without them.
    defences: tuple[DefenceTrial, ...] = ()

    def records(self, part: Part) -> int:
        """How many different records the set has."""
        about = {f.code: f.values for f in self.findings if f.values.get("table") == part}
        if "rows_grouped" in about:
            return int(about["rows_grouped"]["records"])
        return self.inputs[part].rows - int(about.get("repeated_texts", {}).get("texts", 0))
