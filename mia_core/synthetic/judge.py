"""The one judge: the rules that turn evidence about a release, or about rounds, into a verdict.

docs/verdict.md tells the same steps in words.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from mia_core.base import significance
from mia_core.base.cores.threads import single_threaded_blas
from mia_core.base.findings import Finding, about
from mia_core.base.policy import Policy
from mia_core.evidence.attack import AttackEvidence
from mia_core.evidence.epsilon import Epsilon
from mia_core.evidence.verdict import Verdict, decide
from mia_core.synthetic.checks.check import Observation, recurring
from mia_core.synthetic.checks.registry import checks
from mia_core.synthetic.controls.result import Control
from mia_core.synthetic.copies.verbatim import CopyTest
from mia_core.synthetic.criteria.result import Criteria, Weighed, judge_criteria
from mia_core.synthetic.groups import GroupTests


class NullModel(Protocol):
    """Evidence, with p-values that say how often it would arise if membership made no difference.

    `ExactTests` gives them for one release, and `Pooled` for rounds, by dealing people again.
    """

    # Without a holdout there is no attack and no p-value.
    attacks: tuple[AttackEvidence, ...]
    p_value: float | None
    # It only chooses the advice for margins of error that are too wide.
    way_out: Mapping[str, Any]

    def copies(self) -> Sequence[CopyTest]: ...

    def near_copies(self) -> Sequence[CopyTest]: ...

    def groups(self, policy: Policy, /) -> GroupTests | None: ...

    def criteria(self) -> Mapping[str, Weighed | None] | None: ...

    def observations(self, check: str) -> Sequence[Iterable[Observation]]:
        """Return what the check observed in each release."""


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    attacks: tuple[AttackEvidence, ...]
    p_value: float | None
    criteria: Criteria | None
    # The verdict, had the criteria not been tested, and all the findings that it weighed.
    membership: Verdict
    findings: tuple[Finding, ...]
    # The negative control of one release, and what it says of the holdout.
    control: Control | None = None
    about_control: tuple[Finding, ...] = ()
    epsilon: Epsilon | None = None

    @property
    def rests_on_few(self) -> bool:
        """Whether real people's own look-alikes could give every one of the reasons."""
        reasons = self.verdict.reasons
        return bool(reasons) and about(reasons, "close_matches") == reasons


@single_threaded_blas()
def judge(
    null: NullModel, policy: Policy, about_tables: Sequence[Finding], beyond: Sequence[Finding] = ()
) -> Judgement:
    """Return the verdict. ``about_tables`` is what was noticed before any attack, and ``beyond``
    what the release achieves beyond its control, if the holdout differs."""

    def verdict_on(findings: Sequence[Finding]) -> Verdict:
        return decide(null.attacks, null.p_value, policy, findings, null.way_out)

    findings = [*about_tables]
    is_chance = (null.p_value or 0) >= significance.PLAINLY_CHANCE
    level = significance.COPIES_SUSPECTED if is_chance else significance.COPIES
    if copies := _too_many(null.copies(), level, policy):
        values = {"members": copies.members, "outsiders": copies.outsiders, "excess": copies.excess}
        findings.append(Finding("too_many_copies", values))
    if groups := null.groups(policy):
        findings += groups.findings(policy)
    near = _too_many(null.near_copies(), significance.NEAR_COPIES, policy)
    # Exact copies are near-copies too, and need not be reported twice.
    if near and not (copies and copies.members >= near.members):
        values = {"members": near.members, "outsiders": near.outsiders, "excess": near.excess}
        findings.append(Finding("too_many_near_copies", values))

    for name, check in checks().items():
        if not (check.is_backup and verdict_on(findings).outcome == "fail"):
            said = {finding.code for finding in findings}
            found = recurring(null.observations(name), policy)
            findings += [each.finding for each in found if said.isdisjoint(each.said_by)]

    findings += beyond
    weighed = null.criteria()
    criteria = None if weighed is None else judge_criteria(weighed, policy, about_tables)
    verdict = verdict_on(findings + (criteria.findings(policy) if criteria else []))
    membership = verdict_on(findings)
    if criteria and verdict.outcome == "fail":
        criteria = criteria.beside(verdict.reasons)
    return Judgement(verdict, null.attacks, null.p_value, criteria, membership, tuple(findings))


def _too_many(tests: Iterable[CopyTest], level: float, policy: Policy) -> CopyTest | None:
    return next((t for t in tests if t.p_value < level and t.excess > policy.max_copies), None)
