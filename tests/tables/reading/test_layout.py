"""Which rows are the header, the data, and neither."""

import pytest

from mia_core import InputError
from mia_core.tables.reading.read import Upload, read_table

HEADER = "age,sex,kg\n"
BODY = "".join(f"{20 + n},{'MF'[n % 2]},{60 + 3 * n}\n" for n in range(20))
NAMES = "".join(f"name{n},town{n},{n}\n" for n in range(20))

LAYOUTS = {
    "a title in two cells": ("Export,Lyon,\n" + HEADER + BODY, HEADER, 20),
    "a title as full as the header": ("Export,Lyon,May\n\n" + HEADER + BODY, HEADER, 20),
    "a title with a year": ("Export,Lyon,2024\n" + HEADER + BODY, HEADER, 20),
    "comments with commas": ("# by x, y, z\n# v2\n" + HEADER + BODY, HEADER, 20),
    "groups of columns": ("Person,Person,Body\n" + HEADER + BODY, HEADER, 20),
    "a title over one column": ("My title\n\nage\n" + "1\n2\n" * 10, "age", 20),
    "units": (HEADER + "years,,kilos\n" + BODY, HEADER, 20),
    "units under a year": ("age,sex,2020\nyears,,kilos\n" + BODY, "age,sex,2020", 20),
    "one unit": (HEADER + "-,,kg\n" + BODY, HEADER, 20),
    "questions": (HEADER + "Your age?,Your sex?,Your weight?\n" + BODY, HEADER, 20),
    "stray text in the first row": (HEADER + "refused,M,not done\n" + BODY, HEADER, 21),
    "stray text after an empty row": (HEADER + "\nrefused,M,not done\n" + BODY, HEADER, 21),
    "an empty row under years": ("name,2020,2021\n\n" + NAMES, "name,2020,2021", 20),
    "an empty row among levels": ("c\na\na\n\nb\n" + "a\nd\n" * 10, "c", 23),
    "an empty row and a repeated header": ("a,b,c\nx,y,1\n\n" + NAMES + "a,b,c\n", "a,b,c", 21),
    "two unnamed columns": (
        ",,2020,2021\n" + NAMES.replace("\n", ",5\n"),
        "Unnamed: 0,Unnamed: 1,2020,2021",
        20,
    ),
    "sparse rows after an empty one": (HEADER + BODY + ",,\n31,,\n,M,\n", HEADER, 22),
    "a source right under the table": (HEADER + BODY + "Source: INSEE,,\n", HEADER, 20),
    "a total and a mean": (HEADER + BODY + "Total,,1770\nMean,,88.5\n", HEADER, 20),
}


def read(text):
    return read_table(Upload("table.csv", text.encode()), "members")


@pytest.mark.parametrize("case", LAYOUTS)
def test_the_header_and_every_data_row_are_found(case):
    text, header, rows = LAYOUTS[case]
    table = read(text)
    assert (",".join(table.columns), table.input.rows) == (header.strip(), rows)


@pytest.mark.parametrize("text", [BODY, "Paris,FR\nLyon,FR\n" * 10])
def test_a_data_row_is_not_taken_for_a_missing_header(text):
    with pytest.raises(InputError, match="Add a header row"):
        read(text)
