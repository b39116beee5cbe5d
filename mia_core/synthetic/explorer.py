"""Generates and audits avatars over a range of k, doing the shared work once."""

from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version

from mia_core.evidence.flaws import is_flaw
from mia_core.findings import Finding
from mia_core.i18n import _
from mia_core.options import DEFAULT_KS, Ncp
from mia_core.policy import Policy
from mia_core.progress import Progress, silent, stage
from mia_core.synthetic import remedies
from mia_core.synthetic.appraisal import Appraisal, appraise
from mia_core.synthetic.avatars import Blender, check_k
from mia_core.synthetic.exposure import leaking_columns
from mia_core.synthetic.judge import Judge
from mia_core.synthetic.measuring import quick_view
from mia_core.synthetic.metric import Scores, opposite_distances
from mia_core.synthetic.prediction import PredictionTask
from mia_core.synthetic.sweep import Recommendation, Remedy, Sweep, SweepPoint, summarise_repeats
from mia_core.synthetic.usefulness import measure_usefulness
from mia_core.synthetic.validity import check_validity
from mia_core.synthetic.view import View
from mia_core.tables.table import Part, Study, Table, row_identities


@dataclass(frozen=True)
class Plan:
    ks: tuple[int, ...]
    repeats: int
    policy: Policy = Policy()
    target: str | None = None
    quick: bool = False


def default_ks(members: int) -> tuple[int, ...]:
    return tuple(k for k in DEFAULT_KS if k < members)


class Explorer:
    """Repeat r uses the seed plus r. Finished audits are kept, so a cancelled sweep can resume."""

    def __init__(self, study: Study, *, ncp: Ncp, seed: int) -> None:
        self.study, self.ncp, self.seed = study, ncp, seed
        self.blender = Blender(study, ncp)
        self._members, self._holdout = study.tables["members"], study.tables["holdout"]
        self._trials: dict[object, tuple[Appraisal, View]] = {}
        self._tasks: dict[str, PredictionTask] = {}
        self._findings: dict[bool, tuple[Finding, ...]] = {}

    def sweep(self, plan: Plan, progress: Progress = silent) -> Sweep:
        ks = sorted({check_k(k, len(self._members)) for k in plan.ks})
        self._task(plan)
        progress(0, _("Preparing the tables"))
        self.blender.neighbours(ks[-1])
        points: list[SweepPoint] = []
        for k in ks:
            trials = []
            for repeat in range(plan.repeats):
                done = (len(points) * plan.repeats + repeat) / (len(ks) * plan.repeats)
                progress(0.85 * done, _("Auditing avatars with k = {k}", k=k))
                trials.append(self._trial(k, self.seed + repeat, plan))
            curves = trials[0][1].curves
            assert curves
            points.append(summarise_repeats(k, [appraisal for appraisal, _view in trials], curves))
        recommendation = self._recommend(points, plan, stage(progress, 0.85, 0.9))
        # An undecided sweep may still fail at most values of k, and gain from the remedies.
        needs_more = recommendation.k is None and any(point.verdict == "fail" for point in points)
        return Sweep(
            version=version("mia-dashboard"),
            ncp=self.ncp,
            seed=self.seed,
            policy=plan.policy,
            inputs=self.study.inputs,
            findings=self._checks(plan),
            recommendation=recommendation,
            points=tuple(points),
            remedies=self._remedies(points, plan, stage(progress, 0.9, 1)) if needs_more else (),
        )

    def _trial(self, k: int, seed: int, plan: Plan) -> tuple[Appraisal, View]:
        key = k, seed, plan.policy, plan.target, plan.quick
        if key not in self._trials:
            self._trials[key] = self._audit(self.blender.avatars(k, seed), plan, paired=True)
        return self._trials[key]

    def _audit(self, release: Table, plan: Plan, *, paired: bool) -> tuple[Appraisal, View]:
        is_whole = len(release.columns) == len(self._members.columns)
        tables = self._with(release)
        space, opposite = (self.blender.space, self._opposite) if is_whole else (None, None)
        view = quick_view(
            tables, space, ncp=self.ncp, seed=self.seed, paired=paired, opposite=opposite
        )
        usefulness = measure_usefulness(self._members, release, self._task(plan))
        judgement = None if plan.quick else self._judge(release, plan).judge(plan.policy)
        return appraise(view, usefulness, judgement), view

    def _recommend(
        self, points: list[SweepPoint], plan: Plan, progress: Progress
    ) -> Recommendation:
        """The smallest k that passes on every repeat, and again on a seed that played no part."""
        if plan.quick:
            return Recommendation("not_judged")
        if flaws := tuple(filter(is_flaw, self._checks(plan))):
            return Recommendation("undecided", reasons=flaws)
        fresh = self.seed + plan.repeats
        for point in points:
            if point.verdict == "pass":
                progress(0, _("Confirming k = {k} on a fresh seed", k=point.k))
                confirmation = self._trial(point.k, fresh, plan)[0]
                if confirmation.verdict == "pass":
                    return Recommendation("found", point.k, confirmation, fresh)
        unsure = [point for point in points if point.verdict != "fail"]
        if not unsure:
            return Recommendation("none")
        tried = [*unsure[-1].repeats]
        if unsure[-1].verdict == "pass":
            tried = [self._trial(unsure[-1].k, fresh, plan)[0]]
        reasons = next(trial.verdict_reasons for trial in tried if trial.verdict != "pass")
        return Recommendation("undecided", reasons=reasons)

    def _remedies(
        self, points: list[SweepPoint], plan: Plan, progress: Progress
    ) -> tuple[Remedy, ...]:
        """Tried on the k that protects best, since none protects enough."""
        k = max(points, key=lambda p: p.strongest_attack.mean if p.strongest_attack else 0).k
        avatars = self.blender.avatars(k, self.seed)
        campaign = self._judge(avatars, plan).campaign()
        leaking = [column.column for column in leaking_columns(campaign)] if campaign else []
        changes = remedies.changes(self._members, avatars, leaking)
        measured = []
        for done, (kind, columns, release) in enumerate(changes):
            progress(done / len(changes), _("Measuring other remedies"))
            appraisal = self._audit(release, plan, paired=len(release) == len(avatars))[0]
            measured.append(Remedy(kind, k, columns, appraisal))
        return tuple(measured)

    def _with(self, release: Table) -> dict[Part, Table]:
        names = release.columns
        members, holdout = self._members.select(names), self._holdout.select(names)
        return {"members": members, "holdout": holdout, "synthetic": release}

    def _judge(self, release: Table, plan: Plan) -> Judge:
        return Judge(self._with(release), self._checks(plan), self.seed)

    def _task(self, plan: Plan) -> PredictionTask | None:
        if plan.target is not None and plan.target not in self._tasks:
            self._tasks[plan.target] = PredictionTask(self.study, plan.target, self.seed)
        return None if plan.target is None else self._tasks[plan.target]

    def _checks(self, plan: Plan) -> tuple[Finding, ...]:
        if plan.quick not in self._findings:
            identities = row_identities(self.study.tables)
            checks = check_validity(self.study, identities, seed=self.seed, quick=plan.quick)
            self._findings[plan.quick] = (*checks, *self.study.findings)
        return self._findings[plan.quick]

    @cached_property
    def _opposite(self) -> Scores:
        """The normalised rate's denominators do not depend on the release."""
        holdout = self.blender.space.project(self._holdout, self.ncp)
        return opposite_distances(self.blender.points, holdout, self.seed)
