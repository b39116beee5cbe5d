"""`mia audit`."""

from pathlib import Path
from typing import Any

import click

from mia_core.base.options import check_by_knowledge
from mia_core.cli import console, options
from mia_core.cli.auditing import audit_options, take_request


@click.command()
@options.members
@options.holdout
@options.input_file("--synthetic", "The release to audit.", required=True)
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
    from mia_core.tables.export import frame_to_csv
    from mia_core.tables.reading.linked import read_part
    from mia_core.tables.shuffling import shuffled_csv
    from mia_core.workflows import assess_release

    with console.reporting_errors(language):
        components = options.parse_ncp(ncp)
        check_by_knowledge(by_knowledge, quick)
        request = take_request(others, [members, holdout, synthetic], exposed, shuffled)
        assessment = assess_release(
            {"members": members, "holdout": holdout, "synthetic": synthetic},
            options.parse_reading(**others),
            seed=request.question.seed,
            quick=quick,
        )
        result = audit_release(assessment, components, request.question, console.show_progress)
        if by_knowledge:
            result = with_knowledge(assessment, result, console.show_progress)
        files = {exposed: frame_to_csv(list_exposed(assessment, result))} if exposed else {}
        if shuffled:
            release = read_part(synthetic, "synthetic", assessment.study.inputs["synthetic"].sheet)
            files[shuffled] = shuffled_csv(release, assessment.study)
        request.deliver(result, files)
