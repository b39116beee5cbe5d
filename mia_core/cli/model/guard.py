"""`mia guard` and `mia monitor`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from mia_core.base.files import check_outputs
from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_FALSE_ALARMS, DEFAULT_RATE_LIMIT, DEFAULT_RUN_WORDS
from mia_core.cli import console, options


@click.group()
def guard() -> None:
    """Block replies that copy the training texts."""


@guard.command()
@options.input_file("--corpus", "The training texts.", required=True)
@click.option("--out", type=options.FILE, required=True, help="The index to write: sensitive.")
@options.column
@click.option("--words", default=DEFAULT_RUN_WORDS, show_default=True, help="The run to block.")
@click.option(
    "--false-alarm-rate",
    default=DEFAULT_FALSE_ALARMS,
    show_default=True,
    help="For a fresh reply of 1,000 letters.",
)
@options.input_file("--secrets", "Shorter texts to block whole, one a line.")
@options.seed
@options.json_file
@options.language
def build(
    corpus: Path,
    out: Path,
    column: str | None,
    secrets: Path | None,
    json_file: Path | None,
    language: str,
    **settings: Any,
) -> None:
    """Stream a corpus into an index."""
    from mia_core.defences.guard.building import build_from_file
    from mia_core.texts.stream import TextFile

    with console.reporting_errors(language):
        check_outputs([out, json_file], [corpus, secrets])
        texts = TextFile(corpus, column)
        built = build_from_file(texts, TextFile(secrets) if secrets else None, **settings)
        counts = {"texts": built.texts, "short_texts": built.short_texts, "runs": built.runs}
        lines = [
            _(
                "{file} blocks any {words} words in a row from {texts} texts. Texts too short to "
                "be blocked alone: {short_texts}; list those that matter with --secrets.",
                file=str(out),
                words=settings["words"],
                **counts,
            ),
            _("The index holds no readable text, but confirms any guess. Protect it well."),
        ]
        saved = {**counts, "bytes": len(built.content), **settings}
        console.conclude_with_findings(
            json_file, saved, lines, texts.findings("members"), personal={out: built.content}
        )


@guard.command()
@click.argument("file", type=options.FILE)
@options.input_file("--index", "Made by mia guard build.", required=True)
@options.column
@options.json_file
@options.language
def check(
    file: Path, index: Path, column: str | None, json_file: Path | None, language: str
) -> None:
    """Say which texts of a FILE, one a line, would be blocked."""
    from mia_core.defences.guard.filter import Guard
    from mia_core.texts.stream import TextFile

    with console.reporting_errors(language):
        check_outputs([json_file], [file, index])
        # A reply may itself be JSON, and all of it must be checked.
        blocks, texts = Guard(index).blocks, TextFile(file, column, sniff=False)
        answers = {record.line: blocks(record.text) for record in texts}
        blocked = [str(line) for line, answer in answers.items() if answer]
        lines = [
            _("Texts blocked: {blocked} of {texts}.", blocked=len(blocked), texts=len(answers))
        ]
        lines += [_("Their lines: {lines}", lines=", ".join(blocked))] if blocked else []
        saved = {"blocked": list(answers.values())}
        console.conclude_with_findings(json_file, saved, lines, texts.findings("members"))


@click.command()
@click.argument("log", type=options.FILE)
@click.option(
    "--rate-limit", default=DEFAULT_RATE_LIMIT, show_default=True, help="Requests a minute."
)
@options.input_file("--index", "Also flag prompts that quote this corpus.")
@options.date_order
@options.decimal
@options.json_file
@options.language
def monitor(
    log: Path,
    rate_limit: int,
    index: Path | None,
    json_file: Path | None,
    language: str,
    **reading: Any,
) -> None:
    """Flag extraction patterns in a LOG with client, time, prompt and temperature."""
    from mia_core.defences.guard.filter import Guard
    from mia_core.defences.monitor.request_log import review_log
    from mia_core.report.model import monitoring
    from mia_core.report.render.terminal import as_lines
    from mia_core.tables.reading.read import read_table
    from mia_core.tables.table import Reading

    with console.reporting_errors(language):
        check_outputs([json_file], [log, index])
        quoted = Guard(index) if index else None
        review = review_log(read_table(log, "members"), rate_limit, quoted, Reading(**reading))
        headline = monitoring.headline(review)
        lines = [f"{headline.text} {headline.detail}"]
        lines += ["", *as_lines(monitoring.flagged_table(review))] if review.flagged else []
        console.conclude_with_findings(json_file, asdict(review), lines, review.findings)
