"""JSON Lines, with one flat object on each line, or a JSON array of such objects."""

import json
from collections.abc import Iterator
from typing import Any

from mia_core.base.errors import InputError
from mia_core.tables.cells import Cells, spell
from mia_core.tables.reading import limits
from mia_core.tables.reading.detection import DAMAGED, not_a_table
from mia_core.tables.reading.encoding import to_utf8
from mia_core.tables.reading.grid import Grid
from mia_core.tables.reading.typed import nested_values


def read_json_lines(content: bytes, file: str) -> Grid:
    content, encoding = to_utf8(content, file)
    is_array = content.lstrip().startswith(b"[")
    lines = content.count(b"}" if is_array else b"\n")
    limits.check_shape(file, lines, 1)
    columns: dict[str, list[Any]] = {}
    rows = 0
    for record in (_array if is_array else _records)(content, file):
        for name, value in record.items():
            if isinstance(value, list | dict):
                raise nested_values(file, name)
            if name not in columns:
                limits.check_shape(file, lines, len(columns) + 1)
                columns[name] = []
            # A key that a record leaves out is a gap.
            columns[name] += [None] * (rows - len(columns[name])) + [value]
        rows += 1
    padded = (values + [None] * (rows - len(values)) for values in columns.values())
    return Grid(list(map(spell, columns)), list(map(Cells.from_objects, padded)), encoding=encoding)


def _array(content: bytes, file: str) -> list[dict[str, Any]]:
    try:
        records = json.loads(content)
    except (ValueError, RecursionError):
        raise InputError(DAMAGED, file=file) from None
    if not all(isinstance(record, dict) for record in records):
        raise not_a_table(file, "JSON")
    return list(records)


def _records(content: bytes, file: str) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(content.splitlines(), start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(
                "{file} is truncated or is not JSON Lines: line {line} is not one whole JSON "
                "object. Export it again with one object on each line.",
                file=file,
                line=number,
            )
        yield record
