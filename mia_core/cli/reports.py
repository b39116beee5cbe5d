"""`mia render` and `mia verify`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mia_core.base.context import parse_context
from mia_core.base.errors import InputError
from mia_core.base.files import check_outputs
from mia_core.base.i18n import _
from mia_core.cli import console, options

if TYPE_CHECKING:
    from mia_core.report.common.terms import Audit


def documents(result: "Audit", pdf: Path | None, html: Path | None) -> dict[Path, bytes]:
    if not (pdf or html):
        return {}
    from mia_core.report.render.html import render_html
    from mia_core.report.render.pdf import render_pdf

    return {
        path: render(result) for path, render in ((pdf, render_pdf), (html, render_html)) if path
    }


@click.command()
@click.argument("report", type=options.FILE)
@click.argument("extras", type=options.FILE, nargs=-1)
@options.input_file("--against", "An earlier report: say what has changed.")
@options.documents
@options.json_file
@options.language
def render(
    report: Path,
    extras: tuple[Path, ...],
    against: Path | None,
    pdf: Path | None,
    html: Path | None,
    context: tuple[str, ...],
    json_file: Path | None,
    language: str,
) -> None:
    """Turn a saved REPORT into PDF or HTML. EXTRAS are a saved sweep or comparison to include."""
    from mia_core.report.common.facts import changes
    from mia_core.report.render.terminal import as_lines, summarise
    from mia_core.report.saved import open_report, to_json
    from mia_core.tables.reading.read import load_file

    with console.reporting_errors(language):
        check_outputs([pdf, html, json_file], [report, against, *extras])
        result = open_report(load_file(report), *map(load_file, extras))
        result = replace(result, context=parse_context(context, result.context))
        lines = (
            as_lines(changes(open_report(load_file(against)), result, (str(against), str(report))))
            if against
            else summarise(result)
        )
        console.conclude(json_file, to_json(result.to_dict()), lines, documents(result, pdf, html))


@click.command()
@click.argument("report", type=options.FILE)
@options.members
@options.holdout
@options.input_file("--synthetic", "The release that was audited.", required=True)
@options.json_file
@options.language
def verify(
    report: Path,
    members: Path,
    holdout: Path | None,
    synthetic: Path,
    json_file: Path | None,
    language: str,
) -> None:
    """Check a saved REPORT against its files. Exit with 1 if they do not match."""
    from mia_core.report.common.terms import part_name
    from mia_core.report.saved import open_report, to_json
    from mia_core.synthetic import verification
    from mia_core.tables.reading.read import load_file
    from mia_core.tables.table import PARTS

    with console.reporting_errors(language):
        paths = [members, holdout, synthetic]
        check_outputs([json_file], [report, *paths])
        stated = open_report(load_file(report))
        if stated.kind != "release":
            raise InputError(
                "{file} is the report on a model or a generator. To "
                "check it, run that audit again and compare "
                "the two reports with mia render --against.",
                file=report.name,
            )
        if any(finding.code == "made_here" for finding in stated.findings):
            raise InputError(
                "{file} comes from a repair, whose attacker knew the recipe. To check it, audit "
                "its release, or repair again with the same seed.",
                file=report.name,
            )
        files = {part: path for part, path in zip(PARTS, paths, strict=True) if path}
        found = verification.verify(stated, files, console.show_progress)
        if found.wrong_files:
            text = _(
                "No match: these are not the files that the report names, by their hashes: "
                "{tables}.",
                tables=list(map(part_name, found.wrong_files)),
            )
        elif found.differences:
            text = _(
                "No match: the files are the right ones, but these figures differ: {paths}. The "
                "report was made by version {version}.",
                paths=found.differences,
                version=stated.version,
            )
        else:
            text = _("Match: the hashes and the recomputed figures agree with the report.")
        scope = _("The date, the context, and any sweep or comparison are not verified.")
        if stated.coverage is None:
            scope += " " + _(
                "In a report of this age, nor are the attacks that have changed since, the p-value "
                "and the exposed groups. The verdict is checked against today's attacks."
            )
        console.conclude(
            json_file, to_json({"matches": found.matches, **asdict(found)}), [text, scope]
        )
    if not found.matches:
        raise SystemExit(console.NOT_PASSED)
