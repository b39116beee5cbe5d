"""The `mia` command: the dashboard, or one of the subcommands."""

from pathlib import Path

import click

from mia_core.base.cores.workers import collect_seldom
from mia_core.cli.console import reporting_errors
from mia_core.cli.failure import Commands
from mia_core.cli.model.audits import classifier, llm, scores
from mia_core.cli.model.dedupe import dedupe
from mia_core.cli.model.guard import guard, monitor
from mia_core.cli.model.train import train
from mia_core.cli.release.audit import audit
from mia_core.cli.release.compare import compare
from mia_core.cli.release.generate import generate
from mia_core.cli.release.repair import repair
from mia_core.cli.release.rounds import rounds
from mia_core.cli.release.split import split
from mia_core.cli.release.sweep import sweep
from mia_core.cli.reports import render
from mia_core.cli.verify import verify


@click.group(
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.option(
    "--port", type=click.IntRange(1, 65535), help="Default: the first free port from 8501."
)
@click.option("--headless", is_flag=True, help="Do not open a browser.")
@click.option("--address", default="127.0.0.1", help="Where to listen. Default: 127.0.0.1.")
@click.option(
    "--settings",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Host for a team, with the login, users, models and limits of this TOML file.",
)
@click.option("--no-login", is_flag=True, help="Host for anyone who can reach the address.")
@click.version_option(package_name="mia-dashboard")
@click.pass_context
def main(
    context: click.Context,
    port: int | None,
    headless: bool,
    address: str,
    settings: Path | None,
    no_login: bool,
) -> None:
    """Audit a synthetic release or a trained model for membership inference.

    Without a command, serve the dashboard, by default to this machine only.
    """
    collect_seldom()
    if context.invoked_subcommand is None:
        from mia_core.cli.launcher import serve

        with reporting_errors("en"):
            serve(address, port, settings, no_login=no_login, open_browser=not headless)


for command in (audit, rounds, split, generate, sweep, compare, repair, render, verify):
    main.add_command(command)
for command in (scores, classifier, llm, train, dedupe, guard, monitor):
    main.add_command(command)
