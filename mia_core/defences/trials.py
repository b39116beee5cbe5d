"""A defence is judged by running the same attacks again."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from mia_core.base.policy import Policy
from mia_core.base.progress import Progress, silent, stage
from mia_core.defences.classifier import Defended
from mia_core.defences.dedupe.find import find_duplicates
from mia_core.defences.guard.building import build_index
from mia_core.defences.guard.filter import Guard
from mia_core.defences.randomisation import Randomiser
from mia_core.defences.settings import SETTINGS
from mia_core.evidence.attack import most_exposing, strongest
from mia_core.models.classifier.auditor import ClassifierAuditor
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

    def judge(self, policy: Policy) -> DefenceTrial:
        before, after = (_standing(model.judge(policy)) for model in (self.before, self.after))
        return DefenceTrial(self.settings, before, after, self.epsilon_spent, self.delta)


def try_on_classifier(
    plain: ClassifierAuditor,
    shadows: int,
    settings: Mapping[str, float],
    progress: Progress = silent,
) -> ScoredDefence:
    defended = ClassifierAuditor(
        plain.records, Defended(plain.name, settings), plain.name, plain.seed
    )
    return ScoredDefence(settings, plain.score(shadows), defended.score(shadows, progress))


def try_on_language_model(
    plain: "LanguageAuditor", plan: Plan, settings: Mapping[str, float], progress: Progress = silent
) -> ScoredDefence:
    """A defence that changes the training fine-tunes the reference again, on the members alone."""
    from mia_core.models.language.auditor import LanguageAuditor
    from mia_core.models.language.training import fine_tune

    model, texts, privacy, yardstick = plain.model, plain.sets.training, None, plain
    if training := training_settings(settings, has_reference=plain.reference is not None):
        assert plain.reference is not None
        if model.recipe is None:
            # Otherwise the defence would get the credit for a mere change of recipe.
            control = fine_tune(
                plain.reference, texts, Recipe(), plain.seed, stage(progress, 0, 0.4)
            )
            yardstick = LanguageAuditor(control.model, plain.reference, plain.sets, plain.seed)
            progress = stage(progress, 0.4, 1)
        if training.pop("dedupe", None):
            removed = {duplicate.record for duplicate in find_duplicates(texts)}
            texts = tuple(text for record, text in enumerate(texts) if record not in removed)
        recipe = (model.recipe or Recipe()).changed(training)
        trained = fine_tune(plain.reference, texts, recipe, plain.seed, stage(progress, 0, 0.7))
        model, privacy, progress = trained.model, trained.privacy, stage(progress, 0.7, 1)
    if "noise" in settings:
        model = replace(model, blur=Randomiser(str(plain.seed), noise=settings["noise"]).logits)
    if "filter" in settings:
        index = build_index(lambda: plain.sets.training, "members", words=int(settings["filter"]))
        model = replace(model, is_blocked=Guard(index.content).blocks)
    defended = LanguageAuditor(
        model, plain.reference, plain.sets, plain.seed, stage(progress, 0, 0.5)
    )
    after = defended.score(plan, stage(progress, 0.5, 1))
    spent = (privacy.epsilon, privacy.delta) if privacy else (None, None)
    return ScoredDefence(settings, yardstick.score(plan), after, *spent)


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
    )
