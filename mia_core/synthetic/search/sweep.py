"""Tries one generator over a range of k, and recommends the smallest k that is confirmed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version

from mia_core.base.cores.once import once
from mia_core.base.findings import Finding, is_valid_test, with_effect
from mia_core.base.i18n import _
from mia_core.base.options import COMFORTABLE_HOLDOUT, DEFAULT_KS, Ncp
from mia_core.base.parallel import Job, run_jobs
from mia_core.base.progress import Progress, silent, stage
from mia_core.evidence.dealings import FOLDS
from mia_core.evidence.power import FEWEST_HOLDOUT_ROWS
from mia_core.generators.avatars import Avatars, MemberNeighbours
from mia_core.generators.generator import check_k
from mia_core.generators.registry import DEFAULT_GENERATOR, generator_kind
from mia_core.generators.sharing import sharing_seed
from mia_core.synthetic.appraisal import Appraisal, appraise, appraise_given, with_judgement
from mia_core.synthetic.assessment import Assessment, Provenance
from mia_core.synthetic.exposure import leaking_columns
from mia_core.synthetic.judge import Judgement, judge
from mia_core.synthetic.metrics.prediction import PredictionTask
from mia_core.synthetic.metrics.view import View
from mia_core.synthetic.question import Question, usable_columns
from mia_core.synthetic.rounds.cohort import fewest_members
from mia_core.synthetic.search.evaluation import AuditedFile, Evaluation, assess_informed
from mia_core.synthetic.search.recipes import Recipe, changes_to_try, new_release
from mia_core.synthetic.search.screening import with_guarded
from mia_core.synthetic.sweep_result import (
    Recommendation,
    Remedy,
    Sweep,
    SweepPoint,
    summarise_repeats,
)
from mia_core.tables.reading.read import RawTable
from mia_core.tables.split import RealTables
from mia_core.tables.table import Part, Reading, Study, Table, stack

# Past this, a larger holdout costs little, and rounds for every k would take hours.
_MOST_PEOPLE_FOR_ROUNDS = 5_000


@dataclass(frozen=True)
class _Trial:
    """One release of the sweep, and how it is measured."""

    k: int
    repeat: int
    question: Question
    target: str | None
    quick: bool


def default_ks(members: int) -> tuple[int, ...]:
    return tuple(k for k in DEFAULT_KS if k < members)


class Sweeper:
    """Repeat r uses the seed plus r. Finished trials are kept, so a cancelled sweep can resume."""

    def __init__(
        self, real: RealTables, ncp: Ncp, seed: int, generator: str = DEFAULT_GENERATOR
    ) -> None:
        self.ncp, self.seed, self.generator = ncp, seed, generator
        self._kind, self._evaluation = generator_kind(generator), Evaluation(real, ncp, seed)
        self.study, self.population = self._evaluation.study, self._evaluation.population
        self.neighbours = MemberNeighbours(self.study.tables["members"], self.population.space, ncp)
        self._people = sum(map(len, self.study.tables.values()))
        self._trials: dict[_Trial, tuple[Appraisal, View]] = {}
        self._confirmations: dict[_Trial, Appraisal] = {}
        self._tasks: dict[str, PredictionTask] = {}

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What the checks on the real tables and their control found."""
        return self._evaluation.findings()

    @once
    def findings_before_control(self) -> tuple[Finding, ...]:
        return self._evaluation.check_tables()

    def generate(self, k: int, seed: int) -> Table:
        generator = self._kind.make(k, self.ncp)
        if isinstance(generator, Avatars):
            generator = replace(generator, neighbours=self.neighbours)
        return generator(self.study.members_alone(), seed)

    def file(
        self,
        sweep: Sweep,
        k: int,
        remedy: Remedy | None = None,
        progress: Progress = silent,
        *,
        in_order: bool = False,
    ) -> AuditedFile:
        """Return a new file to share, from a secret seed, with its own verdict."""
        recipe = Recipe(remedy.steps) if remedy else new_release(self.generator, k)
        release = self._evaluation.make(recipe, sharing_seed(), in_order=in_order)
        attempt = len(sweep.points[0].repeats)
        return self._evaluation.confirm(recipe, release, sweep.question, attempt, progress).file

    def sweep(
        self,
        ks: Sequence[int],
        repeats: int,
        question: Question,
        progress: Progress = silent,
        *,
        target: str | None = None,
        quick: bool = False,
    ) -> Sweep:
        """Return the sweep. A ``quick`` one runs no attack. ``target`` is a column to predict."""
        question = question.in_study(self.study)
        step = stage(progress, 0, 0.85)
        points = self.points(ks, repeats, question, step, target=target, quick=quick)
        ks = [point.k for point in points]
        findings = self._evaluation.findings(quick)
        if not quick and any(map(self._needs_rounds, ks)):
            values = {"rounds": FOLDS * repeats, "people": self._people}
            findings = (*self._findings_but_size, Finding("swept_by_rounds", values))
        elif not quick:
            findings += self.population.sampling_notice
        fresh = _Trial(ks[0], repeats, question, target, True)
        advice = Recommendation("not_judged")
        if not quick:
            advice = self._recommend(points, findings, fresh, stage(progress, 0.85, 0.9))
        # An undecided sweep may still fail at most values of k, and gain from the remedies.
        needs_more = advice.k is None and any(point.verdict == "fail" for point in points)
        return Sweep(
            version=version("mia-dashboard"),
            generator=self.generator,
            ncp=self.ncp,
            **Sweep.keys_of(question),
            inputs=self.study.inputs,
            findings=findings,
            recommendation=advice,
            points=tuple(points),
            remedies=self._remedies(points, fresh, stage(progress, 0.9, 1)) if needs_more else (),
        )

    def points(
        self,
        ks: Sequence[int],
        repeats: int,
        question: Question,
        progress: Progress = silent,
        *,
        target: str | None = None,
        quick: bool = False,
    ) -> list[SweepPoint]:
        """Return the figures of each k, from the smallest, without recommending any."""
        assert question.seed == self.seed
        ks = sorted({check_k(k, len(self.study.tables["members"])) for k in ks})
        question = question.in_study(self.study)
        usable_columns(self.study, question.known)
        self._task(target)
        progress(0, _("Preparing the tables"))
        self.neighbours.nearest(ks[-1])
        dealt = [k for k in ks if not quick and self._needs_rounds(k)]
        trials = {
            k: [_Trial(k, r, question, target, quick or k in dealt) for r in range(repeats)]
            for k in ks
        }
        middle = 1 - 0.95 * len(dealt) / len(ks)
        self._run([t for k in ks if k not in dealt for t in trials[k]], stage(progress, 0, middle))
        points = []
        for k in ks:
            runs = self._run(trials[k])
            appraisals, curves = [appraisal for appraisal, _view in runs], runs[0][1].curves
            if k in dealt:
                width = (1 - middle) / len(dealt)
                start = middle + width * dealt.index(k)
                recipe, step = new_release(self.generator, k), stage(progress, start, start + width)
                judgement = self._by_rounds(recipe, repeats, question, step)
                appraisals = [with_judgement(appraisal, judgement) for appraisal in appraisals]
            assert curves
            points.append(summarise_repeats(k, appraisals, curves))
        return points

    def _run(
        self, wanted: list[_Trial], progress: Progress = silent
    ) -> list[tuple[Appraisal, View]]:
        missing = [trial for trial in wanted if trial not in self._trials]
        jobs = (
            Job(_appraise, self._assess(t), self.ncp, t.question, self._task(t.target))
            for t in missing
        )
        step = _("Auditing the release of each k")
        results = run_jobs(jobs, len(missing), progress, step, locally="threads")
        for trial, result in zip(missing, results, strict=True):
            self._trials[trial] = result
        return [self._trials[trial] for trial in wanted]

    def _assess(self, trial: _Trial) -> Assessment:
        release, is_paired = self.generate(trial.k, self.seed + trial.repeat), self._kind.is_paired
        # Avatars are measured as they are published, for the protection rate and Hidden Rate.
        if is_paired:
            study = replace(self.study, tables={**self.study.tables, "synthetic": release})
        else:
            study = with_guarded(self.study, release, self.study, self.seed)
        provenance = Provenance(self._evaluation.findings(trial.quick), is_paired, self.population)
        return Assessment(study, seed=self.seed, quick=trial.quick, provenance=provenance)

    def _by_rounds(
        self, recipe: Recipe, repeats: int, question: Question, progress: Progress
    ) -> Judgement:
        rounds = self._evaluation.rounds(self._everyone, recipe, FOLDS * repeats, question)
        return judge(rounds.run(progress), question.policy, self._findings_but_size)

    def _needs_rounds(self, k: int) -> bool:
        is_small = len(self.study.tables["holdout"]) < COMFORTABLE_HOLDOUT
        fits = FEWEST_HOLDOUT_ROWS <= self._people <= _MOST_PEOPLE_FOR_ROUNDS
        is_possible = fits and k < fewest_members(self._people)
        return is_small and is_possible and is_valid_test(self._findings_but_size)

    @property
    def _findings_but_size(self) -> tuple[Finding, ...]:
        return tuple(f for f in self._evaluation.findings() if f.code != "holdout_small")

    @once
    def _everyone(self) -> Study:
        everyone: dict[Part, Table] = {"members": stack(*self.study.tables.values())}
        return replace(self.study, tables=everyone, real=everyone)

    def _recommend(
        self,
        points: list[SweepPoint],
        findings: tuple[Finding, ...],
        fresh: _Trial,
        progress: Progress,
    ) -> Recommendation:
        """Return the smallest k that passes on every repeat, and again on the ``fresh`` one."""
        if flaws := with_effect(findings, "voids"):
            return Recommendation("undecided", reasons=flaws)
        doubts = None
        for point in (point for point in points if point.verdict != "fail"):
            runs = point.repeats
            if point.verdict == "pass":
                progress(0, _("Confirming k = {k} on a fresh seed", k=point.k))
                runs = (self._confirm(replace(fresh, k=point.k), progress),)
                if runs[0].verdict == "pass":
                    return Recommendation("found", point.k, runs[0], self.seed + fresh.repeat)
            doubts = next(run.verdict_reasons for run in runs if run.verdict != "pass")
        return (
            Recommendation("none")
            if doubts is None
            else Recommendation("undecided", reasons=doubts)
        )

    def _confirm(self, trial: _Trial, progress: Progress) -> Appraisal:
        if trial not in self._confirmations:
            recipe, [(rates, _view)] = new_release(self.generator, trial.k), self._run([trial])
            release = self._evaluation.make(recipe, self.seed + trial.repeat)
            found = self._evaluation.confirm(
                recipe, release, trial.question, trial.repeat, progress
            )
            judgement = replace(found.judgement, verdict=found.file.verdict)
            self._confirmations[trial] = with_judgement(rates, judgement)
        return self._confirmations[trial]

    def _remedies(
        self, points: list[SweepPoint], asked: _Trial, progress: Progress
    ) -> tuple[Remedy, ...]:
        """Try each change on the k that protects best, since none protects enough."""
        k = max(points, key=lambda p: p.strongest_attack.mean if p.strongest_attack else 0).k
        best, evaluation = self._assess(replace(asked, k=k, repeat=0)), self._evaluation
        game = Job(best.game, asked.question.known)()
        leaking = [column.column for column in leaking_columns(game)] if game else []
        changes = changes_to_try(best.study.tables["synthetic"], leaking)
        recipes = [Recipe(new_release(self.generator, k).steps + each.steps) for each in changes]
        is_dealt = self._needs_rounds(k)

        def job(recipe: Recipe) -> Job[Appraisal]:
            raw = evaluation.beside_real_tables(
                evaluation.make(recipe, self.seed, members_only=True)
            )
            return Job(
                _appraise_file,
                raw,
                evaluation.reading,
                recipe,
                self.ncp,
                replace(asked, quick=is_dealt),
            )

        step = _("Measuring other remedies")
        results = run_jobs(map(job, recipes), len(recipes), progress, step, locally="threads")
        remedies = []
        for recipe, appraisal in zip(recipes, list(results), strict=True):
            if is_dealt:
                judgement = self._by_rounds(recipe, asked.repeat, asked.question, progress)
                appraisal = with_judgement(appraisal, judgement)
            _generator, change, *more = recipe.steps
            kind, columns = ("combined", ()) if more else (change.kind, change.columns)
            remedies.append(Remedy(kind, k, columns, appraisal, recipe.steps))
        return tuple(remedies)

    def _task(self, target: str | None) -> PredictionTask | None:
        if target is not None and target not in self._tasks:
            self._tasks[target] = PredictionTask(self.study, target, self.seed)
        return None if target is None else self._tasks[target]


def _appraise(
    assessment: Assessment, ncp: Ncp, question: Question, task: PredictionTask | None
) -> tuple[Appraisal, View]:
    return appraise(assessment, ncp, question, task), assessment.views.rates(ncp)


def _appraise_file(
    raw: Mapping[Part, RawTable], reading: Reading, recipe: Recipe, ncp: Ncp, asked: _Trial
) -> Appraisal:
    assessment = assess_informed(raw, reading, recipe, ncp, asked.question.seed, quick=asked.quick)
    return appraise_given(assessment, ncp, asked.question, asked.target)
