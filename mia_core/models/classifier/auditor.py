"""Audits one classifier or regression, and keeps what it has computed for the next question."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from mia_core.base.arrays import Floats
from mia_core.base.cores.threads import single_threaded_blas, thread_count
from mia_core.base.errors import InputError
from mia_core.base.findings import Finding
from mia_core.base.i18n import _, duration
from mia_core.base.options import RECIPES
from mia_core.base.parallel import Job, run_jobs
from mia_core.base.progress import Progress, silent
from mia_core.models import blind
from mia_core.models.calibration import calibrated_attacks, lira, squared_loss
from mia_core.models.classifier import estimators, fitting
from mia_core.models.classifier.provenance import check_provenance
from mia_core.models.classifier.records import Records, encode
from mia_core.models.result import Fit, Subject
from mia_core.models.scored_model import ScoredModel, Traits
from mia_core.models.shadows import Shadows, assign_shadows
from mia_core.tables.checks.drift import find_drift
from mia_core.tables.table import stack


class ClassifierAuditor:
    """Making one trains the model, unless it is already fitted, and runs the loss attack."""

    def __init__(self, records: Records, estimator: Any, name: str, seed: int = 0) -> None:
        self.records, self.name, self.seed = records, name, seed
        self._training = estimator, records.features, records.labels, records.task.is_regression
        is_fitted, started = estimators.is_fitted(estimator), time.perf_counter()
        with _blaming(name), single_threaded_blas():
            model = (
                estimator if is_fitted else fitting.fit(*self._training, records.is_member, seed)
            )
            self._errors, fit = _ask(model, records)
        self._seconds_a_model = None if is_fitted else time.perf_counter() - started
        _check_answers(model, records, name, is_finite=bool(np.isfinite(self._errors).all()))
        task, units = records.task, records.task.units
        pool = stack(*task.study.tables.values())
        sample, findings = pool.take(units.sample), [*task.findings, *records.findings]
        sides = (sample.take(np.flatnonzero(side)) for side in (units.is_member, ~units.is_member))
        if drift := find_drift(next(sides), next(sides), seed):
            values = {"columns": drift.columns, "jointly": drift.is_joint}
            findings.insert(0, Finding("holdout_differs", values))
        if share := estimators.share_set_aside(model):
            findings.append(Finding("members_set_aside", {"share": share}))
        settings = {"target": task.target} | ({"task": "regression"} if task.is_regression else {})
        self._scored = {
            0: ScoredModel(
                subject=Subject("classifier", name, settings=settings),
                inputs=task.study.inputs,
                columns=task.study.columns,
                seed=seed,
                is_member=units.is_member,
                scores={"loss": units.mean(self._losses(self._errors))},
                fit=fit,
                baselines=(blind.by_values(units.mean(encode(pool)), units.is_member, seed),),
                findings=tuple(findings),
                traits=Traits(sample, task.study.levels, task.target),
                reading=task.reading,
            )
        }

    def estimate(self, shadows: int) -> float | None:
        """The seconds that the shadow models should take; None if no model was trained here."""
        if self._seconds_a_model is None:
            return None
        return self._seconds_a_model * shadows / min(shadows, thread_count())

    def score(self, shadows: int, progress: Progress = silent) -> ScoredModel:
        """Without shadows, the loss attack alone."""
        if shadows not in self._scored:
            self._scored[shadows] = self._calibrated(self._scored[0], shadows, progress)
        return self._scored[shadows]

    def _calibrated(self, plain: ScoredModel, count: int, progress: Progress) -> ScoredModel:
        records, units = self.records, self.records.task.units
        if seconds := self.estimate(count):
            progress(0, _("Next step: about {time}", time=duration(seconds)))
        saw = assign_shadows(count, units.is_member, self.seed)[:, units.of_row]
        jobs = (
            Job(fitting.shadow_errors, *self._training, rows, self.seed + rank)
            for rank, rows in enumerate(saw, start=1)
        )
        with _blaming(self.name):
            step = _("Training shadow models")
            errors = np.array(list(run_jobs(jobs, count, progress, step, locally="processes")))
        losses, shadows = self._losses(self._errors), Shadows(self._losses(errors), saw)
        if np.allclose(shadows.losses, losses, rtol=1e-12, atol=0) and losses.any():
            # A frozen estimator ignores what it is trained on.
            return replace(plain, findings=(*plain.findings, Finding("shadows_identical")))
        doubts = []
        if self._seconds_a_model is None:
            signed = (self._errors, errors) if records.task.is_regression else None
            doubts = check_provenance(losses, shadows, records.is_member, signed)
        scores = calibrated_attacks(losses, shadows, online=True)
        if records.task.is_regression:
            # The sign is evidence too, and a residual is closer to normal than its square.
            scores["lira"] = lira(self._errors, errors, saw)
        return replace(
            plain,
            findings=(*plain.findings, *doubts),
            subject=replace(plain.subject, settings={**plain.subject.settings, "shadows": count}),
            scores={**plain.scores, **{name: units.mean(found) for name, found in scores.items()}},
        )

    def _losses(self, errors: Floats) -> Floats:
        return squared_loss(errors) if self.records.task.is_regression else errors


def _ask(model: Any, records: Records) -> tuple[Floats, Fit]:
    """Each row's residual or loss, and how well the model does on each set."""
    task, sets = records.task, (records.is_member, ~records.is_member)
    if not task.is_regression:
        losses, hits = fitting.losses_and_hits(model, records.features, records.labels)
        return losses, Fit("accuracy", *(float(hits[rows].mean()) for rows in sets))
    residuals = fitting.residuals(model, records.features, records.labels)
    unit = stack(*task.study.tables.values()).columns[task.target].std()
    return residuals, Fit("error", *(float(unit * abs(residuals[rows]).mean()) for rows in sets))


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """The estimator's own message may quote a cell, so it stays in the exception's cause."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        # LightGBM's errors derive from none of the usual ones.
        is_usual = isinstance(error, ValueError | TypeError | AttributeError | KeyError)
        if not (is_usual or type(error).__name__ == "LightGBMError"):
            raise
        if name in RECIPES:
            raise InputError(
                "{model} cannot be trained on these rows. A class may be too rare for these "
                "settings: merge it with another, or leave out early stopping.",
                model=[name],
            ) from error
        raise InputError(
            "{model} failed on these tables ({kind}). It must be a scikit-learn regressor, or "
            "classifier with probabilities, that can be cloned and trained on any half of the "
            "rows. Otherwise, "
            "audit a table of its losses.",
            model=[name],
            kind=type(error).__name__,
        ) from error


def _check_answers(model: Any, records: Records, name: str, *, is_finite: bool) -> None:
    if records.task.is_regression:
        if not is_finite:
            raise InputError(
                "{model} does not predict a finite number for every row. Check its training, and "
                "how it handles missing values.",
                model=[name],
            )
        return
    known = set(np.asarray(model.classes_).tolist())
    if not (is_finite and set(records.labels[records.is_member].tolist()) <= known):
        raise InputError(
            "{model} does not give a probability for each class of column {column}. Check that it "
            "was fitted on that column, with the classes written the same way.",
            model=[name],
            column=[records.task.target],
        )
