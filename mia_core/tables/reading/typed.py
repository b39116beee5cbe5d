"""Sources whose columns already have types: Parquet files and DataFrames."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from mia_core.base.errors import InputError
from mia_core.tables.cells import Cells, spell
from mia_core.tables.reading import limits
from mia_core.tables.reading.detection import DAMAGED
from mia_core.tables.reading.grid import Grid

# Values of a fixed length are never read as a dictionary. Longer ones are no number or UUID.
_LONGEST_FIXED = 64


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
        stored = [about.schema.column(place) for place in range(about.num_columns)]
        texts = [column.path for column in stored if column.physical_type == "BYTE_ARRAY"]
        for column in stored:
            if column.length > _LONGEST_FIXED:
                raise binary_values(file, column.name)
        table = pyarrow.parquet.ParquetFile(pa.BufferReader(content), read_dictionary=texts).read()
        for name, column in zip(table.column_names, table.columns, strict=True):
            _check_lengths(column, file, name)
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
    columns = [from_series(frame.iloc[:, place]) for place in range(frame.shape[1])]
    return Grid([spell(name) for name in frame.columns], columns)


def nested_values(file: str, column: str) -> InputError:
    return InputError(
        "{file} has lists or records in column {column}. Give one plain value in each cell.",
        file=file,
        column=[column],
    )


def binary_values(file: str, column: str) -> InputError:
    return InputError(
        "{file} has binary data in column {column}. Remove that column.", file=file, column=[column]
    )


def _check_lengths(column: pa.ChunkedArray, file: str, name: str) -> None:
    for chunk in column.chunks if pa.types.is_dictionary(column.type) else ():
        is_sized = _is_text(kind := chunk.dictionary.type) or pa.types.is_binary(kind)
        if (
            is_sized
            and (pc.max(pc.binary_length(chunk.dictionary)).as_py() or 0) > limits.MOST_CELL_BYTES
        ):
            raise limits.cell_too_long(file, name)


def from_series(series: "pd.Series[Any]") -> Cells:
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
    if isinstance(kind, pa.BaseExtensionType):
        if kind.extension_name == "arrow.uuid":
            return Cells.from_objects(column.to_pylist())
        return _from_arrow(column.cast(kind.storage_type))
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
        texts = pa.array(map(_spelt, distinct), pa.string())
    return _coded(texts, encoded.indices.cast(pa.int64()).fill_null(-1))


def _spelt(value: pa.Scalar) -> str:
    try:
        return spell(value.as_py())
    except (OverflowError, ValueError):
        # Python's dates end with 9999, which a time zone can push them past.
        is_zoned = pa.types.is_timestamp(value.type)
        return str(
            (value.cast(pa.timestamp(value.type.unit)) if is_zoned else value).cast(pa.string())
        )


def _coded(texts: pa.Array, codes: Any) -> Cells:
    """A code of -1 is a gap."""
    with_gap = pa.concat_arrays([texts.fill_null(""), pa.array([""])])
    rows = np.asarray(codes, dtype=np.int64) % len(with_gap)
    return Cells((with_gap, rows)).take(np.arange(len(rows)))


def _is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))
