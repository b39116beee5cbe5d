"""Generates and assesses avatars over a range of k, doing the shared work once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version

from mia_core.base.findings import Finding, is_valid_test, with_effect
from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_KS, Ncp
from mia_core.base.parallel import Job, run_jobs
from mia_core.base.policy import Policy
from mia_core.base.progress import Progress, silent, stage
from mia_core.generators import Generator
from mia_core.generators.avatars import Avatars, MemberNeighbours, check_k
from mia_core.synthetic.appraisal import Appraisal, appraise
from mia_core.synthetic.assessment import Assessment, Provenance
from mia_core.synthetic.attacker import Aims, known_columns, usable_columns
from mia_core.synthetic.exposure import leaking_columns
from mia_core.synthetic.metrics.prediction import PredictionTask
from mia_core.synthetic.metrics.view import View
from mia_core.synthetic.population import Population
from mia_core.synthetic.sweep import remedies
from mia_core.synthetic.sweep.result import (
    Recommendation,
    Remedy,
    Sweep,
    SweepPoint,
    summarise_repeats,
)
from mia_core.synthetic.validity import check_validity
from mia_core.tables.table import Study, Table, row_identities


@dataclass(frozen=True)
class SweepSettings:
    ks: tuple[int, ...]
    repeats: int
    policy: Policy = Policy()
    target: str | None = None
    quick: bool = False
    known: tuple[str, ...] = ()
    aims: Aims = Aims()


def default_ks(members: int) -> tuple[int, ...]:
    return tuple(k for k in DEFAULT_KS if k < members)


class Sweeper:
    """Repeat r uses the seed plus r. Finished runs are kept, so a cancelled sweep can resume.

    ``generator_for`` gives, for each k, a generator whose row i is made from member i.
    """

    def __init__(
        self,
        study: Study,
        *,
        ncp: Ncp,
        seed: int,
        generator_for: Callable[[int], Generator] | None = None,
    ) -> None:
        self.study, self.ncp, self.seed = study, ncp, seed
        self._members, self.population = study.tables["members"], Population(study, seed)
        self.neighbours = MemberNeighbours(self._members, self.population.space, ncp)
        self._generator_for = generator_for or partial(Avatars, ncp=ncp, neighbours=self.neighbours)
        self._runs: dict[object, tuple[Appraisal, View]] = {}
        self._tasks: dict[str, PredictionTask] = {}
        self._findings: dict[bool, tuple[Finding, ...]] = {}

    def generate(self, k: int, seed: int) -> Table:
        return self._generator_for(k)(self.study.members_alone(), seed)

    def sweep(self, settings: SweepSettings, progress: Progress = silent) -> Sweep:
        ks = sorted({check_k(k, len(self._members)) for k in settings.ks})
        known, aims = known_columns(self.study, settings.known), settings.aims.in_study(self.study)
        settings = replace(settings, known=known, aims=aims)
        usable_columns(self.study, settings.known)
        self._task(settings)
        progress(0, _("Preparing the tables"))
        self.neighbours.nearest(ks[-1])
        seeds = range(self.seed, self.seed + settings.repeats)
        self._run([(k, seed) for k in ks for seed in seeds], settings, stage(progress, 0, 0.85))
        points = []
        for k in ks:
            runs = [self._result(k, seed, settings) for seed in seeds]
            curves = runs[0][1].curves
            assert curves
            points.append(summarise_repeats(k, [appraisal for appraisal, _view in runs], curves))
        recommendation = self._recommend(points, settings, stage(progress, 0.85, 0.9))
        # An undecided sweep may still fail at most values of k, and gain from the remedies.
        needs_more = recommendation.k is None and any(point.verdict == "fail" for point in points)
        return Sweep(
            version=version("mia-dashboard"),
            ncp=self.ncp,
            seed=self.seed,
            policy=settings.policy,
            known=known,
            aims=aims,
            inputs=self.study.inputs,
            findings=self._checks(settings)
            + (() if settings.quick else self.population.sampling_notice),
            recommendation=recommendation,
            points=tuple(points),
            remedies=self._remedies(points, settings, stage(progress, 0.9, 1))
            if needs_more
            else (),
        )

    def _run(
        self, wanted: list[tuple[int, int]], settings: SweepSettings, progress: Progress
    ) -> None:
        missing = [run for run in wanted if _key(*run, settings) not in self._runs]
        jobs = (self._job(self._assess(self.generate(*run), settings), settings) for run in missing)
        step = _("Auditing the avatars of each k")
        results = run_jobs(jobs, len(missing), progress, step, locally="threads")
        for run, result in zip(missing, results, strict=True):
            self._runs[_key(*run, settings)] = result

    def _result(self, k: int, seed: int, settings: SweepSettings) -> tuple[Appraisal, View]:
        self._run([(k, seed)], settings, silent)
        return self._runs[_key(k, seed, settings)]

    def _job(self, assessment: Assessment, settings: SweepSettings) -> Job[tuple[Appraisal, View]]:
        task = self._task(settings)
        return Job(_appraise, assessment, self.ncp, settings, task)

    def _recommend(
        self, points: list[SweepPoint], settings: SweepSettings, progress: Progress
    ) -> Recommendation:
        """The smallest k that passes on every repeat, and again on a seed that played no part."""
        if settings.quick:
            return Recommendation("not_judged")
        if flaws := with_effect(self._checks(settings), "voids"):
            return Recommendation("undecided", reasons=flaws)
        fresh = self.seed + settings.repeats
        for point in points:
            if point.verdict == "pass":
                progress(0, _("Confirming k = {k} on a fresh seed", k=point.k))
                confirmation = self._result(point.k, fresh, settings)[0]
                if confirmation.verdict == "pass":
                    return Recommendation("found", point.k, confirmation, fresh)
        unsure = [point for point in points if point.verdict != "fail"]
        if not unsure:
            return Recommendation("none")
        tried = [*unsure[-1].repeats]
        if unsure[-1].verdict == "pass":
            tried = [self._result(unsure[-1].k, fresh, settings)[0]]
        reasons = next(run.verdict_reasons for run in tried if run.verdict != "pass")
        return Recommendation("undecided", reasons=reasons)

    def _remedies(
        self, points: list[SweepPoint], settings: SweepSettings, progress: Progress
    ) -> tuple[Remedy, ...]:
        """Tried on the k that protects best, since none protects enough."""
        k = max(points, key=lambda p: p.strongest_attack.mean if p.strongest_attack else 0).k
        avatars = self.generate(k, self.seed)
        # As a job, so that its last digits are those that a cluster would give.
        game = Job(self._assess(avatars, settings).game, settings.known)()
        leaking = [column.column for column in leaking_columns(game)] if game else []
        changes = [
            change
            for change in remedies.changes(self._members, avatars, leaking)
            # A change that leaves the attacker no column cannot be tested.
            if not settings.known or change.release.columns.keys() & set(settings.known)
        ]
        jobs = (self._job(self._assess_change(change, settings), settings) for change in changes)
        step = _("Measuring other remedies")
        results = run_jobs(jobs, len(changes), progress, step, locally="threads")
        return tuple(
            Remedy(change.kind, k, change.columns, appraisal)
            for change, (appraisal, _view) in zip(changes, results, strict=True)
        )

    def _assess(self, release: Table, settings: SweepSettings) -> Assessment:
        study = replace(self.study, tables={**self.study.tables, "synthetic": release})
        provenance = Provenance(self._checks(settings), True, self.population)
        return Assessment(study, seed=self.seed, quick=settings.quick, provenance=provenance)

    def _assess_change(self, change: remedies.Change, settings: SweepSettings) -> Assessment:
        real = {part: change.as_compared(table) for part, table in self.study.tables.items()}
        study = replace(self.study, tables={**real, "synthetic": change.release})
        provenance = Provenance(self._checks(settings), change.kind != "remove")
        return Assessment(study, seed=self.seed, provenance=provenance)

    def _task(self, settings: SweepSettings) -> PredictionTask | None:
        if settings.target is not None and settings.target not in self._tasks:
            self._tasks[settings.target] = PredictionTask(self.study, settings.target, self.seed)
        return None if settings.target is None else self._tasks[settings.target]

    def _checks(self, settings: SweepSettings) -> tuple[Finding, ...]:
        if settings.quick not in self._findings:
            identities = row_identities(self.study.tables)
            # Rows of one person are not independent, and would pass for a drift.
            quick = settings.quick or not is_valid_test(self.study.findings)
            checks = check_validity(self.study, identities, self.population, quick=quick)
            self._findings[settings.quick] = (*checks, *self.study.findings)
        return self._findings[settings.quick]


def _key(k: int, seed: int, settings: SweepSettings) -> object:
    return k, seed, settings.policy, settings.known, settings.aims, settings.target, settings.quick


def _appraise(
    assessment: Assessment,
    ncp: Ncp,
    settings: SweepSettings,
    task: PredictionTask | None,
) -> tuple[Appraisal, View]:
    appraisal = appraise(assessment, ncp, settings.policy, settings.known, settings.aims, task)
    return appraisal, assessment.views.rates(ncp)
