"""From files to work that is ready to judge, for the API, the commands and the pages."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_SHADOWS, MOST_ROUNDS, Ncp, check_whole
from mia_core.base.progress import Progress, silent
from mia_core.defences.settings import LANGUAGE_MODEL, check_trials
from mia_core.evidence.dealings import Dealings
from mia_core.generators.registry import DEFAULT_GENERATOR
from mia_core.models.language.plan import Plan
from mia_core.synthetic.appraisal import appraise_given
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.comparison import distinct_name
from mia_core.synthetic.question import Question
from mia_core.synthetic.rounds import exchange, running
from mia_core.synthetic.rounds.cohort import Cohort
from mia_core.synthetic.search.sweep import Sweeper
from mia_core.synthetic.sweep_result import Sweep
from mia_core.tables.choices import for_each_release
from mia_core.tables.parsing.numbers import DecimalMark
from mia_core.tables.people.study import read_study
from mia_core.tables.reading.linked import Sources, read_parts
from mia_core.tables.reading.read import RawTable, Source, read_table
from mia_core.tables.split import real_tables, study_of_rows
from mia_core.tables.table import Part, Reading, Study
from mia_core.texts.corpus import Corpus

if TYPE_CHECKING:
    # Their modules load scikit-learn, which a quick audit does without.
    from mia_core.defences.assessment import (
        ClassifierAssessment,
        LanguageAssessment,
        ModelAssessment,
    )


def load_study(tables: Mapping[Part, Source | None], reading: Reading | None = None) -> Study:
    reading = reading or Reading()
    return study_of_rows(read_parts(tables, reading), reading)


def assess_release(
    tables: Mapping[Part, Sources | None], reading: Reading, *, seed: int = 0, quick: bool = False
) -> Assessment:
    study = read_study(read_parts(tables, reading), reading, seed)
    return Assessment(study, seed=seed, quick=quick)


def assess_releases(
    members: Sources,
    holdout: Sources | None,
    releases: Sequence[Sources],
    reading: Reading,
    seed: int,
) -> dict[str, Assessment]:
    """Return each release under a name of its own, against the same real tables."""
    real = read_parts({"members": members, "holdout": holdout}, reading)
    tables = [read_parts({"synthetic": source}, reading)["synthetic"] for source in releases]
    found: dict[str, Assessment] = {}
    for table, own in zip(tables, for_each_release(reading, tables), strict=True):
        assessment = assess_release({**real, "synthetic": table}, own, seed=seed)
        found[distinct_name(table.label, found)] = assessment
    return found


def open_sweep(
    tables: Mapping[Part, RawTable],
    reading: Reading,
    ncp: Ncp,
    seed: int,
    generator: str = DEFAULT_GENERATOR,
) -> Sweeper:
    return Sweeper(real_tables(tables, reading, seed), ncp, seed, generator)


def beside_own_release(
    sweep: Sweep, own: Assessment, target: str | None, progress: Progress = silent
) -> Sweep:
    """Return the sweep with the user's release in it, judged on the same question."""
    if not own.has_played(sweep.known):
        progress(1, _("Auditing your own release"))
    appraisal = appraise_given(own, sweep.ncp, sweep.question, target)
    return replace(sweep, own_release=appraisal)


def open_cohort(
    cohort: Sources, reading: Reading, seed: int, *, has_delivered: bool = False
) -> Cohort:
    raw = read_parts({"members": cohort}, reading)["members"]
    return Cohort(raw, reading, seed, has_delivered=has_delivered)


def open_rounds(
    cohort: Cohort, source: running.Source, rounds: int | Dealings, question: Question
) -> running.Rounds:
    dealings = rounds if isinstance(rounds, Dealings) else _deal(cohort, rounds, question.seed)
    return running.Rounds(cohort.study, dealings, source, question)


def plan_rounds(cohort: Cohort, rounds: int, question: Question) -> dict[str, bytes]:
    """Return the files for a vendor, by their paths. Only the question's seed and claim count."""
    from mia_core.report.render.pdf import typeset
    from mia_core.report.rounds.request import request_blocks

    manifest, files = exchange.plan(cohort, _deal(cohort, rounds, question.seed), question)
    return {exchange.REQUEST: typeset("", request_blocks(manifest)), **files}


def open_vendor_rounds(
    cohort: Cohort,
    manifest: exchange.Manifest,
    files: exchange.Files,
    label: str,
    question: Question,
) -> running.Rounds:
    dealings = exchange.dealings_of(manifest, cohort)
    source = exchange.of_vendor(cohort, manifest, files, label)
    if question.epsilon is None:
        question = replace(question, epsilon=manifest.epsilon, delta=manifest.delta)
    return open_rounds(cohort, source, dealings, replace(question, seed=manifest.seed))


def assess_delivered(
    cohort: Cohort, release: Sources | None, seed: int, reading: Reading | None = None
) -> Assessment | None:
    if release is None:
        return None
    return assess_release(
        {"members": cohort.raw, "synthetic": release}, reading or cohort.reading, seed=seed
    )


def assess_scores(
    table: Source, sheet: str | None, decimal: DecimalMark | None
) -> "ModelAssessment":
    from mia_core.defences.assessment import ModelAssessment
    from mia_core.models.scores.auditor import score_losses

    return ModelAssessment(score_losses(read_table(table, "members", sheet), decimal))


def assess_classifier(
    tables: tuple[Source, Source],
    target: str,
    model: Any,
    reading: Reading,
    progress: Progress = silent,
    *,
    shadows: int = DEFAULT_SHADOWS,
    defences: Sequence[Mapping[str, float]] = (),
    seed: int = 0,
) -> "ClassifierAssessment":
    from mia_core.defences.assessment import ClassifierAssessment
    from mia_core.models.classifier.opening import open_classifier

    auditor = open_classifier(*tables, target, model, reading, seed)
    trials = check_trials(defences, auditor.name, is_regression=auditor.records.task.is_regression)
    assessment = ClassifierAssessment(auditor.score(shadows, progress), auditor, shadows)
    for settings in trials:
        assessment.try_defence(settings, progress)
    return assessment


def assess_language_model(
    model: str | os.PathLike[str],
    reference: str | os.PathLike[str] | None,
    corpora: tuple[Corpus, Corpus],
    plan: Plan,
    progress: Progress = silent,
    *,
    defences: Sequence[Mapping[str, float]] = (),
    seed: int = 0,
) -> "LanguageAssessment":
    from mia_core.defences.assessment import LanguageAssessment
    from mia_core.defences.trials import training_settings
    from mia_core.models.language.opening import open_language_model

    trials = check_trials(defences, LANGUAGE_MODEL)
    for settings in trials:
        training_settings(settings, has_reference=reference is not None)
    auditor = open_language_model(model, reference, *corpora, seed, progress)
    assessment = LanguageAssessment(auditor.score(plan, progress), auditor, plan)
    for settings in trials:
        assessment.try_defence(settings, progress)
    return assessment


def _deal(cohort: Cohort, rounds: int, seed: int) -> Dealings:
    return Dealings.draw(cohort.units, check_whole("rounds", rounds, 1, MOST_ROUNDS), seed)
