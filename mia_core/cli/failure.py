"""An error that nobody expected must not look like a verdict."""

import traceback
from typing import Any

import click

from mia_core.cli import console


class Commands(click.Group):
    """Python and click would exit with 1, which means "not passed"."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (KeyboardInterrupt, click.Abort):
            raise SystemExit(console.INTERRUPTED) from None
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:
            # Its message could quote a cell.
            frames = traceback.extract_tb(error.__traceback__)
            places = [f"{frame.filename}:{frame.lineno}" for frame in frames[-3:]]
            console.warn(f"Unexpected {type(error).__name__}, at {' > '.join(places)}")
            raise SystemExit(console.CRASHED) from None
