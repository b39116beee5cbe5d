"""What every command prints, and where."""

import atexit
import gc
import os
import shutil
import signal
import sys
import textwrap
import threading
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import TextIO

import click

from mia_core.base.cores import workers
from mia_core.base.errors import InputError
from mia_core.base.files import write_all
from mia_core.base.findings import Finding
from mia_core.base.i18n import _, use_language
from mia_core.base.scratch import remove_leftovers

STANDARD_OUTPUT = Path("-")
NOT_PASSED = 1
BAD_INPUT = 2
CRASHED = 3
INTERRUPTED = 130


@contextmanager
def reporting_errors(language: str) -> Iterator[None]:
    # At exit, Python would otherwise walk every object of every library once more.
    atexit.register(gc.freeze)
    if threading.current_thread() is threading.main_thread():
        # As an exception, a request to stop lets partial files be removed.
        for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
            # Under nohup, a hang-up stays ignored.
            if signal.getsignal(stop) != signal.SIG_IGN:
                signal.signal(stop, lambda number, frame: sys.exit(128 + number))
    remove_leftovers()
    with use_language(language):
        try:
            yield
        except InputError as error:
            warn(_("Error: {message}", message=str(error)))
            raise SystemExit(BAD_INPUT) from None


class _Progress:
    """One line for each new step, and for each tenth of the work within a long one."""

    def __init__(self) -> None:
        self._last: tuple[int, str] | None = None

    def __call__(self, done: float, step: str) -> None:
        if (int(10 * done), step) != self._last:
            self._last = int(10 * done), step
            warn(f"[{done:4.0%}] {step}")


show_progress = _Progress()


def show(lines: Iterable[str]) -> None:
    width = min(100, shutil.get_terminal_size((100, 24)).columns)
    for line in lines:
        is_table_row = "  " in line
        parts = [line] if is_table_row else textwrap.wrap(_printable(line), width)
        for part in parts or [""]:
            _echo(part)


def conclude(
    json_file: Path | None,
    saved: bytes,
    summary: Iterable[str],
    files: Mapping[Path, bytes] | None = None,
    personal: Mapping[Path, bytes | bytearray] | None = None,
) -> None:
    """Write all the files or none, then the summary unless the JSON takes its place.

    ``personal`` files are kept to their owner.
    """
    is_piped = json_file in (STANDARD_OUTPUT, Path("/dev/stdout"))
    own = {json_file: saved} if json_file and not is_piped else {}
    write_all({**(files or {}), **(personal or {}), **own}, private=personal or ())
    try:
        if sys.stdout is None:
            raise BrokenPipeError
        if is_piped:
            click.echo(saved, nl=False)
        else:
            show(summary)
    except OSError as error:
        _silence(sys.stdout)
        # A reader such as `head` has had all that it wanted of a summary.
        if is_piped or not isinstance(error, BrokenPipeError):
            raise InputError(
                "Standard output is closed or full, so the result could not be printed. Write it "
                "to a file with --json."
            ) from None


def conclude_with_findings(
    json_file: Path | None,
    saved: Mapping[str, object],
    lines: list[str],
    findings: Sequence[Finding],
    files: Mapping[Path, bytes] | None = None,
    personal: Mapping[Path, bytes | bytearray] | None = None,
) -> None:
    from mia_core.report.render.terminal import list_findings
    from mia_core.report.saved import to_json

    content = to_json({**saved, "findings": list(map(asdict, findings))})
    conclude(json_file, content, lines + list_findings(findings), files, personal)


def warn(text: str) -> None:
    """A broken standard error must not cost the result."""
    try:
        if sys.stderr is not None:
            _echo(text, err=True)
    except OSError:
        _silence(sys.stderr)


def _silence(stream: TextIO | None) -> None:
    """Python would try to flush it again at exit, and change the exit code."""
    if stream is not None:
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _echo(text: str, *, err: bool = False) -> None:
    encoding = (sys.stderr if err else sys.stdout).encoding or "utf-8"
    click.echo(_printable(text).encode(encoding, "replace").decode(encoding), err=err)


def _printable(text: str) -> str:
    """A file or column name must not be able to move the cursor or forge a line."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in {"Cc", "Cf", "Cs", "Zl", "Zp"} else char
        for char in text
    )


def start_workers(scheduler: str | None, *libraries: str) -> None:
    """Get the other cores ready for this command's jobs, unless a cluster is to take them."""
    if scheduler is None:
        warming = workers.warming("mia_core.workflows", "mia_core.space.tree", *libraries)
        click.get_current_context().with_resource(warming)
