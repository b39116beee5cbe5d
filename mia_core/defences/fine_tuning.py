"""Trains a language model into a folder, with a record of how."""

import json
import secrets
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from mia_core.base.files import writing_folder
from mia_core.base.findings import Finding
from mia_core.base.progress import Progress, silent
from mia_core.models.language import scoring
from mia_core.models.language.loading import load_causal
from mia_core.models.language.recipe import RECORD_FILE, Recipe
from mia_core.models.language.training import Privacy, fine_tune
from mia_core.models.validity import sets_overlap
from mia_core.texts.corpus import Corpus
from mia_core.texts.words import identity


@dataclass(frozen=True, kw_only=True)
class TrainingRecord:
    """It travels with the weights, so it holds neither the seed nor a hash of the texts."""

    format: Literal[1] = 1
    kind: Literal["training"] = "training"
    base: str
    texts: int
    recipe: Recipe
    epochs_kept: int
    validation_losses: tuple[float, ...]
    privacy: Privacy | None
    # Under differential privacy, true voids the guarantee for whoever guesses the seed.
    is_seed_chosen: bool


def train_into(
    folder: Path,
    base: str,
    members: Corpus,
    recipe: Recipe,
    *,
    validation: Corpus | None = None,
    patience: int | None = None,
    seed: int | None = None,
    progress: Progress = silent,
) -> tuple[TrainingRecord, list[Finding]]:
    findings, distinct = list(members.findings), set(map(identity, members.texts))
    if validation and distinct & set(map(identity, validation.texts)):
        raise sets_overlap(members.label, validation.label)
    if recipe.epsilon and seed is not None:
        findings.append(Finding("noise_seeded"))
    if recipe.epsilon and len(distinct) < len(members.texts):
        findings.append(Finding("privacy_per_copy", {"texts": len(members.texts) - len(distinct)}))
    is_seed_chosen = seed is not None
    if seed is None:
        # Whoever can guess the seed can subtract the noise.
        seed = secrets.randbits(128) if recipe.epsilon else 0
    model, checked = load_causal(base), validation.texts if validation else ()
    trained = fine_tune(
        model, members.texts, recipe, seed, progress, validation=checked, patience=patience
    )
    # This refuses a model whose training diverged.
    scoring.score(trained.model, members.texts[:1])
    record = TrainingRecord(
        base=model.name,
        texts=len(members.texts),
        recipe=recipe,
        epochs_kept=trained.epochs_kept,
        validation_losses=trained.validation_losses,
        privacy=trained.privacy,
        is_seed_chosen=is_seed_chosen,
    )
    with writing_folder(folder) as partial:
        trained.model.network.save_pretrained(partial)
        trained.model.tokenizer.save_pretrained(partial)
        (partial / RECORD_FILE).write_text(json.dumps(asdict(record), indent=1))
    return record, findings
