"""`mia scores`, `mia classifier` and `mia llm`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from mia_core.cli import console, options
from mia_core.cli.auditing import audit_options, take_request
from mia_core.files import write_all
from mia_core.models.language.plan import ATTACKS, MOST_SAMPLES, Plan, Recipe, choose_attacks
from mia_core.options import DECIMAL_MARKS, DEFAULT_SHADOWS, RECIPES, check_seed, check_whole

members = click.option(
    "--members", type=options.FILE, required=True, help="Records that the model was trained on."
)
holdout = click.option(
    "--holdout", type=options.FILE, required=True, help="Similar records that it never saw."
)


@click.command()
@click.argument("table", type=options.FILE)
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option("--decimal", type=click.Choice(DECIMAL_MARKS), help="For numbers like 1,234.")
@audit_options
def scores(table: Path, sheet: str | None, language: str, decimal: Any, **others: Any) -> None:
    """Audit any model from a TABLE with the columns member (1 or 0) and loss.

    Optional: reference_loss, pairs such as shadow_1_loss and shadow_1_in, and id.
    """
    from mia_core.models.scores import scores_trial
    from mia_core.tables.read import read_table

    with console.reporting_errors(language):
        request = take_request(others, [table])
        trial = scores_trial(read_table(table, "members", sheet), decimal)
        request.deliver(trial.judge(request.policy, request.prior))


@click.command()
@members
@holdout
@click.option("--target", metavar="COLUMN", required=True, help="The column to predict.")
@click.option("--model", type=click.Choice(RECIPES), default="forest", show_default=True)
@click.option("--shadows", default=DEFAULT_SHADOWS, show_default=True, help="Shadow models.")
@options.seed
@options.reading
@audit_options
def classifier(
    members: Path,
    holdout: Path,
    target: str,
    model: str,
    shadows: int,
    seed: int,
    language: str,
    **others: Any,
) -> None:
    """Train a classifier on the members, and audit it."""
    from mia_core.models.classifier.opening import open_classifier

    with console.reporting_errors(language):
        request = take_request(others, [members, holdout])
        shadows, reading = check_whole("--shadows", shadows, 2), options.parse_reading(**others)
        auditor = open_classifier(members, holdout, target, model, reading, check_seed(seed))
        trial = auditor.trial(shadows, console.show_progress)
        request.deliver(trial.judge(request.policy, request.prior))


@click.command()
@click.option("--model", metavar="NAME_OR_DIR", required=True, help="A causal language model.")
@click.option("--reference", metavar="NAME_OR_DIR", help="That model before its fine-tuning.")
@members
@holdout
@options.column
@click.option(
    "--attacks",
    metavar="A,B",
    help=f"Among {', '.join(ATTACKS)}, or all. Default: all but the last three, which are slow.",
)
@click.option("--shadows", default=Plan.shadows, show_default=True, help="Fine-tunes, for lira.")
@click.option("--shadow-epochs", type=click.IntRange(1), help=f"Default: {Recipe.epochs}.")
@click.option(
    "--samples",
    default=Plan.samples,
    show_default=True,
    help=f"For sampling; at most {MOST_SAMPLES}.",
)
@click.option("--masked-model", default=Plan.masked_model, show_default=True, help="For neighbour.")
@click.option("--extracted", type=options.FILE, help="List the extracted texts: personal data.")
@options.seed
@audit_options
def llm(
    model: str,
    reference: str | None,
    members: Path,
    holdout: Path,
    column: str | None,
    attacks: str | None,
    shadow_epochs: int | None,
    extracted: Path | None,
    seed: int,
    language: str,
    **others: Any,
) -> None:
    """Audit a Hugging Face language model. Texts are lines, JSON Lines or a CSV column."""
    from mia_core.models.language.opening import open_language_model
    from mia_core.tables.export import to_csv
    from mia_core.texts.corpus import read_corpus

    with console.reporting_errors(language):
        request = take_request(others, [members, holdout], extracted)
        names = None if attacks is None else attacks.lower().replace(",", " ").split()
        plan = Plan(choose_attacks(names, has_reference=reference is not None), **others)
        if shadow_epochs:
            plan = replace(plan, shadow_recipe=replace(plan.shadow_recipe, epochs=shadow_epochs))
        corpora = read_corpus(members, "members", column), read_corpus(holdout, "holdout", column)
        progress = console.show_progress
        auditor = open_language_model(model, reference, *corpora, check_seed(seed), progress)
        trial = auditor.trial(plan, progress)
        if extracted:
            write_all({extracted: to_csv(auditor.extracted(plan))}, private=True)
        request.deliver(trial.judge(request.policy, request.prior))
