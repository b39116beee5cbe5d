"""`mia generate`."""

from pathlib import Path
from typing import Any

import click

from mia_core.base.files import check_outputs
from mia_core.base.i18n import _
from mia_core.base.options import check_seed
from mia_core.cli import console, options


@click.command()
@options.members
@options.generator
@options.k
@click.option("--out", type=options.FILE, required=True, help="The CSV file to write.")
@click.option(
    "--keep-order", is_flag=True, help="Do not shuffle: for Hidden Rate, not for sharing."
)
@options.ncp
@options.seed
@options.reading
@options.person
@options.json_file
@options.language
def generate(
    members: Path,
    generator: str | None,
    k: int | None,
    out: Path,
    keep_order: bool,
    ncp: str,
    seed: int,
    json_file: Path | None,
    language: str,
    **reading: Any,
) -> None:
    """Make avatars by the published method, which is not the vendor's engine, or smoothed trees."""
    from mia_core.api import load_study
    from mia_core.generators.avatars import release_csv
    from mia_core.generators.built_in import built_in, chosen_k
    from mia_core.report.sweep.text import method_notice

    with console.reporting_errors(language):
        components, seed = options.parse_ncp(ncp), check_seed(seed)
        check_outputs([out, json_file], [members])
        options.check_csv_names(out)
        study = load_study({"members": members}, options.parse_reading(**reading))
        generator = generator or "avatars"
        k = chosen_k(generator, k, len(study.tables["members"]))
        release = built_in(generator, k, components)(study, seed)
        files = {out: release_csv(release, study, seed, in_order=keep_order)}
        saved = {
            "rows": len(release),
            "generator": generator,
            "k": k,
            "ncp": components,
            "seed": seed,
            "shuffled": not keep_order,
        }
        done = _("{rows} rows were written to {file}.", rows=len(release), file=str(out))
        console.conclude_with_findings(
            json_file, saved, [done, method_notice(generator)], study.findings, files
        )
