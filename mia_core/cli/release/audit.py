"""`mia audit`."""

from pathlib import Path
from typing import Any

import click

from mia_core.base.options import check_extras
from mia_core.cli import console, options
from mia_core.cli.auditing import audit_options, take_request


@click.command()
@options.members
@options.holdout
@options.input_file("--synthetic", "The release to audit.", required=True)
@options.also_released
@options.claim
@options.ncp
@options.seed
@click.option("--quick", is_flag=True, help="Only the protection rate, Hidden Rate and cloaking.")
@options.known
@click.option("--by-knowledge", is_flag=True, help="Also measure attackers who know few columns.")
@options.criteria
@click.option("--exposed", type=options.FILE, help="List the exposed members: personal data.")
@click.option("--shuffled", type=options.FILE, help="Write the release with its rows shuffled.")
@options.reading
@options.person
@options.household
@options.matching
@click.option("--link", metavar="COLUMN", help="Pair avatars with members by this column.")
@audit_options
def audit(
    members: Path,
    holdout: Path | None,
    synthetic: Path,
    also_released: tuple[Path, ...],
    ncp: str,
    quick: bool,
    by_knowledge: bool,
    exposed: Path | None,
    shuffled: Path | None,
    language: str,
    **others: Any,
) -> None:
    """Measure how well a synthetic release hides who was in the data."""
    from mia_core.synthetic.audit import audit_release, list_exposed, with_knowledge
    from mia_core.synthetic.together.audit import audit_together
    from mia_core.tables.export import frame_to_csv
    from mia_core.tables.reading.linked import read_part
    from mia_core.tables.shuffling import shuffled_csv
    from mia_core.tables.table import PARTS
    from mia_core.workflows import assess_release, assess_releases

    with console.reporting_errors(language):
        components = options.parse_ncp(ncp)
        check_extras(
            quick=quick,
            by_knowledge=by_knowledge,
            epsilon=others["epsilon"],
            also_released=also_released,
            exposed=exposed,
        )
        inputs = [members, holdout, synthetic, *also_released]
        request, progress = take_request(others, inputs, exposed, shuffled), console.show_progress
        question, reading = request.question, options.parse_reading(**others)
        if also_released:
            releases = assess_releases(
                members, holdout, [synthetic, *also_released], reading, question.seed
            )
            assessment = next(iter(releases.values()))
            result = audit_together(releases, components, question, progress)
        else:
            tables = dict(zip(PARTS, inputs, strict=True))
            assessment = assess_release(tables, reading, seed=question.seed, quick=quick)
            result = audit_release(assessment, components, question, progress)
        if by_knowledge:
            result = with_knowledge(assessment, result, progress)
        files = {exposed: frame_to_csv(list_exposed(assessment, result))} if exposed else {}
        if shuffled:
            release = read_part(synthetic, "synthetic", assessment.study.inputs["synthetic"].sheet)
            files[shuffled] = shuffled_csv(release, assessment.study)
        request.deliver(result, files)
