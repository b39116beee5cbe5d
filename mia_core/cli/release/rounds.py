"""`mia rounds run`, `plan` and `judge`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mia_core.base.errors import InputError
from mia_core.base.files import check_new_folder, check_outputs, writing_folder
from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_ROUNDS
from mia_core.base.parallel import on_cluster
from mia_core.cli import console, options
from mia_core.cli.auditing import Request, audit_options, take_request
from mia_core.generators.registry import DEFAULT_GENERATOR

if TYPE_CHECKING:
    from mia_core.synthetic.rounds.cohort import Cohort
    from mia_core.synthetic.rounds.running import Rounds

_cohort = options.input_file(
    "--cohort", "Everyone: a file, or a folder of linked tables.", required=True
)
_count = click.option(
    "--rounds", "count", default=DEFAULT_ROUNDS, show_default=True, help="Rounded up to fours."
)
_judging = options.together(
    options.input_file("--synthetic", "A release made from the whole cohort, to check too."),
    options.known,
    options.criteria,
    options.claim,
    click.option("--exposed", type=options.FILE, help="List each person's risk: personal data."),
    options.scheduler,
    options.reading,
    options.person,
    options.household,
    options.released_columns,
    audit_options,
)


@click.group()
def rounds() -> None:
    """Audit a generator on a whole cohort, with no holdout."""


@rounds.command()
@_cohort
@options.generator
@options.k
@options.ncp
@click.option(
    "--command", metavar="TEXT", help="Your own, as in: python make.py {members} {output} {seed}"
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=3600,
    show_default=True,
    help="Seconds for one run of the command.",
)
@_count
@options.seed
@click.option("--work", type=options.FILE, help="The folder that keeps finished rounds meanwhile.")
@click.option("--restart", is_flag=True, help="Drop the rounds of an interrupted run.")
@_judging
def run(
    cohort: Path,
    generator: str | None,
    k: int | None,
    ncp: str,
    command: str | None,
    timeout: float,
    count: int,
    work: Path | None,
    restart: bool,
    synthetic: Path | None,
    exposed: Path | None,
    scheduler: str | None,
    language: str,
    **others: Any,
) -> None:
    """Generate from three quarters of the cohort, attack, and repeat."""
    console.start_workers(scheduler)
    from mia_core.generators.command import Command
    from mia_core.synthetic.rounds import sources
    from mia_core.synthetic.rounds.store import RoundStore
    from mia_core.workflows import open_cohort, open_rounds

    with console.reporting_errors(language), on_cluster(scheduler):
        if generator and command is not None:
            raise InputError("--generator and --command each name a generator. Give one of them.")
        components = options.parse_ncp(ncp)
        request = take_request(others, [cohort, synthetic], exposed)
        reading = options.parse_reading(**others)
        people = open_cohort(cohort, reading, request.question.seed, has_delivered=bool(synthetic))
        if command is None:
            source = sources.of_built_in(people, generator or DEFAULT_GENERATOR, k, components)
        else:
            source = sources.of_command(people, Command.parse(command, timeout))
        played = open_rounds(people, source, count, request.question)
        folder = work or Path(click.get_app_dir("mia-dashboard"), "rounds")
        # The same words may name another script in another directory.
        store = RoundStore(folder, (played.identity(people), command, command and Path.cwd()))
        if restart:
            store.clear()
        played.resume(store)
        if done := len(played.played):
            console.show_progress(0, _("Going on from {count} finished rounds", count=done))
        _conclude(people, played, synthetic, exposed, request, store.clear)


@rounds.command()
@_cohort
@click.option("--out", type=options.FILE, required=True, help="A new folder: personal data.")
@_count
@options.claim
@options.seed
@options.reading
@options.person
@options.household
@options.json_file
@options.language
def plan(
    cohort: Path,
    out: Path,
    count: int,
    epsilon: float | None,
    delta: float,
    seed: int,
    json_file: Path | None,
    language: str,
    **reading: Any,
) -> None:
    """Write the members' files, a manifest and a request, for a vendor's engine."""
    from mia_core.synthetic.rounds.exchange import REQUEST, plan_notice
    from mia_core.workflows import open_cohort, plan_rounds

    with console.reporting_errors(language):
        check_outputs([json_file], [cohort, out])
        check_new_folder(out)
        question = options.parse_question({"epsilon": epsilon, "delta": delta}, seed)
        people = open_cohort(cohort, options.parse_reading(**reading), question.seed)
        files = plan_rounds(people, count, question)
        with writing_folder(out) as folder:
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
        done = _(
            "The plan is in {folder}. It holds personal data: send it to the vendor as you would "
            "the cohort, and have them follow {request}.",
            folder=str(out),
            request=REQUEST,
        )
        console.conclude_with_findings(
            json_file, {"files": list(files)}, [done], plan_notice(people)
        )


@rounds.command()
@_cohort
@options.input_file("--plan", "The plan's folder, or its manifest.json.", required=True)
@options.input_file("--releases", "The folder or zip file that came back.", required=True)
@_judging
def judge(
    cohort: Path,
    plan: Path,
    releases: Path,
    synthetic: Path | None,
    exposed: Path | None,
    scheduler: str | None,
    language: str,
    **others: Any,
) -> None:
    """Attack the releases that a vendor made from a plan."""
    from mia_core.synthetic.rounds.exchange import MANIFEST, read_manifest
    from mia_core.tables.reading.archives import files_of
    from mia_core.tables.reading.read import load_file
    from mia_core.workflows import open_cohort, open_vendor_rounds

    with console.reporting_errors(language), on_cluster(scheduler):
        path = plan / MANIFEST if plan.is_dir() else plan
        request = take_request(others, [cohort, path, releases, synthetic], exposed)
        manifest, reading = read_manifest(load_file(path)), options.parse_reading(**others)
        if manifest.is_person_stated and not (reading.person or reading.rows_are_people):
            reading = replace(reading, person=manifest.person, rows_are_people=not manifest.person)
        reading = replace(reading, household=reading.household or manifest.household)
        people = open_cohort(cohort, reading, manifest.seed, has_delivered=bool(synthetic))
        played = open_vendor_rounds(
            people, manifest, files_of(releases), releases.name, request.question
        )
        _conclude(people, played, synthetic, exposed, request, lambda: None)


def _conclude(
    cohort: "Cohort",
    played: "Rounds",
    synthetic: Path | None,
    exposed: Path | None,
    request: Request,
    clean_up: Callable[[], None],
) -> None:
    from mia_core.synthetic.rounds.audit import audit_rounds, list_risks
    from mia_core.tables.export import frame_to_csv
    from mia_core.workflows import assess_delivered

    delivered = assess_delivered(cohort, synthetic, played.question.seed)
    result = audit_rounds(cohort, played, delivered, console.show_progress)
    listed = {exposed: frame_to_csv(list_risks(cohort, played.pooled, result))} if exposed else {}
    request.deliver(result, listed, clean_up)
