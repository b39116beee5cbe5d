"""Attacks one release and gives its verdict, keeping the attacks for the next policy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mia_core.evidence.attack import AttackEvidence
from mia_core.evidence.flaws import is_flaw
from mia_core.evidence.verdict import Circumstances, Verdict, decide
from mia_core.findings import Finding
from mia_core.policy import Policy
from mia_core.progress import Progress, silent
from mia_core.synthetic.attacks.campaign import Campaign
from mia_core.synthetic.copies import excess_copies, plain_copies
from mia_core.synthetic.targets import MOST_WITHOUT_SAMPLE
from mia_core.tables.align import missing_columns
from mia_core.tables.table import Identities, Part, Table


@dataclass(frozen=True)
class Judgement:
    """Without a holdout there is no attack and no p-value."""

    verdict: Verdict
    attacks: tuple[AttackEvidence, ...]
    p_value: float | None


class Judge:
    """``findings`` are those of the validity checks on these tables."""

    def __init__(
        self,
        tables: Mapping[Part, Table],
        identities: Identities,
        findings: Sequence[Finding],
        seed: int,
    ) -> None:
        self._tables, self._findings, self._seed = tables, findings, seed
        self._identities = identities
        self._campaigns: dict[tuple[str, ...], Campaign] = {}
        self._circumstances: dict[Policy, Circumstances] = {}

    def judge(
        self, policy: Policy = Policy(), known: tuple[str, ...] = (), progress: Progress = silent
    ) -> Judgement:
        campaign = self.campaign(known, progress)
        attacks, p_value = (campaign.attacks, campaign.p_value) if campaign else ((), None)
        if policy not in self._circumstances:
            self._circumstances[policy] = self._weigh_findings(policy)
        rows = len(self._tables.get("holdout", ()))
        verdict = decide(attacks, p_value, policy, self._circumstances[policy], rows)
        if campaign and campaign.sample:
            # A larger holdout would not enlarge the sample.
            capped = Finding("sample_too_small", {"rows": MOST_WITHOUT_SAMPLE})
            reasons = (capped if r.code == "intervals_too_wide" else r for r in verdict.reasons)
            verdict = Verdict(verdict.outcome, tuple(reasons))
        return Judgement(verdict, attacks, p_value)

    def campaign(self, known: tuple[str, ...] = (), progress: Progress = silent) -> Campaign | None:
        if "holdout" not in self._tables:
            return None
        if known not in self._campaigns:
            seen = {p: table.select(known) if known else table for p, table in self._tables.items()}
            # Campaigns are large, so only the full one and the latest other are kept.
            self._campaigns = {k: kept for k, kept in self._campaigns.items() if not k}
            self._campaigns[known] = Campaign(
                seen["members"], seen["holdout"], seen["synthetic"], self._seed
            )
        return self._campaigns[known].run(progress)

    def _weigh_findings(self, policy: Policy) -> Circumstances:
        """Copies and identifiers count on all columns, whatever the attacker is said to know."""
        findings = self._findings
        released = [finding for finding in findings if finding.code == "identifiers_released"]
        return Circumstances(
            disclosures=released + plain_copies(self._tables["members"], self._identities, policy),
            flaws=[finding for finding in findings if is_flaw(finding)],
            blind_spots=[f for f in findings if f.code in ("columns_mismatched", "holdout_small")]
            + _untested_columns(findings),
            breaches=excess_copies(self._identities, policy),
        )


def _untested_columns(findings: Sequence[Finding]) -> list[Finding]:
    """Columns that are released, and that no attack can try because the holdout lacks them."""
    lacks = missing_columns(findings)
    elsewhere = {*lacks.get("members", ()), *lacks.get("synthetic", ())}
    names = [name for name in lacks.get("holdout", ()) if name not in elsewhere]
    return [Finding("columns_untested", {"columns": names})] if names else []
