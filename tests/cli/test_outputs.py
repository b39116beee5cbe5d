"""Outputs that are awkward, closed or full."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.samples import flags, mia, score_table, three_tables, write_csvs

from mia_core.base import files
from mia_core.cli import auditing

MIA = Path(sys.executable).with_name("mia")
posix_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices")


@pytest.fixture
def losses(tmp_path):
    return write_csvs({"losses": score_table(1, rows=300)}, tmp_path)["losses"]


def shell(line, *paths):
    return subprocess.run(["sh", "-c", line, MIA, *paths], capture_output=True, text=True)


@posix_only
@pytest.mark.parametrize("output", ["--json /dev/stdout >>", "--json /dev/fd/3 3>>"])
def test_a_log_is_added_to(losses, tmp_path, output):
    (log := tmp_path / "log").write_text("earlier\n")
    assert shell(f'"$0" scores "$1" {output} "$2"', losses, log).returncode == 0
    first, rest = log.read_text().split("\n", 1)
    assert (first, json.loads(rest)["verdict"]) == ("earlier", "fail")


@posix_only
@pytest.mark.parametrize("ending", ["--json - >/dev/full", "--json - >&-", ">/dev/full"])
def test_a_result_that_cannot_be_printed_gets_one_message(losses, ending):
    result = shell(f'"$0" scores "$1" {ending}', losses)
    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)


@posix_only
@pytest.mark.parametrize("ending", ["2>/dev/full", "2>&-"])
def test_a_broken_standard_error_costs_nothing(tmp_path, ending):
    paths = write_csvs(three_tables(), tmp_path)
    result = shell(f'"$0" audit "$@" --quick --json - {ending}', *flags(paths))
    assert (result.returncode, json.loads(result.stdout)["kind"]) == (0, "release")


@posix_only
def test_an_unwritable_folder_is_found_before_any_work(tmp_path):
    result = mia("audit", *flags(write_csvs(three_tables(), tmp_path)), "--pdf", "/proc/report.pdf")
    assert (result.exit_code, len(result.stderr.splitlines())) == (2, 1)


@posix_only
def test_the_old_pdf_stays_when_the_json_cannot_be_written(losses, tmp_path):
    (pdf := tmp_path / "report.pdf").write_text("signed")
    assert mia("scores", losses, "--pdf", pdf, "--json", "/dev/full").exit_code == 2
    assert pdf.read_text() == "signed"


@posix_only
def test_real_rows_are_never_readable_by_others(tmp_path, monkeypatch):
    modes, write = [], Path.write_bytes
    monkeypatch.setattr(
        files.Path, "write_bytes", lambda p, c: (modes.append(p.stat().st_mode), write(p, c))
    )
    source = write_csvs(three_tables(), tmp_path)["members"]
    before = os.umask(0o022)
    mia("split", source, "--members", tmp_path / "m.csv", "--holdout", tmp_path / "h.csv")
    os.umask(before)
    assert [mode & 0o777 for mode in modes] == [0o600] * 2


def test_an_unexpected_error_is_no_verdict_and_quotes_nothing(losses, monkeypatch):
    monkeypatch.setattr(auditing, "documents", lambda *_: {}["Jeanne"])
    result = mia("scores", losses, "--strict")
    assert (result.exit_code, "KeyError" in result.stderr, "Jeanne" in result.stderr) == (
        3,
        True,
        False,
    )
