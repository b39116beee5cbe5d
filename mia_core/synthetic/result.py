"""The frozen result of a release audit. Its fields are the keys of the saved report."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal, Self

from mia_core.base import significance
from mia_core.base.findings import Finding, about, is_valid_test
from mia_core.base.options import Ncp
from mia_core.evidence.accusation import Accusation
from mia_core.evidence.attack import AttackEvidence
from mia_core.evidence.auc import Rate
from mia_core.evidence.epsilon import Epsilon
from mia_core.evidence.result import Report
from mia_core.evidence.verdict import Outcome
from mia_core.synthetic.comparison import Comparison, Entry
from mia_core.synthetic.controls.result import Control
from mia_core.synthetic.copies.extract import Extract
from mia_core.synthetic.copies.twins import Twins
from mia_core.synthetic.copies.verbatim import Copies
from mia_core.synthetic.criteria.result import Criteria
from mia_core.synthetic.disclosures.result import Disclosure
from mia_core.synthetic.explanations.by_knowledge import KnowledgePoint
from mia_core.synthetic.exposure import Exposure
from mia_core.synthetic.metrics.usefulness import Usefulness
from mia_core.synthetic.metrics.view import ByVariant, View
from mia_core.synthetic.question import Question
from mia_core.synthetic.sweep_result import Sweep
from mia_core.tables.table import Column, Coverage, Input, Part, Reading


@dataclass(frozen=True, kw_only=True)
class Parameters(Question):
    ncp: Ncp
    quick: bool
    reading: Reading


@dataclass(frozen=True, kw_only=True, repr=False)
class ReleaseAudit(Report):
    """Holds aggregates only: no row, no rare value and no score of one person."""

    kind: Literal["release"] = "release"
    parameters: Parameters
    inputs: Mapping[Part, Input | None]
    columns: tuple[Column, ...]
    # None in a report that was saved before coverage was checked.
    coverage: tuple[Coverage, ...] | None = None
    # A quick audit has no verdict, and one without a holdout no attack.
    verdict: Outcome | None = None
    verdict_reasons: tuple[Finding, ...] = ()
    p_value: float | None = None
    # The verdict, had the criteria not been tested. An older report has neither.
    membership_verdict: Outcome | None = None
    criteria: Criteria | None = None
    # These three repeat the view at the chosen ncp.
    mia: ByVariant[Rate] | None
    hidden_rate: float | None
    local_cloaking: float | None
    copies: Copies
    twins: Twins | None = None
    # None unless the release's rows are the members' own.
    extract: Extract | None = None
    # None after a quick audit, and in a report from before they were searched for.
    disclosures: tuple[Disclosure, ...] | None = None
    findings: tuple[Finding, ...]
    attacks: tuple[AttackEvidence, ...] = ()
    # None without a holdout of outsiders, and in a report from before it was run.
    control: Control | None = None
    accusations: tuple[Accusation, ...] = ()
    exposure: Exposure | None = None
    # None unless it was asked for, and empty if it could not be measured.
    by_knowledge: tuple[KnowledgePoint, ...] | None = None
    # None after a quick audit, when nothing is matched, and in a report from before it was there.
    usefulness: Usefulness | None = None
    # None without a claim.
    epsilon: Epsilon | None = None
    # If there were others: each release alone, this one first. The verdict, the attacks and the
    # criteria are then those of all together, and the rest is about this one.
    releases: tuple[Entry, ...] = ()
    # Its rows pair with the members' and spread less, so advice about k may apply.
    resembles_avatars: bool = False
    views: tuple[View, ...]
    sweep: Sweep | None = None
    comparison: Comparison | None = None

    @property
    def view(self) -> View:
        """The view at the chosen ``ncp``; any number past the rank means all components."""
        return next((v for v in self.views if v.ncp == self.parameters.ncp), self.views[-1])

    @property
    def untested(self) -> tuple[str, ...]:
        """The released columns that the rates and the attacks may have missed."""
        return tuple(entry.column for entry in self.coverage or () if entry.state == "untested")

    @property
    def has_valid_attacks(self) -> bool:
        return bool(self.attacks) and is_valid_test(self.findings)

    @property
    def is_leak_detected(self) -> bool:
        """Whether the attacks, taken together, do better than chance in a valid test."""
        is_clear = self.p_value is not None and self.p_value < significance.DETECTION
        return is_clear and is_valid_test(self.findings)

    @property
    def exposes_members(self) -> bool:
        """Whether it counts any members who can be listed."""
        said = about(self.verdict_reasons, "listed") or about(self.findings, "leaders")
        is_measured = bool(self.accusations) and self.is_leak_detected
        return bool(is_measured or said or self.disclosures)

    def at(self, ncp: Ncp) -> Self:
        """Return the same audit at another stored ``ncp``, or unchanged if that is not stored."""
        view = next((view for view in self.views if view.ncp == ncp), self.view)
        general = tuple(finding for finding in self.findings if finding not in self.view.findings)
        return replace(
            self,
            parameters=replace(self.parameters, ncp=view.ncp),
            mia=view.mia,
            hidden_rate=view.hidden_rate,
            local_cloaking=view.local_cloaking,
            findings=general + view.findings,
        )

    def shares_tables_with(self, extra: Sweep | Comparison) -> bool:
        """Return whether it is about these members and holdout, or about a split of the members."""
        ours = {part: about.sha256 for part, about in self.inputs.items() if about}
        ours.setdefault("holdout", ours["members"])
        return all(ours.get(part) == about.sha256 for part, about in extra.inputs.items())

    def including(self, extra: Sweep | Comparison) -> Self:
        if isinstance(extra, Sweep):
            return replace(self, sweep=extra)
        return replace(self, comparison=extra)
