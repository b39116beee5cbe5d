"""`mia repair`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from mia_core.base.context import Context, parse_context
from mia_core.base.files import check_outputs
from mia_core.base.i18n import _
from mia_core.base.parallel import on_cluster
from mia_core.cli import console, options
from mia_core.cli.reports import documents


@click.command()
@options.members
@options.input_file("--holdout", "Rows that no generator saw. Without 500, rounds confirm instead.")
@options.input_file("--synthetic", "The release that fails. Without it, only new ones are tried.")
@click.option(
    "--out", type=options.FILE, required=True, help="The CSV file to write, if one passes."
)
@options.target
@options.known
@options.criteria
@options.secret_seed
@options.scheduler
@options.policy
@options.reading
@options.person
@options.household
@options.matching
@options.strict
@options.documents
@options.json_file
@options.language
def repair(
    members: Path,
    holdout: Path | None,
    synthetic: Path | None,
    out: Path,
    target: str | None,
    seed: int | None,
    scheduler: str | None,
    strict: bool,
    pdf: Path | None,
    html: Path | None,
    context: tuple[str, ...],
    json_file: Path | None,
    language: str,
    **others: Any,
) -> None:
    """Search for the most useful release that passes."""
    console.start_workers(scheduler, "sklearn.ensemble")
    from mia_core.report.render.terminal import summarise_repair
    from mia_core.report.saved import to_json
    from mia_core.synthetic.search.repair import Repairer
    from mia_core.tables.reading.linked import read_parts

    with console.reporting_errors(language), on_cluster(scheduler):
        question, said = options.parse_question(others), parse_context(context, Context())
        check_outputs([out, json_file, pdf, html], [members, holdout, synthetic])
        options.check_csv_names(out)
        reading = options.parse_reading(**others)
        raw = read_parts({"members": members, "holdout": holdout, "synthetic": synthetic}, reading)
        found = Repairer(raw, reading, question, target, out.name).repair(
            console.show_progress, seed
        )
        result, last = found.result, _("Nothing was written to {file}.", file=str(out))
        files = {}
        if result.report and found.release:
            report = replace(result.report, context=said)
            result = replace(result, report=report)
            last = _("The release is in {file}.", file=str(out))
            files = {out: found.release.csv(), **documents(report, pdf, html)}
        console.conclude(
            json_file, to_json(result.to_dict()), [*summarise_repair(result), "", last], files
        )
    if strict and result.verdict != "pass":
        raise SystemExit(console.NOT_PASSED)
