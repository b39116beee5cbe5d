"""Runs the audit of one release, and keeps what it has computed for the next question."""

import datetime
import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version

import pandas as pd

from mia_core.base.errors import InputError
from mia_core.base.findings import Finding
from mia_core.base.i18n import _
from mia_core.base.options import Ncp
from mia_core.base.policy import DEFAULT_PRIOR, Policy
from mia_core.base.progress import Progress, silent, stage
from mia_core.base.threads import in_threads
from mia_core.evidence.accusation import accusations
from mia_core.evidence.power import FEWEST_HOLDOUT_ROWS
from mia_core.space.projection import Projection, members_space
from mia_core.synthetic.assessment import Judge
from mia_core.synthetic.copies import Copies, count_copies
from mia_core.synthetic.exposure import exposed_members
from mia_core.synthetic.metrics.measuring import complete_view, quick_view
from mia_core.synthetic.metrics.row_pairing import is_blended, rows_are_paired
from mia_core.synthetic.metrics.view import View
from mia_core.synthetic.result import Parameters, ReleaseAudit
from mia_core.synthetic.sampling import draw_targets, sampling_notice
from mia_core.synthetic.validity import check_validity
from mia_core.tables.column_names import find_name
from mia_core.tables.table import PARTS, Identities, Study, row_identities, stack

# The choice of ncp can decide the answer, so a full audit always looks at these too.
_NCP_LADDER: tuple[Ncp, ...] = (2, 3, 5, 10, 20, "all")


class Auditor:
    def __init__(self, study: Study, *, seed: int = 0, quick: bool = False) -> None:
        self.study = study
        self.seed = seed
        self.is_quick = quick
        self._members, self._synthetic = study.tables["members"], study.tables["synthetic"]
        # With no column matched there is no rate to measure, as when there is no holdout.
        self._tables = {
            p: t for p, t in study.tables.items() if study.is_compared or p != "holdout"
        }
        self._holdout = self._tables.get("holdout")
        self._targets = draw_targets(len(self._members), len(self._holdout or ()), seed)
        # By ncp, and by whether the rate is that of every row.
        self._rates: dict[tuple[Ncp, bool], View] = {}
        self._views: dict[tuple[Ncp, bool], View] = {}

    @cached_property
    def space(self) -> Projection:
        return members_space(self.study)

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.study, self._identities, self.findings, self.seed)

    def rates(self, ncp: Ncp, *, whole: bool = True) -> View:
        """The protection rates, Hidden Rate and cloaking, without their companions."""
        key = self._key(ncp, whole)
        if key not in self._rates:
            self._rates[key] = quick_view(
                self._tables,
                self.space,
                ncp=key[0],
                seed=self.seed,
                paired=self._is_paired,
                targets=None if key[1] else self._targets,
            )
        return self._rates[key]

    def view(self, ncp: Ncp, *, whole: bool = True) -> View:
        key, rates = self._key(ncp, whole), self.rates(ncp, whole=whole)
        if self.is_quick:
            return rates
        if key not in self._views:
            spaces = self.space, self._pooled_space
            self._views[key] = complete_view(rates, self._tables, spaces, self.seed, self._targets)
        return self._views[key]

    def audit(
        self,
        ncp: Ncp,
        progress: Progress = silent,
        *,
        known: Sequence[str] = (),
        policy: Policy = Policy(),
        prior: float = DEFAULT_PRIOR,
    ) -> ReleaseAudit:
        known = self._known_columns(known)
        if self.is_quick:
            progress(0, self._measuring(ncp))
            # Each has steps that use one core, which the other can fill.
            in_threads(operator.call, [lambda: self.rates(ncp), lambda: self.findings])
        views = self._views_up_to(ncp, stage(progress, 0, 1 if self.is_quick else 0.6))
        view = self.view(ncp)
        parameters = Parameters(
            ncp, self.seed, self.is_quick, self.study.reading, known, policy, prior
        )
        result = self._unjudged(parameters, view, views, self.findings)
        return result if self.is_quick else self._judged(result, stage(progress, 0.6, 1))

    def first_look(self, ncp: Ncp, policy: Policy, progress: Progress = silent) -> ReleaseAudit:
        """The rates alone, to show while the rest is computed. The test's validity is unchecked."""
        if self._key(ncp, True) not in self._rates:
            progress(0, self._measuring(ncp))
        parameters = Parameters(ncp, self.seed, True, self.study.reading, (), policy, DEFAULT_PRIOR)
        return self._unjudged(parameters, self.rates(ncp), (self.rates(ncp),), ())

    def exposed_members(self, known: Sequence[str] = ()) -> pd.DataFrame:
        """Personal data, which no result holds."""
        campaign = None if self.is_quick else self.judge.campaign(self._known_columns(known))
        if campaign is None or campaign.attacks[0].tpr_at_1pct_fpr is None:
            raise InputError(
                "Listing the exposed members needs a full audit and a holdout of at least {rows} "
                "rows.",
                rows=FEWEST_HOLDOUT_ROWS,
            )
        return exposed_members(campaign, self.study)

    def _views_up_to(self, ncp: Ncp, progress: Progress) -> tuple[View, ...]:
        ladder = () if self.is_quick else _NCP_LADDER
        wanted = sorted({self._capped(n) for n in (ncp, *ladder)}, key=self.space.components)
        views: list[View] = []
        for n in wanted:
            whole = n == self._capped(ncp)
            if not self.is_quick and self._key(n, whole) not in self._views:
                progress(len(views) / len(wanted), self._measuring(n))
            views.append(self.view(n, whole=whole))
        return tuple(views)

    def _unjudged(
        self,
        parameters: Parameters,
        view: View,
        views: tuple[View, ...],
        findings: tuple[Finding, ...],
    ) -> ReleaseAudit:
        return ReleaseAudit(
            version=version("mia-dashboard"),
            date=datetime.date.today().isoformat(),
            parameters=parameters,
            inputs={part: self.study.inputs.get(part) for part in PARTS},
            columns=self.study.columns,
            coverage=self.study.coverage,
            mia=view.mia,
            hidden_rate=view.hidden_rate,
            local_cloaking=view.local_cloaking,
            copies=self._copies,
            findings=findings + view.findings,
            views=views,
        )

    def _judged(self, result: ReleaseAudit, progress: Progress) -> ReleaseAudit:
        known = result.parameters.known
        judgement = self.judge.judge(result.parameters.policy, known, progress)
        campaign = self.judge.campaign(known)
        scope = (Finding("partial_attacker", {"columns": known}),) if campaign and known else ()
        return replace(
            result,
            verdict=judgement.verdict.outcome,
            verdict_reasons=judgement.verdict.reasons,
            p_value=judgement.p_value,
            findings=result.findings + scope + sampling_notice(self.study, self.seed),
            attacks=judgement.attacks,
            accusations=accusations(judgement.attacks, result.parameters.prior),
            exposure=self.judge.exposure(result.parameters.policy, known),
            resembles_avatars=self._is_paired and is_blended(self._members, self._synthetic),
        )

    def _known_columns(self, wanted: Sequence[str]) -> tuple[str, ...]:
        names = [column.name for column in self.study.columns if column.role != "ignored"]
        file = self.study.inputs["members"].name or "members"
        found = {find_name(name, names, file) for name in wanted}
        return tuple(name for name in names if name in found) if len(found) < len(names) else ()

    def _capped(self, ncp: Ncp) -> Ncp:
        return "all" if self.space.components(ncp) == self.space.rank else ncp

    def _measuring(self, ncp: Ncp) -> str:
        return _("Measuring distances (components: {count})", count=self.space.components(ncp))

    def _key(self, ncp: Ncp, whole: bool) -> tuple[Ncp, bool]:
        return self._capped(ncp), whole or self._targets is None

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """What was noticed in the tables themselves, whatever the ``ncp``."""
        findings = check_validity(self.study, self._identities, seed=self.seed, quick=self.is_quick)
        findings += map(self._confirmed, self.study.findings)
        if not self._is_paired:
            is_same_size = len(self._members) == len(self._synthetic)
            findings.append(Finding("unpaired", {"reason": "order" if is_same_size else "size"}))
        return tuple(findings)

    def _confirmed(self, finding: Finding) -> Finding:
        """Row numbers are no coincidence when each sits on the row made from that member."""
        is_everyone = finding.values.get("members") == len(self._members)
        if finding.code == "identifiers_renumbered" and is_everyone and self._is_paired:
            return Finding("identifiers_released", finding.values)
        return finding

    @cached_property
    def _pooled_space(self) -> Projection | None:
        if self.is_quick or self._holdout is None:
            return None
        return Projection(stack(self._members, self._holdout))

    @cached_property
    def _is_paired(self) -> bool:
        return rows_are_paired(self._members, self._synthetic, self.seed)

    @cached_property
    def _identities(self) -> Identities:
        return row_identities(self.study.tables)

    @cached_property
    def _copies(self) -> Copies:
        return count_copies(self._identities)
