"""One user's model under audit, and all that is computed from it."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from mia_core.base.context import Context
from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_SHADOWS
from mia_core.base.progress import Progress, stage
from mia_core.defences import trials
from mia_core.demo import models as demo
from mia_core.models.classifier.auditor import ClassifierAuditor
from mia_core.models.classifier.opening import open_classifier
from mia_core.models.language import require_extra
from mia_core.models.language.opening import open_language_model
from mia_core.models.language.plan import Plan, choose_attacks
from mia_core.models.language.text_sets import pool_texts
from mia_core.models.result import ModelAudit
from mia_core.models.scored_model import Trial
from mia_core.models.scores.auditor import scores_trial
from mia_core.tables.reading.read import Source, Upload, read_table
from mia_core.tables.table import Reading
from mia_core.tables.values.number_parsing import DecimalMark
from mia_core.texts.corpus import Corpus, read_corpus
from mia_core.ui.server import site

if TYPE_CHECKING:
    from mia_core.models.language.auditor import LanguageAuditor

Way: TypeAlias = Literal["classifier", "language_model", "scores"]


@dataclass
class ModelWork:
    """A run that fails or is cancelled leaves the last result in place."""

    # The uploads, by the name of their widget.
    files: dict[str, Upload] = field(default_factory=dict)
    trial: Trial | None = None
    classifier: ClassifierAuditor | None = None
    language: "LanguageAuditor | None" = None
    plan: Plan | None = None
    attempts: list[trials.Attempt] = field(default_factory=list)
    # The filter and the review of a log, each with what it was made from.
    made: dict[str, tuple[object, Any]] = field(default_factory=dict)
    is_demo: bool = False
    context: Context = field(default_factory=Context)
    saved: ModelAudit | None = None

    @property
    def holds_data(self) -> bool:
        return bool(self.files or self.trial or self.saved)

    def audit_scores(self, table: Source, sheet: str | None, decimal: DecimalMark | None) -> None:
        self._show(scores_trial(read_table(table, "members", sheet), decimal))

    def audit_classifier(
        self,
        tables: tuple[Source, Source],
        target: str,
        recipe: str,
        reading: Reading,
        progress: Progress,
    ) -> None:
        progress(0, _("Training the model"))
        auditor = open_classifier(*tables, target, recipe, reading, 0)
        self._show(auditor.trial(DEFAULT_SHADOWS, progress))
        self.classifier = auditor

    def audit_language_model(
        self, model: str, reference: str | None, texts: tuple[Corpus, Corpus], progress: Progress
    ) -> None:
        site.check_models(model, reference)
        self._show_language(open_language_model(model, reference, *texts, 0, progress))

    def extend(self, plan: Plan, progress: Progress) -> None:
        site.check_models(plan.masked_model if "neighbour" in plan.attacks else None)
        assert self.language is not None
        self.trial, self.plan = self.language.trial(plan, progress), plan

    def try_defence(self, settings: dict[str, float], progress: Progress) -> None:
        if self.classifier:
            tried = trials.try_on_classifier(self.classifier, DEFAULT_SHADOWS, settings, progress)
        else:
            assert self.language is not None
            assert self.plan is not None
            tried = trials.try_on_language_model(self.language, self.plan, settings, progress)
        self.attempts = [*(a for a in self.attempts if a.settings != settings), tried]

    def open_classifier_demo(self, progress: Progress) -> None:
        self.audit_classifier(demo.readmissions(), demo.TARGET, "forest", Reading(), progress)
        self.is_demo = True

    def open_language_demo(self, progress: Progress) -> None:
        site.check_models(demo.BASE_MODEL)
        require_extra()
        progress(0, _("Loading the model"))
        from mia_core.models.language.auditor import LanguageAuditor
        from mia_core.models.language.loading import load_causal
        from mia_core.models.language.training import fine_tune

        members, holdout = demo.clinic_notes()
        sets = pool_texts(read_corpus(members, "members"), read_corpus(holdout, "holdout"))
        base = load_causal(demo.BASE_MODEL)
        model = fine_tune(base, members, demo.RECIPE, 0, stage(progress, 0, 0.8)).model
        self._show_language(
            LanguageAuditor(
                replace(model, name=demo.TUNED_MODEL), base, sets, 0, stage(progress, 0.8, 1)
            )
        )
        self.is_demo = True

    def _show_language(self, auditor: "LanguageAuditor") -> None:
        plan = Plan(choose_attacks(None, has_reference=auditor.reference is not None))
        self._show(auditor.trial(plan))
        self.language, self.plan = auditor, plan

    def _show(self, trial: Trial) -> None:
        self.trial, self.is_demo, self.attempts = trial, False, []
        self.classifier = self.language = self.plan = self.saved = None
