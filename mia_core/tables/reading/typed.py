"""Sources whose columns already have types: Parquet files and DataFrames."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from mia_core.base.errors import InputError
from mia_core.tables.cells import Cells, spell
from mia_core.tables.reading import limits
from mia_core.tables.reading.detection import DAMAGED
from mia_core.tables.reading.grid import Grid


def read_parquet(content: bytes, file: str) -> Grid:
    try:
        about = pyarrow.parquet.read_metadata(pa.BufferReader(content))
        limits.check_shape(file, about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        limits.check_bytes(file, sum(group.total_byte_size for group in groups))
        fields = about.schema.to_arrow_schema()
        if nested := [field.name for field in fields if pa.types.is_nested(field.type)]:
            raise nested_values(file, nested[0])
        # As dictionaries, texts that repeat cannot swell beyond the size that was checked.
        texts = [field.name for field in fields if _is_text(field.type)]
        table = pyarrow.parquet.ParquetFile(pa.BufferReader(content), read_dictionary=texts).read()
        columns = [_from_arrow(column) for column in table.columns]
    except (pa.ArrowException, OSError):
        raise InputError(DAMAGED, file=file) from None
    for cells, field in zip(columns, fields, strict=True):
        cells.is_declared_category = pa.types.is_dictionary(field.type)
    return Grid(table.column_names, columns)


def read_frame(frame: pd.DataFrame, label: str) -> Grid:
    limits.check_shape(label, *frame.shape)
    # A named index is data, often the identifier, and Parquet would keep it as a column.
    if named := [name for name in frame.index.names if name and name not in frame.columns]:
        frame = frame.reset_index(named)
    columns = [_from_series(frame.iloc[:, place]) for place in range(frame.shape[1])]
    return Grid([spell(name) for name in frame.columns], columns)


def nested_values(file: str, column: str) -> InputError:
    return InputError(
        "{file} has lists or records in column {column}. Give one plain value in each cell.",
        file=file,
        column=[column],
    )


def _from_series(series: "pd.Series[Any]") -> Cells:
    if isinstance(series.dtype, pd.CategoricalDtype):
        cells = _coded(pa.array(map(spell, series.cat.categories), pa.string()), series.cat.codes)
        cells.is_declared_category = True
        return cells
    if series.dtype == object or isinstance(series.dtype, pd.PeriodDtype | pd.IntervalDtype):
        return Cells.from_objects(series)
    try:
        return _from_arrow(pa.chunked_array(pa.array(series, from_pandas=True)))
    except (pa.ArrowException, TypeError):
        return Cells.from_objects(series)


def _from_arrow(column: pa.ChunkedArray) -> Cells:
    kind = column.type
    if pa.types.is_float64(kind):
        return Cells.from_floats(column)
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        # Through text, the float32 nearest to 72.3 becomes 72.3 and not 72.30000305.
        return Cells.from_floats(column.cast(pa.string()).cast(pa.float64()))
    if _is_text(kind):
        return Cells.from_texts(column)
    if pa.types.is_null(kind):
        return Cells.from_objects([None] * len(column))
    encoded = column.dictionary_encode().unify_dictionaries().combine_chunks()
    distinct = encoded.dictionary
    if pa.types.is_integer(distinct.type) or _is_text(distinct.type):
        texts = distinct.cast(pa.string())
    else:
        texts = pa.array(map(spell, distinct.to_pylist()), pa.string())
    return _coded(texts, encoded.indices.cast(pa.int64()).fill_null(-1))


def _coded(texts: pa.Array, codes: Any) -> Cells:
    """A code of -1 is a gap."""
    with_gap = pa.concat_arrays([texts.fill_null(""), pa.array([""])])
    rows = np.asarray(codes, dtype=np.int64) % len(with_gap)
    return Cells((with_gap, rows)).take(np.arange(len(rows)))


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))
