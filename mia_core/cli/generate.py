"""`mia generate`."""

from pathlib import Path
from typing import Any

import click

from mia_core.base.files import check_outputs, write_all
from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_K, check_seed
from mia_core.cli import console, options


@click.command()
@options.members
@click.option("--k", default=DEFAULT_K, show_default=True, help="Neighbours blended in an avatar.")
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
    k: int,
    out: Path,
    keep_order: bool,
    ncp: str,
    seed: int,
    json_file: Path | None,
    language: str,
    **reading: Any,
) -> None:
    """Make avatars by the published method, for exploration. It is not the vendor's engine."""
    from mia_core.api import load_study
    from mia_core.generators.avatars import Avatars, avatars_csv
    from mia_core.report.sweep.text import method_notice

    with console.reporting_errors(language):
        components, seed = options.parse_ncp(ncp), check_seed(seed)
        check_outputs([out, json_file], [members])
        options.check_csv_names(out)
        study = load_study({"members": members}, options.parse_reading(**reading))
        avatars = Avatars(k, components)(study, seed)
        write_all({out: avatars_csv(avatars, study, seed, shuffled=not keep_order)})
        saved = {
            "rows": len(avatars),
            "k": k,
            "ncp": components,
            "seed": seed,
            "shuffled": not keep_order,
        }
        done = _("{rows} avatars were written to {file}.", rows=len(avatars), file=str(out))
        console.conclude_with_findings(json_file, saved, [done, method_notice()], study.findings)
