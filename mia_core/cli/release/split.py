"""`mia split`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from mia_core.base.files import (
    check_apart,
    check_new_folder,
    check_outputs,
    writing_folder,
)
from mia_core.base.options import DEFAULT_HOLDOUT_SHARE, check_seed
from mia_core.cli import console, options

if TYPE_CHECKING:
    from mia_core.tables.split import Split


@click.command()
@click.argument("table", type=options.FILE)
@click.option(
    "--members",
    type=options.FILE,
    required=True,
    help="The file: .xlsx for a workbook, or .csv. For linked tables, a new folder.",
)
@click.option("--holdout", type=options.FILE, required=True, help="Likewise.")
@click.option(
    "--share", default=DEFAULT_HOLDOUT_SHARE, show_default=True, help="The holdout's share."
)
@click.option("--stratify", metavar="COLUMN", help="Give both parts the same mix of this column.")
@click.option(
    "--previous-members",
    type=options.FILE,
    multiple=True,
    help="The members of an earlier cut, who stay members. Repeatable.",
)
@options.person
@options.household
@click.option("--group", metavar="COLUMN", help="The same as --person.")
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
    previous_members: tuple[Path, ...],
    person: tuple[str, ...],
    rows_are_people: bool,
    household: str | None,
    group: str | None,
    sheet: str | None,
    seed: int,
    json_file: Path | None,
    language: str,
) -> None:
    """Cut a TABLE, or a folder of linked ones, into members and holdout before generating."""
    from mia_core.report.common.validity import split_advice, split_sentence
    from mia_core.tables.reading.linked import LinkedTables, read_parts
    from mia_core.tables.split import split_table
    from mia_core.tables.table import Part, Reading

    with console.reporting_errors(language):
        check_outputs([json_file], [table, members, holdout, *previous_members])
        sheets: dict[Part, str] = {"members": sheet} if sheet else {}
        reading = Reading(
            sheets=sheets,
            person=person[0] if person else group,
            person_keys=person[1:],
            rows_are_people=rows_are_people,
            household=household,
        )
        original = read_parts({"members": table}, reading)["members"]
        previous = [read_parts({"members": path}, reading)["members"] for path in previous_members]
        parts = split_table(
            original,
            reading,
            share=share,
            seed=check_seed(seed),
            stratify=stratify,
            previous=previous,
        )
        files = {}
        if isinstance(original, LinkedTables):
            _write_folders(parts, table, members, holdout)
        else:
            check_outputs([members, holdout], [table, *previous_members])
            for path, is_holdout in ((members, False), (holdout, True)):
                if parts.is_of_workbook and path.suffix.lower() == ".xlsx":
                    files[path] = parts.workbook(holdout=is_holdout)
                else:
                    options.check_csv_names(path)
                    files[path] = parts.csv(holdout=is_holdout)
        saved = {"rows": parts.rows, "people": parts.people, "seed": seed}
        console.conclude_with_findings(
            json_file,
            saved,
            [split_sentence(parts), split_advice()],
            parts.findings,
            personal=files,
        )


def _write_folders(parts: "Split", source: Path, members: Path, holdout: Path) -> None:
    for folder in (members, holdout):
        check_new_folder(folder)
    check_apart([members, holdout], [source])
    with writing_folder(members) as first, writing_folder(holdout) as second:
        for folder, is_holdout in ((first, False), (second, True)):
            for name, content in parts.files(holdout=is_holdout).items():
                (folder / name).write_bytes(content)
