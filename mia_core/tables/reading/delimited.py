"""The cells of a CSV or TSV file."""

import csv
import io
from collections import Counter
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from mia_core.base.cores.threads import in_threads, slices
from mia_core.base.errors import InputError
from mia_core.tables import spelling
from mia_core.tables.cells import Cells
from mia_core.tables.reading import limits
from mia_core.tables.reading.csv_layout import (
    HEAD_LINES,
    Layout,
    find_layout,
    read_rows,
)
from mia_core.tables.reading.encoding import to_utf8
from mia_core.tables.reading.grid import Grid, clean_rows

_HEAD_BYTES = 1 << 20
_BLOCK_BYTES = 1 << 23


def read_delimited(content: bytes, file: str) -> Grid:
    content, encoding = to_utf8(content, file)
    breaks = _count(content, b"\n" if b"\n" in content else b"\r")
    limits.check_shape(file, breaks, 1)
    lines = _first_lines(content, file)
    layout = find_layout(lines, file)
    names, width = _names_and_width(layout)
    start = len("".join(lines[: layout.lines]).encode())
    limits.check_shape(file, breaks - content.count(b"\n", 0, start), width)
    grid = _read_body(content, start, names, width, layout.separator, file)
    grid.separator, grid.encoding = layout.separator, encoding
    grid.skipped["title_rows"] += layout.titles
    clean_rows(grid)
    return grid


def _count(content: bytes, mark: bytes) -> int:
    """Several times faster than ``bytes.count``, and other threads run meanwhile."""
    codes = np.frombuffer(content, np.uint8)
    return sum(
        int(np.count_nonzero(codes[part] == mark[0])) for part in slices(len(codes), 1 << 18)
    )


def _first_lines(content: bytes, file: str) -> list[str]:
    for size in (_HEAD_BYTES, _BLOCK_BYTES):
        text = content[:size].decode(errors="ignore")
        lines = list(islice(io.StringIO(text, newline=""), HEAD_LINES))
        if size >= len(content):
            return lines
        if len(lines) > 3:
            return lines[:-1]
    raise limits.line_too_long(file)


def _names_and_width(layout: Layout) -> tuple[list[str], int]:
    names, body = layout.names, [row for row in layout.rows if row]
    width = Counter(map(len, body)).most_common(1)[0][0] if body else len(names)
    if width < len(names) and not any(names[width:]):
        return names[:width], width
    if width > len(names):
        rows = [row for row in body if len(row) == width]
        if not any(cell.strip() for row in rows for cell in row[len(names) :]):
            return names + [""] * (width - len(names)), width
        # R's `write.table` gives its row names no header cell.
        if width == len(names) + 1 and len({row[0] for row in rows}) == len(rows) == len(body):
            return ["", *names], width
    return names, len(names)


def _read_body(
    content: bytes, start: int, names: list[str], width: int, separator: str, file: str
) -> Grid:
    if start >= len(content) or not content[start : start + _HEAD_BYTES].strip():
        return Grid(names, [Cells.from_objects([]) for _ in names])
    try:
        table = _parse_even_rows(content, start, width, separator)
    except pa.ArrowInvalid:
        return _read_uneven_rows(content, start, names, separator, file)
    if _has_padded_quotes(content, start, separator):
        return _read_uneven_rows(content, start, names, separator, file)
    columns = dict(enumerate(table.columns))
    del table
    # Taken one at a time, so that each column's text is freed as soon as it is encoded.
    grid = Grid(names, in_threads(lambda n: Cells.from_texts(columns.pop(n)), range(len(names))))
    if content.find(b'"', start) >= 0:
        _check_quotes(grid, content, separator, file)
    return grid


def _parse_even_rows(content: bytes, start: int, width: int, separator: str) -> pa.Table:
    places = [str(place) for place in range(width)]
    return pyarrow.csv.read_csv(
        pa.py_buffer(content)[start:],
        pyarrow.csv.ReadOptions(column_names=places, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=content.find(b'"', start) >= 0,
            # In a table of one column, an empty line is a row.
            ignore_empty_lines=width > 1,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(places, pa.string()),
            check_utf8=False,
            # R writes a gap as NA and the text NA as "NA".
            null_values=["NA"],
            strings_can_be_null=b'"' in content and b'"NA"' in content,
            quoted_strings_can_be_null=False,
        ),
        # It reuses freed pages, where the default pool asks the system for new ones.
        pa.jemalloc_memory_pool() if "jemalloc" in pa.supported_memory_backends() else None,
    )


def _has_padded_quotes(content: bytes, start: int, separator: str) -> bool:
    return separator != "\t" and f'{separator} "'.encode() in content[start : start + _HEAD_BYTES]


def _read_uneven_rows(
    content: bytes, start: int, names: list[str], separator: str, file: str
) -> Grid:
    """The slow way, for files with notes under the table and for saying where a file is broken."""
    text = io.StringIO(content[start:].decode(), newline="")
    reader = read_rows(text, separator)
    lines_before = len(content[:start].splitlines())
    width, rows, is_apart = len(names), [], False
    first_note: InputError | None = None
    try:
        for row in reader:
            filled = sum(1 for cell in row if cell.strip())
            line = lines_before + reader.line_num
            if len(row) >= width and not any(map(str.strip, row[width:])):
                if first_note and filled > 1:
                    raise first_note
                rows.append(row[:width])
            elif filled == 0:
                rows.append([""] * width)
            elif is_apart and 2 * len(row) <= width + 1 and any(map(str.isalpha, "".join(row))):
                first_note = first_note or _uneven(file, line, len(row), width, is_last=False)
                rows.append([separator.join(row)] + [""] * (width - 1))
            else:
                raise _uneven(file, line, len(row), width, is_last=not text.read().strip())
            is_apart = filled == 0 or first_note is not None
    except csv.Error:
        raise limits.line_too_long(file) from None
    grid = Grid(names, [Cells.from_objects(row[place] for row in rows) for place in range(width)])
    _check_quotes(grid, content, separator, file)
    return grid


def _uneven(file: str, line: int, cells: int, width: int, *, is_last: bool) -> InputError:
    if is_last and cells < width:
        return InputError(
            "{file} looks truncated: its last row, at line {line}, has {cells} of {width} cells. "
            "Export it again, or remove that line if it is a note.",
            file=file,
            line=line,
            cells=cells,
            width=width,
        )
    return InputError(
        "{file} has a row of {cells} cells at line {line}, where the header has {width}. "
        "Look there for a stray separator or quotation mark, or export it again.",
        file=file,
        line=line,
        cells=cells,
        width=width,
    )


def _check_quotes(grid: Grid, content: bytes, separator: str, file: str) -> None:
    """A quotation mark left open swallows whole rows into one cell, and parsers allow it."""
    gaps = len(grid.names) - 1
    for name, cells in zip(grid.names, grid.columns, strict=True):
        if cells.floats is not None or len(cells) == 0:
            continue
        for text in cells.texts.filter(spelling.matches(cells.texts, r"[\r\n]")).to_pylist():
            breaks = len(text.splitlines()) - 1
            if breaks * gaps > 1 and text.count(separator) == breaks * gaps:
                raise _open_quote(file, name)
    ending = content[-limits.MOST_CELL_BYTES :]
    last = grid.columns[-1]
    if last.floats is None and len(last):
        text = last.texts[last.codes[-1]].as_py().replace('"', '""').encode()
        if text and ending.endswith(separator.encode() + b'"' + text):
            raise _open_quote(file, grid.names[-1])


def _open_quote(file: str, column: str) -> InputError:
    return InputError(
        "{file} has a quotation mark left open in column {column}, or is truncated. "
        "Close the quotation, or export the file again.",
        file=file,
        column=[column],
    )
