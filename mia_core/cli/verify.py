"""`mia verify`."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mia_core.base.errors import InputError
from mia_core.base.files import check_outputs
from mia_core.base.i18n import _
from mia_core.cli import console, options

if TYPE_CHECKING:
    from mia_core.report.common.terms import Audit
    from mia_core.synthetic.verification import Verification
    from mia_core.tables.table import Part


@click.command()
@click.argument("report", type=options.FILE)
@options.input_file("--members", "The members that were audited.")
@options.holdout
@options.input_file("--synthetic", "The release that was audited.")
@options.also_released
@options.input_file("--scores", "The table of scores that was audited, in place of the others.")
@options.json_file
@options.language
def verify(
    report: Path,
    members: Path | None,
    holdout: Path | None,
    synthetic: Path | None,
    also_released: tuple[Path, ...],
    scores: Path | None,
    json_file: Path | None,
    language: str,
) -> None:
    """Check a saved REPORT against its files. Exit with 1 if they do not match."""
    from importlib.metadata import version

    from mia_core.report.saved import open_report, to_json
    from mia_core.tables.reading.read import load_file
    from mia_core.tables.table import PARTS

    with console.reporting_errors(language):
        check_outputs([json_file], [report, members, holdout, synthetic, scores, *also_released])
        stated, paths = open_report(load_file(report)), [members, holdout, synthetic]
        if stated.kind == "model" and stated.model.kind == "scores":
            paths, needed = [scores or members] * 2, {"--scores": scores or members}
        elif stated.kind == "release" or _is_repair(stated):
            needed = {"--members": members, "--synthetic": synthetic}
            if stated.kind == "release" and stated.releases:
                needed["--also-released"] = next(iter(also_released), None)
        else:
            needed = {"--members": members, "--holdout": holdout}
        _check_verifiable(stated, report.name)
        if missing := [flag for flag, path in needed.items() if not path]:
            raise InputError(
                "{file} cannot be checked without its files. Add {flags}.",
                file=report.name,
                flags=" ".join(f"{flag} FILE" for flag in missing),
            )
        found = _verify(
            stated, {p: path for p, path in zip(PARTS, paths, strict=False) if path}, also_released
        )
        if found.differences and stated.version != version("mia-dashboard"):
            raise InputError(
                "{file} was made by version {theirs}, and this is version {ours}, which computes "
                "other figures. The files are the right ones. To check the figures, install "
                "version {theirs} and run mia verify with it.",
                file=report.name,
                theirs=stated.version,
                ours=version("mia-dashboard"),
            )
        saved = to_json({"matches": found.matches, **asdict(found)})
        scope = _("The date, the context, and any sweep or comparison are not verified.")
        console.conclude(json_file, saved, [_outcome(found), scope])
    if not found.matches:
        raise SystemExit(console.NOT_PASSED)


def _check_verifiable(stated: "Audit", file: str) -> None:
    if stated.kind == "model":
        from mia_core.defences.verification import is_verifiable

        if is_verifiable(stated):
            return
    if stated.kind != "release" and not _is_repair(stated):
        raise InputError(
            "{file} is the report on a model or a generator that its tables cannot rebuild. To "
            "check it, run that audit again and compare the two reports with mia render --against.",
            file=file,
        )


def _is_repair(stated: "Audit") -> bool:
    return any(finding.code == "made_here" for finding in stated.findings)


def _verify(
    stated: "Audit", paths: Mapping["Part", Path], others: tuple[Path, ...]
) -> "Verification":
    from mia_core.synthetic import verification
    from mia_core.tables.reading.read import load_file

    if stated.kind != "model" and _is_repair(stated):
        return verification.verify_repair(stated, paths, console.show_progress)
    if stated.kind == "release":
        return verification.verify(stated, paths, console.show_progress, others)
    from mia_core.defences.verification import verify_model

    assert stated.kind == "model"
    files = {part: load_file(path) for part, path in paths.items()}
    return verify_model(stated, files, console.show_progress)


def _outcome(found: "Verification") -> str:
    from mia_core.report.common.terms import part_name

    if found.wrong_files:
        return _(
            "No match: these are not the files that the report names, by their hashes: {tables}.",
            tables=list(map(part_name, found.wrong_files)),
        )
    if found.differences:
        return _(
            "No match: the files are the right ones, but these figures differ: {paths}.",
            paths=found.differences,
        )
    return _("Match: the hashes and the recomputed figures agree with the report.")
