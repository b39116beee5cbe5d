"""Attacks one release and gives its verdict, keeping the attacks for the next policy."""

from collections.abc import Sequence
from dataclasses import dataclass

from mia_core.base.findings import Finding, is_valid_test
from mia_core.base.policy import Policy
from mia_core.base.progress import Progress, silent
from mia_core.evidence.attack import AttackEvidence
from mia_core.evidence.verdict import Verdict, decide
from mia_core.synthetic.attacks.game import Campaign
from mia_core.synthetic.attacks.realigned import level_values
from mia_core.synthetic.copies import excess_copies, plain_copies
from mia_core.synthetic.exposure import Exposure, LeakingColumn, leaking_columns
from mia_core.synthetic.groups import Groups
from mia_core.synthetic.sampling import MOST_WITHOUT_SAMPLE
from mia_core.tables.table import Identities, Study, stack


@dataclass(frozen=True)
class Judgement:
    """Without a holdout there is no attack and no p-value."""

    verdict: Verdict
    attacks: tuple[AttackEvidence, ...]
    p_value: float | None


class Judge:
    """``findings`` are those of the validity checks on these tables."""

    def __init__(
        self, study: Study, identities: Identities, findings: Sequence[Finding], seed: int
    ) -> None:
        self._study, self._findings, self._seed = study, findings, seed
        self._tables, self._identities = study.tables, identities
        self._campaigns: dict[tuple[str, ...], Campaign] = {}
        self._groups: dict[tuple[str, ...], Groups] = {}
        self._columns: dict[tuple[str, ...], tuple[LeakingColumn, ...]] = {}
        self._copies: dict[Policy, list[Finding]] = {}

    def judge(
        self, policy: Policy = Policy(), known: tuple[str, ...] = (), progress: Progress = silent
    ) -> Judgement:
        campaign = self.campaign(known, progress)
        attacks, p_value = (campaign.attacks, campaign.p_value) if campaign else ((), None)
        groups = self._tested_groups(known)
        findings = [
            *self._findings,
            *self._copying(policy),
            *(groups.findings(policy) if groups else ()),
        ]
        rows = len(self._tables.get("holdout", ()))
        cap = MOST_WITHOUT_SAMPLE if campaign and campaign.sample else None
        return Judgement(decide(attacks, p_value, policy, findings, rows, cap), attacks, p_value)

    def exposure(self, policy: Policy, known: tuple[str, ...] = ()) -> Exposure | None:
        campaign, groups = self.campaign(known), self._tested_groups(known)
        if not (campaign and groups):
            return None
        if known not in self._columns:
            self._columns[known] = leaking_columns(campaign)
        return Exposure(*groups.listed(policy), self._columns[known])

    def campaign(self, known: tuple[str, ...] = (), progress: Progress = silent) -> Campaign | None:
        if "holdout" not in self._tables or not self._study.is_compared:
            return None
        if known not in self._campaigns:
            seen = {p: table.select(known) if known else table for p, table in self._tables.items()}
            # Campaigns are large, so only the full one and the latest other are kept.
            self._campaigns = {k: kept for k, kept in self._campaigns.items() if not k}
            self._groups = {k: kept for k, kept in self._groups.items() if not k}
            self._campaigns[known] = Campaign(
                seen["members"],
                seen["holdout"],
                seen["synthetic"],
                self._seed,
                level_values(self._study),
            )
        return self._campaigns[known].run(progress)

    def _tested_groups(self, known: tuple[str, ...]) -> Groups | None:
        """An invalid test would blame people and columns for a difference between the tables."""
        campaign = self.campaign(known)
        if campaign is None or not is_valid_test(self._findings):
            return None
        if known not in self._groups:
            real = stack(self._study.real["members"], self._study.real["holdout"])
            self._groups[known] = Groups(campaign, real, self._study.levels)
        return self._groups[known]

    def _copying(self, policy: Policy) -> list[Finding]:
        """Copies count on all columns, whatever the attacker is said to know."""
        if policy not in self._copies:
            plain = plain_copies(self._tables["members"], self._identities, policy)
            self._copies[policy] = plain + excess_copies(self._identities, policy)
        return self._copies[policy]
