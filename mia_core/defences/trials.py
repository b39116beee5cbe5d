"""A defence is judged by running the same attacks again."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from mia_core.base.policy import Policy
from mia_core.base.progress import Progress, silent, stage
from mia_core.defences.classifier import Defended, regularised
from mia_core.defences.dedupe.find import find_duplicates
from mia_core.defences.dedupe.remove import without_equal_rows
from mia_core.defences.guard.building import build_index
from mia_core.defences.guard.filter import Guard
from mia_core.defences.randomisation import Randomiser
from mia_core.defences.settings import SETTINGS
from mia_core.evidence.attack import most_exposing, strongest
from mia_core.evidence.epsilon import Scored, lower_bound
from mia_core.models.classifier.auditor import ClassifierAuditor
from mia_core.models.classifier.records import encoded_records
from mia_core.models.classifier.task import read_task
from mia_core.models.language.plan import Plan, reference_needed
from mia_core.models.language.recipe import Recipe
from mia_core.models.result import DefenceTrial, ModelAudit, Standing
from mia_core.models.scored_model import ScoredModel

if TYPE_CHECKING:
    from mia_core.models.language.auditor import LanguageAuditor

_TRAINING_LAYERS = ("privacy", "regularisation", "deduplication")


@dataclass(frozen=True)
class ScoredDefence:
    """Kept as scores, so that other limits judge it again at no cost."""

    settings: Mapping[str, float]
    before: ScoredModel
    after: ScoredModel
    epsilon_spent: float | None = None
    delta: float | None = None
    removed: int | None = None

    def judge(self, policy: Policy) -> DefenceTrial:
        before, after = (_standing(model.judge(policy)) for model in (self.before, self.after))
        return DefenceTrial(
            self.settings, before, after, self.epsilon_spent, self.delta, self.removed, self._bound
        )

    @cached_property
    def _bound(self) -> float | None:
        if self.delta is None:
            return None
        model = self.after
        attacks = [
            Scored.of_people(s, model.is_member, model.households) for s in model.scores.values()
        ]
        return lower_bound(attacks, self.delta)


def try_on_classifier(
    plain: ClassifierAuditor,
    shadows: int,
    settings: Mapping[str, float],
    progress: Progress = silent,
) -> ScoredDefence:
    records, task, removed = plain.records, plain.records.task, None
    if "dedupe" in settings:
        # Read again, as the file that `mia dedupe` writes would be.
        members = without_equal_rows(task.raw["members"])
        removed = task.raw["members"].input.rows - members.input.rows
        raw = {**task.raw, "members": members}
        records = encoded_records(
            read_task(raw, task.target, task.reading, plain.seed, is_regression=task.is_regression)
        )
    estimator = (
        regularised(plain.name, settings, is_regression=True)
        if task.is_regression
        else Defended(plain.name, settings)
    )
    after = ClassifierAuditor(records, estimator, plain.name, plain.seed).score(shadows, progress)
    return ScoredDefence(settings, plain.score(shadows), after, removed=removed)


def try_on_language_model(
    plain: "LanguageAuditor", plan: Plan, settings: Mapping[str, float], progress: Progress = silent
) -> ScoredDefence:
    """A defence that changes the training fine-tunes the reference again, on the members alone."""
    from mia_core.models.language.auditor import LanguageAuditor
    from mia_core.models.language.training import fine_tune

    model, sets, privacy, yardstick, removed = plain.model, plain.sets, None, plain, None
    if training := training_settings(settings, has_reference=plain.reference is not None):
        assert plain.reference is not None
        if model.recipe is None:
            # Otherwise the defence would get the credit for a mere change of recipe.
            control = fine_tune(
                plain.reference, sets.training, Recipe(), plain.seed, stage(progress, 0, 0.4)
            )
            yardstick = LanguageAuditor(control.model, plain.reference, plain.sets, plain.seed)
            progress = stage(progress, 0.4, 1)
        if training.pop("dedupe", None):
            gone = {duplicate.record for duplicate in find_duplicates(sets.training)}
            sets, removed = sets.without(gone), len(gone)
        recipe = (model.recipe or Recipe()).changed(training)
        trained = fine_tune(
            plain.reference, sets.training, recipe, plain.seed, stage(progress, 0, 0.7)
        )
        model, privacy, progress = trained.model, trained.privacy, stage(progress, 0.7, 1)
    if "noise" in settings:
        model = replace(model, blur=Randomiser(str(plain.seed), noise=settings["noise"]).logits)
    if "filter" in settings:
        index = build_index(lambda: sets.training, "members", words=int(settings["filter"]))
        model = replace(model, is_blocked=Guard(index.content).blocks)
    defended = LanguageAuditor(model, plain.reference, sets, plain.seed, stage(progress, 0, 0.5))
    after = defended.score(plan, stage(progress, 0.5, 1))
    epsilon, delta = (privacy.epsilon, privacy.delta) if privacy else (None, None)
    return ScoredDefence(settings, yardstick.score(plan), after, epsilon, delta, removed)


def training_settings(settings: Mapping[str, float], *, has_reference: bool) -> dict[str, float]:
    found = {name: v for name, v in settings.items() if SETTINGS[name].layer in _TRAINING_LAYERS}
    if found and not has_reference:
        raise reference_needed(list(found))
    return found


def _standing(result: ModelAudit) -> Standing:
    worst, counts = strongest(result.attacks), result.extraction.counts.values()
    return Standing(
        verdict=result.verdict,
        attack=worst.name,
        rate=worst.rate,
        tpr_at_1pct_fpr=most_exposing(result.attacks).tpr_at_1pct_fpr,
        extracted=max(
            (c.members / c.members_tested for c in counts if c.members_tested), default=None
        ),
        holdout_fit=result.fit.holdout,
        verdict_reasons=result.verdict_reasons,
    )
