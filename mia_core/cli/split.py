"""`mia split`."""

from pathlib import Path

import click

from mia_core.base.files import check_outputs, write_all
from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_HOLDOUT_SHARE, check_seed
from mia_core.cli import console, options


@click.command()
@click.argument("table", type=options.FILE)
@click.option("--members", type=options.FILE, required=True, help="The CSV file to write them to.")
@click.option("--holdout", type=options.FILE, required=True, help="The CSV file to write it to.")
@click.option(
    "--share", default=DEFAULT_HOLDOUT_SHARE, show_default=True, help="The holdout's share."
)
@click.option("--stratify", metavar="COLUMN", help="Give both parts the same mix of this column.")
@click.option("--group", metavar="COLUMN", help="Keep together the rows that share this value.")
@options.sheet
@options.seed
@options.json_file
@options.language
def split(
    table: Path,
    members: Path,
    holdout: Path,
    share: float,
    stratify: str | None,
    group: str | None,
    sheet: str | None,
    seed: int,
    json_file: Path | None,
    language: str,
) -> None:
    """Cut an original TABLE into members and holdout, before generating a release."""
    from mia_core.report.common.validity import split_advice
    from mia_core.tables.reading.read import read_table
    from mia_core.tables.split import split_table

    with console.reporting_errors(language):
        check_outputs([members, holdout, json_file], [table])
        options.check_csv_names(members, holdout)
        original = read_table(table, "members", sheet)
        parts = split_table(
            original, share=share, seed=check_seed(seed), stratify=stratify, group=group
        )
        write_all({members: parts.csv(holdout=False), holdout: parts.csv(holdout=True)})
        saved = {"rows": parts.sizes, "seed": seed}
        done = _(
            "The table was cut into {members} members and {holdout} holdout rows.", **parts.sizes
        )
        console.conclude_with_findings(json_file, saved, [done, split_advice()], parts.findings)
