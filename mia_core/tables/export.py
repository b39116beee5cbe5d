"""Tables as files: guarded for people to open, or as they were given for a generator to read."""

import csv
import datetime as dt
import io
import re
from collections.abc import Iterable, Mapping

import pandas as pd

from mia_core.tables.cells import spell

_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r]")
_FORMATS = {
    dt.date: "yyyy-mm-dd",
    dt.datetime: "yyyy-mm-dd hh:mm:ss",
    dt.time: "hh:mm:ss",
    dt.timedelta: "[h]:mm:ss",
}
_NUMBER = re.compile(r"[+-][\d\s.,']*\d(?:[eE][+-]?\d+)?\s?[%€]?")


def to_csv(columns: Mapping[str, Iterable[str]], separator: str = ",") -> bytes:
    return csv_as_given({_inert(n): map(_inert, cells) for n, cells in columns.items()}, separator)


def csv_as_given(columns: Mapping[str, Iterable[object]], separator: str) -> bytes:
    """For a generator to read. Nothing is guarded: the cells are those of the user's own file."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(columns)
    writer.writerows(zip(*(map(_plain, cells) for cells in columns.values()), strict=True))
    content = text.getvalue()
    # Without the mark, Excel reads accents as Windows-1252.
    return content.encode("utf-8" if content.isascii() else "utf-8-sig")


def frame_to_csv(frame: pd.DataFrame) -> bytes:
    return to_csv({str(name): map(spell, frame[name].astype(object)) for name in frame.columns})


def workbook_as_given(columns: Mapping[str, Iterable[object]]) -> bytes:
    """Each cell keeps its type, and text is never a formula."""
    from xlsxwriter import Workbook

    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with Workbook(content := io.BytesIO(), options) as book:
        # A fixed date makes the bytes reproducible.
        book.set_properties({"created": dt.datetime(2000, 1, 1)})
        sheet = book.add_worksheet()
        formats = {kind: book.add_format({"num_format": code}) for kind, code in _FORMATS.items()}
        for place, (name, cells) in enumerate(columns.items()):
            for row, cell in enumerate([name, *cells]):
                if isinstance(cell, str) and cell:
                    sheet.write_string(row, place, cell)
                else:
                    sheet.write(row, place, cell, formats.get(type(cell)))
    return content.getvalue()


def _plain(cell: object) -> str:
    return repr(cell) if isinstance(cell, float) and cell % 1 else spell(cell)


def _inert(cell: str) -> str:
    """An apostrophe stops a spreadsheet from running text as a formula; the reader removes it."""
    return "'" + cell if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
