"""One way in for paths, uploads and DataFrames."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mia_core.base.arrays import Ints
from mia_core.base.errors import InputError
from mia_core.base.findings import Finding
from mia_core.tables import spelling
from mia_core.tables.cells import Cells
from mia_core.tables.parsing.dates import DateOrder
from mia_core.tables.parsing.numbers import DecimalMark
from mia_core.tables.reading import (
    delimited,
    detection,
    json_lines,
    limits,
    typed,
    workbook,
)
from mia_core.tables.reading.grid import Grid, name_columns
from mia_core.tables.reading.header_row import no_header
from mia_core.tables.reading.statistical.files import read_statistical
from mia_core.tables.table import Input, Part

_ADDRESS = r"^[\w.+'-]+@[\w-]+\.[\w.-]*[a-z]{2}$"


@dataclass(frozen=True)
class Upload:
    """A file that exists in memory only."""

    name: str
    content: bytes


@dataclass(frozen=True)
class RawTable:
    """Cells as the source gave them. ``label`` names the table in messages."""

    label: str
    input: Input
    columns: Mapping[str, Cells]
    separator: str | None
    sheets: tuple[str, ...]
    findings: tuple[Finding, ...]
    # As in `Grid`.
    counters: Mapping[str, Cells]
    other_sheets: Mapping[str, Cells | None]

    def take(self, rows: Ints) -> "RawTable":
        columns = {header: cells.take(rows) for header, cells in self.columns.items()}
        return replace(self, input=replace(self.input, rows=len(rows)), columns=columns)

    @cached_property
    def decimal_marks(self) -> frozenset[DecimalMark]:
        """The marks that the columns of numbers prove."""
        marks: set[DecimalMark] = set()
        for cells in self.columns.values():
            if cells.floats is not None:
                marks |= {"point"} if (np.modf(cells.floats)[0] > 0).any() else set()
            elif 2 * cells.rows_where(cells.numbers.is_number) > cells.filled():
                marks |= cells.numbers.marks
        return frozenset(marks)

    @cached_property
    def date_orders(self) -> frozenset[DateOrder]:
        """The orders that the written dates prove."""
        written = (cells.dates for cells in self.columns.values() if cells.floats is None)
        return frozenset(order for dates in written for order in dates.orders)

    def head(self, rows: int, columns: int) -> pd.DataFrame:
        first = np.arange(min(rows, self.input.rows))
        return pd.DataFrame(
            {
                name: cells.take(first).written().to_pylist()
                for name, cells in islice(self.columns.items(), columns)
            }
        )


Source: TypeAlias = pd.DataFrame | Upload | RawTable | str | os.PathLike[str]


def read_table(source: Source | None, part: Part, sheet: str | None = None) -> RawTable:
    if isinstance(source, RawTable):
        return source
    if isinstance(source, pd.DataFrame):
        name, grid = None, typed.read_frame(source, part)
        digest = _digest_of_cells(grid)
    elif isinstance(source, Upload | str | os.PathLike):
        upload = source if isinstance(source, Upload) else load_file(Path(source))
        name, grid = upload.name, _read_file(upload, sheet)
        digest = hashlib.sha256(upload.content).hexdigest()
    else:
        raise InputError(
            "{table} is a {kind}. Give a pandas DataFrame or the path of a file.",
            table=part,
            kind=type(source).__name__,
        )
    label, columns = name or part, name_columns(grid)
    if not columns:
        raise detection.empty(label)
    for column, cells in columns.items():
        longest = pc.max(pc.binary_length(cells.texts)).as_py() if cells.floats is None else 0
        if (longest or 0) > limits.MOST_CELL_BYTES:
            raise limits.cell_too_long(label, column)
    about = Input(name, grid.rows, digest, grid.sheet)
    findings, unread = _findings(grid, part), (grid.counters, grid.other_sheets)
    return RawTable(label, about, columns, grid.separator, grid.sheets, findings, *unread)


def load_file(path: Path) -> Upload:
    with reporting_unreadable(path):
        size = path.stat().st_size
        limits.check_bytes(path.name, size)
        with path.open("rb") as file:
            # A pipe has no size to check beforehand.
            return Upload(path.name, file.read((size or limits.MOST_BYTES) + 1))


@contextmanager
def reporting_unreadable(source: Path | Upload) -> Iterator[None]:
    file = str(source) if isinstance(source, Path) else source.name
    try:
        yield
    except FileNotFoundError:
        raise InputError("{file} does not exist. Check its path.", file=file) from None
    except OSError:
        raise InputError(
            "{file} cannot be opened. Give a file that you are allowed to read.", file=file
        ) from None


def _read_file(upload: Upload, sheet: str | None) -> Grid:
    limits.check_bytes(upload.name, len(upload.content))
    kind, content = detection.unpack(upload.name, upload.content)
    match kind:
        case "text":
            return _with_header(delimited.read_delimited(content, upload.name), upload.name)
        case "workbook":
            return _with_header(workbook.read_workbook(content, upload.name, sheet), upload.name)
        case "parquet":
            return typed.read_parquet(content, upload.name)
        case "json_lines":
            return json_lines.read_json_lines(content, upload.name)
        case _:
            return read_statistical(content, upload.name, kind)


def _with_header(grid: Grid, file: str) -> Grid:
    """In a table of words, a first person can pass for a header, which reports would print."""
    names = spelling.fold(pa.array(grid.names, pa.string()))
    worded = [
        (name, cells)
        for name, cells in zip(names.to_pylist(), grid.columns, strict=True)
        if cells.floats is None
    ]
    # A column may well be named after one of its levels, as "smoker" is, but not most of them.
    recurring = sum(
        bool(name) and cells.rows_where(spelling.is_among(cells.folded, (name,))) > 1
        for name, cells in worded
    )
    has_numbers = len(worded) < len(names) or any(
        cells.numbers.is_number.all() for _name, cells in worded
    )
    if spelling.matches(names, _ADDRESS).any() or (
        2 * recurring >= len(names) > 1 and not has_numbers
    ):
        raise no_header(file)
    return grid


def _digest_of_cells(grid: Grid) -> str:
    digest = hashlib.sha256()
    for name, cells in zip(grid.names, grid.columns, strict=True):
        digest.update(repr(name).encode())
        if cells.floats is None:
            digest.update(repr(cells.texts.to_pylist()).encode())
            digest.update(cells.codes.astype("<i8").tobytes())
        else:
            digest.update(
                np.where(np.isnan(cells.floats), np.nan, cells.floats).astype("<f8").tobytes()
            )
    return digest.hexdigest()


def _findings(grid: Grid, part: Part) -> tuple[Finding, ...]:
    findings = []
    if skipped := +grid.skipped:
        findings.append(Finding("not_data", {"table": part, **skipped}))
    if grid.encoding:
        findings.append(Finding("encoding_assumed", {"table": part, "encoding": grid.encoding}))
    if grid.merged:
        findings.append(Finding("cells_merged", {"table": part, **grid.merged}))
    if grid.sheet:
        findings.append(Finding("sheet_read", {"table": part, "sheet": grid.sheet}))
    return tuple(findings)
