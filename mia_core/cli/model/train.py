"""`mia train`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mia_core.base.errors import InputError
from mia_core.base.files import check_new_folder, check_outputs
from mia_core.base.i18n import _, number
from mia_core.base.options import check_seed
from mia_core.cli import console, options
from mia_core.models.language import require_extra
from mia_core.models.language.recipe import Recipe

if TYPE_CHECKING:
    from mia_core.defences.fine_tuning import TrainingRecord


@click.command()
@click.option("--model", metavar="NAME_OR_DIR", required=True, help="The model to start from.")
@options.input_file("--members", "The texts to train on.", required=True)
@click.option("--out", type=options.FILE, required=True, help="The new folder to write.")
@options.column
@click.option("--epsilon", type=float, help="Train with DP-SGD, within this budget.")
@click.option("--delta", type=float, help=f"With --epsilon. Default: {Recipe.delta:g}.")
@click.option("--lora-rank", type=int, help="0 trains every weight. Default: 8 with DP, else 0.")
@click.option("--epochs", type=int, help="Default: 3, or 2 with LoRA.")
@click.option("--learning-rate", type=float, help="Default: 5e-5, or 2e-3 with LoRA.")
@click.option("--batch-size", type=int, help="Default: 8, or 32 with LoRA.")
@click.option("--weight-decay", type=float, help=f"Default: {Recipe.weight_decay}.")
@click.option("--dropout", type=float, help="Default: the model's own.")
@click.option("--label-smoothing", type=float, help="Default: 0.")
@options.input_file("--validation", "Other texts, scored after each epoch.")
@click.option("--patience", type=click.IntRange(1), help="Stop after N epochs without a gain.")
@click.option("--seed", type=int, help="Default: 0, or a secret one with --epsilon.")
@options.json_file
@options.language
def train(
    model: str,
    members: Path,
    out: Path,
    column: str | None,
    validation: Path | None,
    patience: int | None,
    seed: int | None,
    json_file: Path | None,
    language: str,
    **settings: Any,
) -> None:
    """Fine-tune a language model, plainly or with differential privacy."""
    from mia_core.texts.corpus import read_corpus

    with console.reporting_errors(language):
        recipe = Recipe().changed(settings)
        for flag, needed, is_lone in (
            ("--patience", "--validation", patience and not validation),
            ("--delta", "--epsilon", settings["delta"] and not recipe.epsilon),
        ):
            if is_lone:
                raise InputError(
                    "{flag} has no effect alone. Add {needed}.", flag=flag, needed=needed
                )
        check_outputs([json_file], [members, validation, out])
        check_new_folder(out)
        texts = read_corpus(members, "members", column)
        checked = read_corpus(validation, "holdout", column) if validation else None
        require_extra()
        from mia_core.defences.fine_tuning import train_into

        record, findings = train_into(
            out,
            model,
            texts,
            recipe,
            validation=checked,
            patience=patience,
            seed=None if seed is None else check_seed(seed),
            progress=console.show_progress,
        )
        console.conclude_with_findings(json_file, asdict(record), _summary(record, out), findings)


def _summary(record: "TrainingRecord", out: Path) -> list[str]:
    lines = [
        _(
            "The model was saved in {folder} (epochs: {epochs}). Audit it with mia llm.",
            folder=str(out),
            epochs=record.epochs_kept,
        )
    ]
    if losses := record.validation_losses:
        before, after = number(losses[0], 3), number(losses[record.epochs_kept], 3)
        lines.append(_("Validation loss: from {before} to {after}.", before=before, after=after))
    if privacy := record.privacy:
        text = _(
            "The accountant counts an epsilon of {epsilon} at a delta of {delta}, for any one "
            "text. Texts cut to the model's window: {cut}.",
            epsilon=number(privacy.epsilon, 3),
            delta=f"{privacy.delta:g}",
            cut=privacy.texts_cut,
        )
        lines.append(text)
    return lines
