"""What the reader refuses, so that one file cannot exhaust the machine."""

from mia_core.base.errors import InputError

MOST_BYTES = 2 * 1024**3
MOST_ROWS = 50_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 500_000_000
# A sheet is loaded as one dense block, empty cells included.
MOST_SHEET_CELLS = 50_000_000
MOST_CELL_BYTES = 100_000


def tighten(size: int, rows: int, cells: int) -> None:
    """Lower the limits for the whole process, as a shared server does when it starts."""
    global MOST_BYTES, MOST_ROWS, MOST_CELLS, MOST_SHEET_CELLS
    MOST_BYTES, MOST_ROWS = min(MOST_BYTES, size), min(MOST_ROWS, rows)
    MOST_CELLS, MOST_SHEET_CELLS = min(MOST_CELLS, cells), min(MOST_SHEET_CELLS, cells)


def check_bytes(file: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            "{file} holds more than the limit of {limit} MiB, once decompressed. "
            "Remove the columns that the release does not have, or audit it in parts.",
            file=file,
            limit=MOST_BYTES // 1024**2,
        )


def check_shape(file: str, rows: int, columns: int, *, is_sheet: bool = False) -> None:
    most_cells = MOST_SHEET_CELLS if is_sheet else MOST_CELLS
    # Most readers count the header too, and a table of exactly the limit must pass.
    rows -= 1
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > most_cells:
        raise InputError(
            "{file} passes the limit of {rows} rows, {columns} columns or {cells} cells. "
            "Remove what is not part of the table, or audit it in parts.",
            file=file,
            rows=MOST_ROWS,
            columns=MOST_COLUMNS,
            cells=most_cells,
        )


def cell_too_long(file: str, column: str) -> InputError:
    return InputError(
        "{file} has a cell over the limit of {limit} bytes, in column {column}. "
        "Remove that column, or close the quotation mark that may be open there.",
        file=file,
        limit=MOST_CELL_BYTES,
        column=[column],
    )


def line_too_long(file: str) -> InputError:
    return InputError(
        "{file} has a line or a cell over the limit of {limit} bytes a cell. "
        "Check that it is a table, and that no quotation mark is left open.",
        file=file,
        limit=MOST_CELL_BYTES,
    )
