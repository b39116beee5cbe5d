import gzip
import io
import sys
import zipfile

import numpy as np
import openpyxl
import pytest
from support.forms import FORMS
from support.registry import CLEAN, as_csv, study_of

from mia_core import InputError
from mia_core.tables.reading import limits
from mia_core.tables.reading.read import Upload, read_table

CSV = as_csv(CLEAN["members"]).content
LINES = CSV.splitlines(keepends=True)


def written(form):
    return FORMS[form](CLEAN["members"].copy())


def refusal(name, content):
    with pytest.raises(InputError) as caught:
        study_of(members=Upload(name, content))
    assert name in str(caught.value)
    return str(caught.value)


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "form",
    [
        "gzip",
        "xlsx",
        "xls",
        "ods",
        "parquet",
        "json lines",
        "spss",
        "stata",
        "sas transport",
        "utf-16",
    ],
)
def test_a_truncated_file(form):
    upload = written(form)
    assert "truncated" in refusal(upload.name, upload.content[: len(upload.content) // 4 * 3 | 1])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", CSV[:-30], "truncated: its last row, at line 81"),
        ("a.csv", b"".join([*LINES[:9], b"1,2\n", *LINES[9:]]), "2 cells at line 10"),
        ("a.csv", b"".join([*LINES[:9], b"1," + LINES[9], *LINES[10:]]), "12 cells at line 10"),
        ("a.csv", b"a,b,c\n" + b"1,2,x\n" * 20 + b'1,2,"y\n' + b"1,2,x\n" * 20, "left open"),
        ("a.csv", b"a,b,c\n" + b"1,2,x\n" * 20 + b'1,2,"cut he', "left open"),
        ("a.csv", b"1.5,7,7\n" * 20, "Add a header"),
        ("a.csv", np.random.default_rng(0).bytes(5000), "binary"),
        ("a.csv", CSV + bytes(100), "binary"),
        ("a.csv", b"\xef\xbb\xbf\r\n", "empty"),
        ("a.csv", b",,,\n,,,\n", "empty"),
        ("a.csv", b"%PDF-1.7 ...", "PDF"),
        ("a.csv", zipped("a.csv", CSV), "ZIP"),
        ("a.xlsx", zipped("a.csv", CSV), "ZIP"),
        ("a.xls", b"<html><table></table></html>", "HTML"),
        ("a.json", b'[\n {"a": 1}, 2]', "JSON"),
        ("a.jsonl", b'{"a": {"b": 1}}\n', "lists or records in column “a”"),
        ("a.xlsx", CSV, "mislabelled"),
        ("a.parquet", CSV, "mislabelled"),
        ("a.csv.gz", CSV, "mislabelled"),
        ("a.csv", gzip.compress(CSV), "mislabelled"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_message_names_the_cause(name, content, cause):
    assert cause in refusal(name, content)


@pytest.mark.parametrize("form", ["xlsx", "parquet", "json lines"])
def test_another_format_named_csv(form):
    upload = written(form)
    assert upload.name.removeprefix("table") in refusal("a.csv", upload.content)


@pytest.mark.parametrize("form", ["semicolon", "gzip", "xlsx", "parquet", "json lines"])
def test_random_damage_never_crashes(form):
    upload, rng, refused = written(form), np.random.default_rng(0), 0
    for _ in range(40):
        content = np.frombuffer(upload.content, np.uint8).copy()
        content[rng.integers(len(content), size=8)] = rng.integers(256, size=8)
        try:
            study_of(members=Upload(upload.name, content.tobytes()))
        except InputError:
            refused += 1
    assert refused > 0


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    upload = written("spss")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    assert ".[stats]" in refusal(upload.name, upload.content)


def test_the_limits_are_well_above_real_use():
    assert limits.MOST_BYTES >= 10**9
    limits.check_shape("registry.csv", 10_000_000, 50)


@pytest.mark.parametrize("form", ["semicolon", "gzip", "xlsx", "parquet", "json lines", "spss"])
@pytest.mark.parametrize(
    ("limit", "value"),
    [("MOST_ROWS", 50), ("MOST_COLUMNS", 5), ("MOST_BYTES", 4000), ("MOST_CELL_BYTES", 12)],
)
def test_each_limit_holds_in_each_format(monkeypatch, form, limit, value):
    upload = written(form)
    monkeypatch.setattr(limits, limit, value)
    assert "limit" in refusal(upload.name, upload.content)


def test_a_huge_file_is_refused_by_its_size_alone(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MOST_BYTES + 1)
    with pytest.raises(InputError, match="limit of 2,048 MiB"):
        read_table(tmp_path / "huge.csv", "members")


def test_an_endless_line_is_refused():
    assert "limit" in refusal("a.csv.gz", gzip.compress(b"a,b\n" + b"x" * 40_000_000, 1))
    assert "limit" in refusal("a.csv", b"a,b\n1," + b"x" * 200_000 + b"\n")


def test_a_sheet_with_one_far_cell_is_refused_before_it_is_loaded():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(buffer)
    assert "limit" in refusal("a.xlsx", buffer.getvalue())
