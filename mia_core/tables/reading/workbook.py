"""Excel and OpenDocument workbooks. Formulas give their stored value, and nothing is run."""

import io
import re
import zipfile
import zlib

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

from mia_core.base.errors import ChoiceNeeded, InputError
from mia_core.base.findings import SMALLEST_GROUP
from mia_core.tables.cells import Cells, spell
from mia_core.tables.reading import limits
from mia_core.tables.reading.detection import DAMAGED, empty, not_a_table
from mia_core.tables.reading.grid import Grid, clean_rows
from mia_core.tables.reading.header_row import HEAD_ROWS, find_header

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c [^>]*?\br=["']([A-Z]{1,3})(\d+)["'][^>]*(?<!/)>""")
_CHUNK = 1 << 22
# A label and its value.
_NOTE_WIDTH = 2


def read_workbook(content: bytes, file: str, sheet: str | None) -> Grid:
    try:
        if content.startswith(b"PK"):
            _check_archive(content, file)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s.name for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        chosen = _choose(workbook, sheets, sheet, file)
        found = workbook.get_sheet_by_name(chosen)
        limits.check_shape(file, found.height, found.width, is_sheet=True)
        rows = found.to_python()
        others = _other_sheets(workbook, [name for name in sheets if name != chosen])
    except PasswordError:
        raise InputError(
            "{file} is protected by a password. Save a copy without one.", file=file
        ) from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError):
        raise InputError(DAMAGED, file=file) from None

    head = [list(map(spell, row)) for row in rows[:HEAD_ROWS]]
    if not any(cell.strip() for row in head for cell in row):
        raise empty(file)
    header = find_header(head, file)
    body = rows[header + 1 :]
    columns = [Cells.from_objects(row[place] for row in body) for place in range(len(head[0]))]
    grid = Grid(head[header], columns)
    if len(sheets) > 1:
        grid.sheet, grid.sheets, grid.other_sheets = chosen, tuple(sheets), others
    grid.skipped["title_rows"] += sum(any(map(str.strip, row)) for row in head[:header])
    clean_rows(grid)
    return grid


def _other_sheets(workbook: CalamineWorkbook, names: list[str]) -> dict[str, Cells | None]:
    """Those that hold something: the lines of a short note, or None for anything larger."""
    others: dict[str, Cells | None] = {}
    for name in names:
        sheet = workbook.get_sheet_by_name(name)
        if sheet.height > SMALLEST_GROUP or sheet.width > _NOTE_WIDTH:
            others[name] = None
        elif sheet.height:
            others[name] = Cells.from_objects(" ".join(map(spell, r)) for r in sheet.to_python())
    return others


def _choose(workbook: CalamineWorkbook, sheets: list[str], wanted: str | None, file: str) -> str:
    if not sheets:
        raise empty(file)
    if wanted is not None:
        named = [name for name in sheets if name.strip().casefold() == wanted.strip().casefold()]
        if named:
            return named[0]
        raise InputError(
            "{file} has no sheet {sheet}. Choose one of {sheets}.",
            file=file,
            sheet=[wanted],
            sheets=sheets,
        )
    if len(sheets) == 1:
        return sheets[0]
    heights = {name: workbook.get_sheet_by_name(name).height for name in sheets}
    tables = [name for name in sheets if heights[name] > SMALLEST_GROUP]
    if len(tables) <= 1:
        return max(sheets, key=heights.__getitem__)
    raise ChoiceNeeded(
        "{file} has several sheets that could be the table: {sheets}. Choose one.",
        file=file,
        sheets=tables,
    ).of("sheet", tables)


def _check_archive(content: bytes, file: str) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        entries = archive.infolist()
        if not any(e.filename.startswith("xl/") or e.filename == "content.xml" for e in entries):
            raise not_a_table(file, "ZIP")
        limits.check_bytes(file, sum(entry.file_size for entry in entries))
        # Reading every entry also proves that none is larger than it claims.
        for entry in entries:
            with archive.open(entry) as stream:
                last_row, last_column, tail = 0, b"", b""
                while chunk := stream.read(_CHUNK):
                    if cells := _FILLED_CELL.findall(tail + chunk):
                        columns, rows = map(set, zip(*cells, strict=True))
                        last_row = max(last_row, *(int(row[:12]) for row in rows))
                        last_column = max(last_column, *columns, key=_column_number)
                        width = _column_number(last_column)
                        limits.check_shape(file, last_row, width, is_sheet=True)
                    tail = chunk[-256:]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
