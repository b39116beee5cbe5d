"""One user's model under audit, and all that is computed from it."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

from mia_core.api import assess_classifier, assess_language_model, assess_scores
from mia_core.base.context import Context
from mia_core.base.i18n import _
from mia_core.base.progress import Progress, stage
from mia_core.defences.assessment import ClassifierAssessment, LanguageAssessment, ModelAssessment
from mia_core.demo import models as demo
from mia_core.models.language import require_extra
from mia_core.models.language.plan import Plan, choose_attacks
from mia_core.models.language.text_sets import pool_texts
from mia_core.models.result import ModelAudit
from mia_core.tables.reading.read import Source, Upload
from mia_core.tables.table import Reading
from mia_core.tables.values.number_parsing import DecimalMark
from mia_core.texts.corpus import Corpus, read_corpus
from mia_core.ui.server import site

Way: TypeAlias = Literal["classifier", "language_model", "scores"]


@dataclass
class ModelWorkspace:
    """A run that fails or is cancelled leaves the last result in place."""

    # The uploads, by the name of their widget.
    files: dict[str, Upload] = field(default_factory=dict)
    assessment: ModelAssessment | None = None
    # The filter and the review of a log, each with what it was made from.
    made: dict[str, tuple[object, Any]] = field(default_factory=dict)
    is_demo: bool = False
    context: Context = field(default_factory=Context)
    saved: ModelAudit | None = None

    @property
    def holds_data(self) -> bool:
        return bool(self.files or self.assessment or self.saved)

    @property
    def classifier(self) -> ClassifierAssessment | None:
        return self.assessment if isinstance(self.assessment, ClassifierAssessment) else None

    @property
    def language(self) -> LanguageAssessment | None:
        return self.assessment if isinstance(self.assessment, LanguageAssessment) else None

    def audit_scores(self, table: Source, sheet: str | None, decimal: DecimalMark | None) -> None:
        self._show(assess_scores(table, sheet, decimal))

    def audit_classifier(
        self,
        tables: tuple[Source, Source],
        target: str,
        recipe: str,
        reading: Reading,
        progress: Progress,
    ) -> None:
        progress(0, _("Training the model"))
        self._show(assess_classifier(tables, target, recipe, reading, progress))

    def audit_language_model(
        self, model: str, reference: str | None, texts: tuple[Corpus, Corpus], progress: Progress
    ) -> None:
        site.check_models(model, reference)
        plan = Plan(choose_attacks(None, has_reference=reference is not None))
        self._show(assess_language_model(model, reference, texts, plan, progress))

    def extend(self, plan: Plan, progress: Progress) -> None:
        site.check_models(plan.masked_model if "neighbour" in plan.attacks else None)
        assert self.language is not None
        self.language.extend(plan, progress)

    def try_defence(self, settings: dict[str, float], progress: Progress) -> None:
        """It replaces an earlier trial of the same settings."""
        assessment = self.classifier or self.language
        assert assessment is not None
        assessment.try_defence(settings, progress)
        *earlier, latest = assessment.tried
        assessment.tried = [*(d for d in earlier if d.settings != settings), latest]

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
        named = replace(model, name=demo.TUNED_MODEL)
        auditor = LanguageAuditor(named, base, sets, 0, stage(progress, 0.8, 1))
        plan = Plan(choose_attacks(None, has_reference=True))
        self._show(LanguageAssessment(auditor.score(plan), auditor, plan))
        self.is_demo = True

    def _show(self, assessment: ModelAssessment) -> None:
        self.assessment, self.is_demo, self.saved = assessment, False, None
