"""`mia sweep`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from mia_core.base.errors import InputError
from mia_core.base.files import check_outputs
from mia_core.base.options import DEFAULT_KS, DEFAULT_REPEATS, check_seed, parse_ks
from mia_core.base.parallel import on_cluster
from mia_core.cli import console, options


@click.command()
@options.members
@click.option("--holdout", type=options.FILE, help="Without it, the members are split 70 to 30.")
@click.option("--synthetic", type=options.FILE, help="Your own release, to show beside the sweep.")
@click.option("--k", "ks", metavar="K,K,...", help=f"Default: {','.join(map(str, DEFAULT_KS))}.")
@click.option("--repeats", type=click.IntRange(1), default=DEFAULT_REPEATS, show_default=True)
@options.target
@click.option("--quick", is_flag=True, help="Run no attack, and so recommend no k.")
@options.ncp
@options.seed
@options.scheduler
@options.policy
@options.reading
@options.matching
@options.json_file
@options.language
def sweep(
    members: Path,
    holdout: Path | None,
    synthetic: Path | None,
    ks: str | None,
    repeats: int,
    target: str | None,
    quick: bool,
    ncp: str,
    seed: int,
    scheduler: str | None,
    json_file: Path | None,
    language: str,
    **others: Any,
) -> None:
    """Generate and audit avatars over a range of k, and recommend one."""
    from mia_core.report.render.terminal import summarise_sweep
    from mia_core.report.saved import to_json
    from mia_core.synthetic.auditor import Auditor
    from mia_core.synthetic.comparison import appraise_release
    from mia_core.synthetic.sweep.sweeper import Explorer, Plan, default_ks
    from mia_core.tables.align import align
    from mia_core.tables.reading.read import read_tables
    from mia_core.tables.split import real_study

    with console.reporting_errors(language), on_cluster(scheduler):
        components, seed = options.parse_ncp(ncp), check_seed(seed)
        policy, reading = options.parse_policy(others), options.parse_reading(**others)
        if synthetic and not holdout:
            raise InputError(
                "{file} can only be audited with its own holdout. Add --holdout, or leave out "
                "--synthetic.",
                file=synthetic.name,
            )
        check_outputs([json_file], [members, holdout, synthetic])
        raw = read_tables({"members": members, "holdout": holdout, "synthetic": synthetic}, reading)
        own = Auditor(align(raw, reading), seed=seed, quick=quick) if synthetic else None
        study = real_study(raw, reading, seed)
        chosen = default_ks(study.inputs["members"].rows) if ks is None else parse_ks(ks)
        plan = Plan(chosen, repeats, policy, target, quick)
        result = Explorer(study, ncp=components, seed=seed).sweep(plan, console.show_progress)
        if own:
            result = replace(result, own_release=appraise_release(own, components, policy, target))
        console.conclude(json_file, to_json(asdict(result)), summarise_sweep(result))
