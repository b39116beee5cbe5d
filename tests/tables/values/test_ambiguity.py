import io
import json

import pandas as pd
import pytest
from support.registry import CLEAN, column, found, study_of
from support.samples import mia

from mia_core import InputError
from mia_core.tables.reading.read import Upload

THOUSANDS = ["1,234", "2,500", "3,750", "4,100", "5,900", "6,050"]
EITHER_ORDER = ["03/04/2024", "05/04/2024", "09/04/2024", "11/05/2024", "02/05/2024", "08/05/2024"]


def first(study, name="x"):
    return study.real["members"].columns[name][0]


def day(study):
    return str(pd.Timestamp(first(study), unit="s").date())


def test_an_ambiguous_number_names_its_column_and_takes_a_choice():
    table = column("x", *THOUSANDS)
    with pytest.raises(InputError, match=r"table.csv, column “x”.*--decimal"):
        study_of(members=table)
    assert first(study_of({"decimal": "point"}, members=table)) == 1234
    assert first(study_of({"decimal": "comma"}, members=table)) == 1.234


@pytest.mark.parametrize(
    ("other", "expected"), [([1200, 5000, 3100], 1234), ([1.2, 5.5, 3.1], 1.234)]
)
def test_another_table_settles_a_number_and_outranks_the_choice(other, expected):
    study = study_of(
        {"decimal": "comma"}, members=column("x", *THOUSANDS), synthetic=column("x", *other)
    )
    assert first(study) == expected
    assert [values["column"] for values in found(study, "format_settled")] == ["x"]


@pytest.mark.parametrize(("beside", "expected"), [("0,5", 1.234), ("0.5", 1234)])
def test_another_column_settles_a_number(beside, expected):
    assert first(study_of(members=column("x", *THOUSANDS, y=[beside] * 6))) == expected


def test_three_decimals_in_a_plain_csv_are_decimals_whatever_the_choice():
    table = column("x", *(text.replace(",", ".") for text in THOUSANDS))
    assert first(study_of({"decimal": "comma"}, members=table)) == 1.234


def test_an_ambiguous_date_names_its_column_and_takes_a_choice():
    table = column("x", *EITHER_ORDER)
    with pytest.raises(InputError, match=r"table.csv, column “x”.*--date-order"):
        study_of(members=table, synthetic=table)
    assert day(study_of({"date_order": "day-first"}, members=table)) == "2024-04-03"
    assert day(study_of({"date_order": "month-first"}, members=table)) == "2024-03-04"


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (["2024-04-20", "2024-05-21", "2024-05-30"], "2024-04-03"),
        (["25/01/1999", "26/01/1999", "27/01/1999"], "2024-04-03"),
        (["01/25/1999", "01/26/1999", "01/27/1999"], "2024-03-04"),
    ],
)
def test_another_table_settles_a_date(other, expected):
    assert (
        day(study_of(members=column("x", *EITHER_ORDER), holdout=column("x", *other))) == expected
    )


def test_dates_in_both_orders_are_refused():
    with pytest.raises(InputError, match="mixes day-first and month-first"):
        study_of(members=column("x", "25/01/2024", "01/26/2024", "03/04/2024"))


def test_two_digit_years_take_their_century_from_the_other_tables():
    others = column("x", "1925-01-01", "1950-06-01", "1990-01-01")
    study = study_of(members=column("x", "25/01/31", "26/01/55", "27/01/89"), holdout=others)
    assert day(study) == "1931-01-25"


@pytest.fixture
def workbook():
    def build(**sheets):
        buffer = io.BytesIO()
        with pd.ExcelWriter(buffer, engine="openpyxl") as writer:
            for name, frame in sheets.items():
                frame.to_excel(writer, sheet_name=name, index=False)
        return Upload("book.xlsx", buffer.getvalue())

    return build


def test_the_only_sheet_with_a_table_is_read_and_named(workbook):
    book = workbook(Notes=pd.DataFrame({"Read me": ["hello"]}), Data=CLEAN["members"])
    assert found(study_of(members=book), "sheet_read") == [{"table": "members", "sheet": "Data"}]


def test_several_sheets_need_a_choice(workbook, tmp_path):
    path = tmp_path / "book.xlsx"
    path.write_bytes(workbook(Real=CLEAN["members"], Fake=CLEAN["synthetic"][:50]).content)
    command = ["audit", "--members", path, "--synthetic", path, "--quick", "--json", "-"]
    assert "“Real”, “Fake”" in mia(*command).stderr
    assert "has no sheet" in mia(*command, "--sheet", "Other").stderr
    saved = json.loads(mia(*command, "--sheet", "synthetic=Fake", "--sheet", "real").stdout)
    assert [saved["inputs"][part]["rows"] for part in ("members", "synthetic")] == [80, 50]
