"""Generates and audits avatars over a range of k, doing the shared work once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from importlib.metadata import version

from mia_core.base.findings import Finding, with_effect
from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_KS, Ncp
from mia_core.base.parallel import Job, run_jobs
from mia_core.base.policy import Policy
from mia_core.base.progress import Progress, silent, stage
from mia_core.generators.avatars import Blender, check_k
from mia_core.synthetic.appraisal import Appraisal, appraise
from mia_core.synthetic.assessment import Judge
from mia_core.synthetic.exposure import leaking_columns
from mia_core.synthetic.metrics.distances import Scores, opposite_distances
from mia_core.synthetic.metrics.measuring import quick_view
from mia_core.synthetic.metrics.prediction import PredictionTask
from mia_core.synthetic.metrics.usefulness import measure_usefulness
from mia_core.synthetic.metrics.view import View
from mia_core.synthetic.sampling import sampling_notice
from mia_core.synthetic.sweep import remedies
from mia_core.synthetic.sweep.result import (
    Recommendation,
    Remedy,
    Sweep,
    SweepPoint,
    summarise_repeats,
)
from mia_core.synthetic.validity import check_validity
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
        seeds = range(self.seed, self.seed + plan.repeats)
        self._run([(k, seed) for k in ks for seed in seeds], plan, stage(progress, 0, 0.85))
        points = []
        for k in ks:
            trials = [self._trial(k, seed, plan) for seed in seeds]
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
            findings=self._checks(plan)
            + (() if plan.quick else sampling_notice(self.study, self.seed)),
            recommendation=recommendation,
            points=tuple(points),
            remedies=self._remedies(points, plan, stage(progress, 0.9, 1)) if needs_more else (),
        )

    def _run(self, wanted: list[tuple[int, int]], plan: Plan, progress: Progress) -> None:
        missing = [trial for trial in wanted if _key(*trial, plan) not in self._trials]
        jobs = (self._job(self._with(self.blender.avatars(*t)), plan, paired=True) for t in missing)
        step = _("Auditing the avatars of each k")
        results = run_jobs(jobs, len(missing), progress, step, locally="threads")
        for trial, result in zip(missing, results, strict=True):
            self._trials[_key(*trial, plan)] = result

    def _trial(self, k: int, seed: int, plan: Plan) -> tuple[Appraisal, View]:
        self._run([(k, seed)], plan, silent)
        return self._trials[_key(k, seed, plan)]

    def _job(
        self, tables: dict[Part, Table], plan: Plan, *, paired: bool
    ) -> Job[tuple[Appraisal, View]]:
        is_whole = tables["members"] is self._members
        space, opposite = (self.blender.space, self._opposite) if is_whole else (None, None)
        measure = partial(
            quick_view, space=space, ncp=self.ncp, seed=self.seed, paired=paired, opposite=opposite
        )
        judge = None if plan.quick else self._judge(tables, plan)
        parts = self._members, tables, measure, judge
        return Job(_audit, *parts, plan.policy, self._task(plan))

    def _recommend(
        self, points: list[SweepPoint], plan: Plan, progress: Progress
    ) -> Recommendation:
        """The smallest k that passes on every repeat, and again on a seed that played no part."""
        if plan.quick:
            return Recommendation("not_judged")
        if flaws := with_effect(self._checks(plan), "voids"):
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
        campaign = self._judge(self._with(avatars), plan).campaign()
        leaking = [column.column for column in leaking_columns(campaign)] if campaign else []
        changes = remedies.changes(self._members, avatars, leaking)
        jobs = (self._job(self._changed(c), plan, paired=c.kind != "remove") for c in changes)
        step = _("Measuring other remedies")
        results = run_jobs(jobs, len(changes), progress, step, locally="threads")
        return tuple(
            Remedy(change.kind, k, change.columns, appraisal)
            for change, (appraisal, _view) in zip(changes, results, strict=True)
        )

    def _with(self, release: Table) -> dict[Part, Table]:
        return {"members": self._members, "holdout": self._holdout, "synthetic": release}

    def _changed(self, change: remedies.Change) -> dict[Part, Table]:
        real = {part: change.as_compared(table) for part, table in self.study.tables.items()}
        return real | {"synthetic": change.release}

    def _judge(self, tables: dict[Part, Table], plan: Plan) -> Judge:
        return Judge(
            replace(self.study, tables=tables),
            row_identities(tables),
            self._checks(plan),
            self.seed,
        )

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


def _key(k: int, seed: int, plan: Plan) -> object:
    return k, seed, plan.policy, plan.target, plan.quick


def _audit(
    members: Table,
    tables: dict[Part, Table],
    measure: Callable[[dict[Part, Table]], View],
    judge: Judge | None,
    policy: Policy,
    task: PredictionTask | None,
) -> tuple[Appraisal, View]:
    view, usefulness = measure(tables), measure_usefulness(members, tables["synthetic"], task)
    return appraise(view, usefulness, judge.judge(policy) if judge else None), view
