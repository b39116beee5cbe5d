"""The one evaluation of a recipe: its file is made, written, read back and attacked.

It confirms a sweep's k, every download and the winner of a repair.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from mia_core.base.arrays import Ints
from mia_core.base.cores.once import once
from mia_core.base.findings import Finding, is_valid_test
from mia_core.base.options import COMFORTABLE_HOLDOUT, DEFAULT_ROUNDS, Ncp
from mia_core.base.parallel import Ahead, Job
from mia_core.base.progress import Progress, silent
from mia_core.evidence.dealings import Dealings
from mia_core.evidence.verdict import Verdict
from mia_core.generators.sharing import SharedRelease, to_share
from mia_core.generators.trees import Trees
from mia_core.synthetic.assessment import Assessment, Provenance
from mia_core.synthetic.audit import audit_release
from mia_core.synthetic.controls.playing import play_control
from mia_core.synthetic.exact_tests import judge_release
from mia_core.synthetic.judge import Judgement
from mia_core.synthetic.metrics.prediction import Prediction, PredictionTask
from mia_core.synthetic.metrics.usefulness import Usefulness
from mia_core.synthetic.population import Population
from mia_core.synthetic.question import Question
from mia_core.synthetic.result import ReleaseAudit
from mia_core.synthetic.rounds import sources
from mia_core.synthetic.rounds.audit import audit_rounds, judge_rounds
from mia_core.synthetic.rounds.cohort import Cohort, TooFewPeople, dealing_units, fewest_members
from mia_core.synthetic.rounds.result import GeneratorAudit
from mia_core.synthetic.rounds.running import Rounds
from mia_core.synthetic.search.informed import informed_attacks
from mia_core.synthetic.search.recipes import CROWD, Recipe, members_beside
from mia_core.synthetic.validity.tables import check_validity
from mia_core.tables.people.study import read_study
from mia_core.tables.reading.read import RawTable, Upload, read_table
from mia_core.tables.split import RealTables, Split, study_of_rows
from mia_core.tables.table import Part, Reading, Study, Table, row_identities

_MOST_PEOPLE_FOR_ALL_ROUNDS = 1_000
# "part" is the part of the holdout that did not guide a search.
_Place = Literal["holdout", "part", "rounds"]


@dataclass(frozen=True)
class AuditedFile:
    """A file to share, and its verdict. ``findings`` say whom it is from, and what was guarded."""

    content: bytes
    findings: tuple[Finding, ...]
    verdict: Verdict
    usefulness: Usefulness
    confirmed_on: _Place


@dataclass(frozen=True)
class Confirmation:
    file: AuditedFile
    judgement: Judgement
    # The full report takes longer, and is only made if it is asked for.
    report: Callable[[], ReleaseAudit | GeneratorAudit]


@dataclass(frozen=True)
class _Judged:
    assessment: Assessment
    judgement: Judgement
    # The judgement's own, unless an upload of the file does worse.
    verdict: Verdict
    usefulness: Usefulness
    place: _Place
    report: Callable[[], ReleaseAudit | GeneratorAudit]


class Evaluation:
    """Makes and judges releases of one pair of real tables. Finished rounds are kept."""

    def __init__(self, real: RealTables, ncp: Ncp, seed: int) -> None:
        self.study, self.ncp, self.seed, self._real = real.study(), ncp, seed, real
        self.reading = replace(real.reading.without_release(), predates_holdout=False)
        self.population = Population(self.study, seed)
        self._findings: dict[bool, tuple[Finding, ...]] = {}
        self._rounds: dict[object, Rounds] = {}
        self._dealings: dict[object, Dealings] = {}

    def findings(self, quick: bool = False) -> tuple[Finding, ...]:
        """Return what the checks on the real tables found. ``quick`` skips the costly ones."""
        if quick not in self._findings:
            found = self.check_tables(quick)
            if not quick and is_valid_test(found):
                provenance = Provenance(found, False, self.population)
                real = Assessment(self.study, seed=self.seed, provenance=provenance)
                found += tuple(play_control(real)[1])
            self._findings[quick] = found
        return self._findings[quick]

    def check_tables(self, quick: bool = False) -> tuple[Finding, ...]:
        """Return the same, short of what the control finds."""
        # Rows of one person are not independent, and would pass for a drift.
        study, quick = self.study, quick or not is_valid_test(self.study.findings)
        found = check_validity(study, row_identities(study.tables), self.population, quick=quick)
        return *found, *study.findings

    @once
    def has_holdout(self) -> bool:
        """Whether the holdout is valid, and large enough to confirm a pass."""
        is_large = len(self.study.tables.get("holdout", ())) >= COMFORTABLE_HOLDOUT
        return is_large and is_valid_test(self.findings())

    def make(
        self,
        recipe: Recipe,
        seed: int,
        own: Study | None = None,
        *,
        in_order: bool = False,
        members_only: bool = False,
    ) -> SharedRelease:
        """Return the recipe's release, guarded. ``own`` is the study of the user's release.

        If the table was cut here and rounds must judge the release, it is made from everyone.
        """
        tables = self._real.tables if members_only else self._made_from
        if own and not recipe.generator:
            members, before = members_beside(own), own.tables["synthetic"]
        else:
            members, before = study_of_rows(tables, self.reading).members_alone(), None
        made = recipe.make(members, seed, before, self.ncp)
        release = to_share(made, members, tables["members"], seed, in_order=in_order)
        if not (self._real.whole and "holdout" in tables):
            return release
        made_from, *changes = release.findings
        values = {**made_from.values, "set_aside": tables["holdout"].input.rows}
        return replace(release, findings=(replace(made_from, values=values), *changes))

    def confirm(
        self,
        recipe: Recipe,
        release: SharedRelease | bytes,
        question: Question,
        attempt: int,
        progress: Progress = silent,
        *,
        name: str = "release.csv",
        searched: Ints | None = None,
        target: str | None = None,
    ) -> Confirmation:
        """Judge a file as it is read back: on the holdout if that can confirm, else by rounds.

        Each ``attempt`` deals other rounds. ``searched`` are the holdout's rows that guided a
        search for changes. ``target`` is a column to predict.
        """
        content, made = (
            (release, ()) if isinstance(release, bytes) else (release.csv(), release.findings)
        )
        raw: dict[Part, RawTable] = {**self._made_from, "synthetic": _read_back(content, name)}
        if cohort := self._cohort_for(recipe):
            found = self._by_rounds(cohort, recipe, raw, question, attempt, progress)
        else:
            found = self._on_holdout(recipe, raw, question, searched, target, progress)
        findings = (*made, *found.assessment.order_notice)
        audited = AuditedFile(content, findings, found.verdict, found.usefulness, found.place)
        return Confirmation(audited, found.judgement, found.report)

    def _by_rounds(
        self,
        cohort: Cohort,
        recipe: Recipe,
        raw: Mapping[Part, RawTable],
        question: Question,
        attempt: int,
        progress: Progress,
    ) -> _Judged:
        judged = self._assess({part: table for part, table in raw.items() if part != "holdout"})
        count = DEFAULT_ROUNDS // (1 if len(cohort.units) <= _MOST_PEOPLE_FOR_ALL_ROUNDS else 2)
        rounds = self.rounds(cohort, recipe, count, replace(question, seed=self.seed + attempt))
        judgement = judge_rounds(rounds, judged, progress)
        verdict = judgement.verdict
        if verdict.outcome == "pass":
            # An upload of the file cannot pass without rounds, but it must not fail.
            upload = judge_release(self._assess(raw) if "holdout" in raw else judged, question)
            verdict = upload.verdict if upload.verdict.outcome == "fail" else verdict
        report = partial(audit_rounds, cohort, rounds, judged)
        return _Judged(judged, judgement, verdict, judged.usefulness, "rounds", report)

    def _on_holdout(
        self,
        recipe: Recipe,
        raw: Mapping[Part, RawTable],
        question: Question,
        searched: Ints | None,
        target: str | None,
        progress: Progress,
    ) -> _Judged:
        place: _Place = "holdout"
        with Ahead() as ahead:
            upload = ahead(Job(_verdict_on, raw, self.reading, self.seed, question))
            if searched is not None and not recipe.generator:
                place, raw = "part", {**raw, "holdout": _without_rows(raw["holdout"], searched)}
            judged = assess_informed(raw, self.reading, recipe, self.ncp, self.seed)
            predict = ahead(Job(_predict, judged.study, target, self.seed)) if target else None
            judgement = judge_release(judged, question, progress)
            verdict = judgement.verdict
            # An upload of the file must pass too.
            if verdict.outcome == "pass" and (again := upload()).outcome != "pass":
                verdict = again
            usefulness = judged.usefulness
            if predict and verdict.outcome == "pass":
                usefulness = usefulness.predicting(predict())
        report = partial(audit_release, judged, self.ncp, question)
        return _Judged(judged, judgement, verdict, usefulness, place, report)

    def beside_real_tables(self, release: SharedRelease) -> dict[Part, RawTable]:
        return {**self._real.tables, "synthetic": _read_back(release.csv())}

    def rounds(
        self, cohort: Cohort | Study, recipe: Recipe, count: int, question: Question
    ) -> Rounds:
        """Return the rounds of a new release's recipe. A study must have one row a person."""
        if (
            key := (isinstance(cohort, Cohort), recipe, count, question.attacker)
        ) not in self._rounds:
            step, generator = recipe.generator, partial(recipe.make, ncp=self.ncp)
            assert step
            method = sources.built_in_method(step.kind, step.k or 0, self.ncp)
            if isinstance(cohort, Cohort):
                study, units = cohort.study, cohort.units
                source = sources.of_generator(cohort, method, generator)
            else:
                study, units = cohort, dealing_units(cohort.tables["members"])
                source = replace(
                    sources.on_typed_rows(cohort, method, generator), is_reported=False
                )
            # Recipes that face the same dealings share their new dealings, which are slow to draw.
            dealings = self._dealings.setdefault(
                (isinstance(cohort, Cohort), count, question.seed),
                Dealings.draw(units, count, question.seed),
            )
            self._rounds[key] = Rounds(study, dealings, source, question)
        self._rounds[key] = self._rounds[key].with_limits(question.policy, question.prior)
        return self._rounds[key]

    def _assess(self, raw: Mapping[Part, RawTable]) -> Assessment:
        return Assessment(read_study(raw, self.reading, self.seed), seed=self.seed)

    @once
    def _made_from(self) -> Mapping[Part, RawTable]:
        whole = self._real.whole
        return {"members": whole} if whole and not self.has_holdout else self._real.tables

    @once
    def _cohort(self) -> Cohort | None:
        # They get a plain audit, which says that they are too few.
        with suppress(TooFewPeople):
            return Cohort(self._made_from["members"], self.reading, self.seed)
        return None

    def _cohort_for(self, recipe: Recipe) -> Cohort | None:
        """Return the people to deal, if rounds must judge this recipe and can."""
        step, cohort = recipe.generator, None if self.has_holdout else self._cohort
        fits = step and cohort and (step.k or 0) < fewest_members(len(cohort.units))
        return cohort if fits else None


def _verdict_on(
    raw: Mapping[Part, RawTable], reading: Reading, seed: int, question: Question
) -> Verdict:
    return judge_release(Assessment(read_study(raw, reading, seed), seed=seed), question).verdict


def _predict(study: Study, target: str, seed: int) -> Prediction:
    task = PredictionTask(replace(study, tables=study.real), target, seed)
    return task.evaluate(study.tables["synthetic"])


def _read_back(content: bytes, name: str = "release.csv") -> RawTable:
    return read_table(Upload(name, content), "synthetic")


def _without_rows(table: RawTable, rows: Ints) -> RawTable:
    is_left_out = np.isin(np.arange(table.input.rows), rows)
    return Split(table, {"": is_left_out}, None, ()).part(holdout=False)


def assess_informed(
    raw: Mapping[Part, RawTable],
    reading: Reading,
    recipe: Recipe,
    ncp: Ncp,
    seed: int,
    quick: bool = False,
) -> Assessment:
    """Return the assessment of a recipe's file, by an attacker who also knows the recipe."""
    study = read_study(raw, reading, seed)

    def reference(candidates: Table) -> Table:
        pooled = replace(study, tables={"members": candidates})
        # The user's own generator is unknown, so trees stand in for it.
        generator = partial(recipe.make, ncp=ncp) if recipe.generator else Trees(CROWD)
        return generator(pooled, seed + 1)

    more = () if study.people else informed_attacks(reference)
    return Assessment(study, seed=seed, quick=quick, more=more)
