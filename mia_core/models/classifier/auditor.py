"""Runs the audit of one classifier, and keeps what it has computed for the next question."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from mia_core.base.arrays import Floats
from mia_core.base.errors import InputError
from mia_core.base.findings import Finding
from mia_core.base.i18n import _, duration
from mia_core.base.options import RECIPES
from mia_core.base.parallel import Job, run_jobs
from mia_core.base.progress import Progress, silent
from mia_core.base.threads import single_threaded_blas, thread_count
from mia_core.evidence.shadows import Shadows, assign_shadows
from mia_core.models import blind
from mia_core.models.calibration import calibrated_attacks
from mia_core.models.classifier import fitting
from mia_core.models.classifier.records import Records, encode
from mia_core.models.result import Fit, Subject
from mia_core.models.scored_model import ScoredModel
from mia_core.tables.checks.drift import find_drift
from mia_core.tables.table import stack

# In mean probability of the true class.
_SMALLEST_SHORTFALL = 0.02


class ClassifierAuditor:
    """Making one trains the model, unless it is already fitted, and runs the loss attack."""

    def __init__(self, records: Records, estimator: Any, name: str, seed: int = 0) -> None:
        self.records, self._estimator, self.name, self.seed = records, estimator, name, seed
        features, labels, is_member = records.features, records.labels, records.is_member
        started = time.perf_counter()
        with _blaming(name), single_threaded_blas():
            is_fitted = hasattr(estimator, "classes_")
            model = (
                estimator
                if is_fitted
                else fitting.fit(estimator, features, labels, is_member, seed)
            )
            losses, hits = fitting.losses_and_hits(model, features, labels)
        self._seconds_a_model = None if is_fitted else time.perf_counter() - started
        _check_answers(model, records, name, is_finite=bool(np.isfinite(losses).all()))
        study = records.study
        findings = [*study.findings, *records.findings]
        if drift := find_drift(study.tables["members"], study.tables["holdout"], seed):
            values = {"columns": drift.columns, "jointly": drift.is_joint}
            findings.insert(0, Finding("holdout_differs", values))
        self._scored = {
            0: ScoredModel(
                subject=Subject("classifier", name, settings={"target": records.target}),
                inputs=study.inputs,
                columns=study.columns,
                seed=seed,
                is_member=is_member,
                scores={"loss": losses},
                fit=Fit("accuracy", float(hits[is_member].mean()), float(hits[~is_member].mean())),
                baselines=(
                    blind.by_values(encode(stack(*study.tables.values())), is_member, seed),
                ),
                findings=tuple(findings),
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
        records, losses = self.records, plain.scores["loss"]
        if seconds := self.estimate(count):
            progress(0, _("Next step: about {time}", time=duration(seconds)))
        saw = assign_shadows(count, records.is_member, self.seed)
        training = self._estimator, records.features, records.labels
        jobs = (
            Job(fitting.shadow_losses, *training, rows, self.seed + rank)
            for rank, rows in enumerate(saw, start=1)
        )
        with _blaming(self.name):
            step = _("Training shadow models")
            results = run_jobs(jobs, count, progress, step, locally="processes")
            shadows = Shadows(np.array(list(results)), saw)
        if np.allclose(shadows.losses, losses, rtol=1e-12, atol=0) and losses.any():
            # A frozen estimator ignores what it is trained on.
            return replace(plain, findings=(*plain.findings, Finding("shadows_identical")))
        is_foreign = self._seconds_a_model is None and _fits_like_a_stranger(
            losses[records.is_member], shadows
        )
        return replace(
            plain,
            findings=plain.findings + (Finding("model_unlike_shadows"),) * is_foreign,
            subject=replace(plain.subject, settings={**plain.subject.settings, "shadows": count}),
            scores={"loss": losses, **calibrated_attacks(losses, shadows, online=True)},
        )


def _fits_like_a_stranger(on_members: Floats, shadows: Shadows) -> bool:
    """The model does no better on its members than shadows do on records that they never saw."""
    ours, theirs = np.exp(-on_members), np.exp(-shadows.losses)
    inside, outside = theirs[shadows.saw].mean(), theirs[~shadows.saw].mean()
    spread = np.std([found[saw].mean() for found, saw in zip(theirs, shadows.saw, strict=True)])
    noise = 4 * max(spread, ours.std() / np.sqrt(len(ours)))
    return bool(inside - ours.mean() > max(noise, 0.75 * (inside - outside), _SMALLEST_SHORTFALL))


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """The estimator's own message may quote a cell, so it stays in the exception's cause."""
    try:
        yield
    except InputError:
        raise
    except (ValueError, TypeError, AttributeError, KeyError) as error:
        if name in RECIPES:
            raise InputError(
                "{model} cannot be trained on these rows. A class may be too rare for these "
                "settings: merge it with another, or leave out early stopping.",
                model=[name],
            ) from error
        raise InputError(
            "{model} failed on these tables ({kind}). It must be a scikit-learn classifier with "
            "probabilities that can be cloned and trained on any half of the rows. Otherwise, "
            "audit a table of its losses.",
            model=[name],
            kind=type(error).__name__,
        ) from error


def _check_answers(model: Any, records: Records, name: str, *, is_finite: bool) -> None:
    known = set(np.asarray(model.classes_).tolist())
    if not (is_finite and set(records.labels[records.is_member].tolist()) <= known):
        raise InputError(
            "{model} does not give a probability for each class of column {column}. Check that it "
            "was fitted on that column, with the classes written the same way.",
            model=[name],
            column=[records.target],
        )
