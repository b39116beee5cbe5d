"""Several tables about the same people: a folder, a zip, a dict, uploads or a workbook's sheets."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from mia_core.base.cores.threads import in_threads
from mia_core.base.errors import ChoiceNeeded, InputError
from mia_core.tables.headers import name_key
from mia_core.tables.reading.archives import files_in, is_zip, unzipped
from mia_core.tables.reading.read import (
    RawTable,
    Source,
    Upload,
    load_file,
    read_table,
)
from mia_core.tables.table import Input, Part, Reading

# No sheet can have this name.
ALL_SHEETS = "*"


@dataclass(frozen=True)
class LinkedTables(RawTable):
    """``columns`` are those of every table, as "table.column", and so differ in length."""

    tables: Mapping[str, RawTable]


Sources: TypeAlias = Source | Mapping[str, Source] | tuple[Upload | RawTable, ...]


def read_parts(sources: Mapping[Part, Sources | None], reading: Reading) -> dict[Part, RawTable]:
    """Only the members cannot be left out."""

    def read(part: Part) -> RawTable:
        try:
            return read_part(sources[part], part, reading.sheets.get(part))
        except ChoiceNeeded as needed:
            if needed.option != "sheet" or reading.person is None:
                raise
            return read_part(sources[part], part, ALL_SHEETS)

    parts = [part for part, source in sources.items() if source is not None or part == "members"]
    return dict(zip(parts, in_threads(read, parts), strict=True))


def read_part(source: Sources | None, part: Part, sheet: str | None = None) -> RawTable:
    if isinstance(source, Mapping):
        return _linked(None, part, [(str(name), each) for name, each in source.items()], sheet)
    if isinstance(source, tuple) and all(isinstance(each, Upload | RawTable) for each in source):
        named = [(table_name(each), each) for each in source]
        return _linked(" + ".join(dict.fromkeys(map(file_name, source))), part, named, sheet)
    if isinstance(source, str | os.PathLike) and os.path.isdir(source):  # noqa: PTH112
        folder = Path(source)
        files = [(_stem(file.name), file) for file in files_in(folder)]
        return _linked(folder.resolve().name, part, files, sheet)
    if isinstance(source, str | os.PathLike) and is_zip(os.fspath(source)):
        source = load_file(Path(source))
    if isinstance(source, Upload) and is_zip(source.name):
        inside = unzipped(source)
        if not inside[1:]:
            return read_table(inside[0], part, sheet)
        return _linked(source.name, part, [(_stem(each.name), each) for each in inside], sheet)
    if sheet == ALL_SHEETS and isinstance(source, Upload | str | os.PathLike):
        return _sheets(source if isinstance(source, Upload) else load_file(Path(source)), part)
    return read_table(source, part, sheet)  # type: ignore[arg-type]


def file_name(source: Upload | RawTable) -> str:
    return source.name if isinstance(source, Upload) else source.input.name or source.label


def tables_of(raw: RawTable) -> Mapping[str, RawTable]:
    """A lone table has no name."""
    return raw.tables if isinstance(raw, LinkedTables) else {"": raw}


def qualified(table: str, column: str) -> str:
    return f"{table}.{column}" if table else column


def link(name: str | None, part: Part, tables: Mapping[str, RawTable]) -> LinkedTables:
    # Sorted, so that neither the names of the files nor their order changes it.
    hashes = "".join(sorted(table.input.sha256 for table in tables.values()))
    about = Input(
        name,
        sum(table.input.rows for table in tables.values()),
        hashlib.sha256(hashes.encode()).hexdigest(),
        tables={key: table.input for key, table in tables.items()},
    )
    columns, counters = (
        {qualified(key, n): c for key, t in tables.items() for n, c in getattr(t, kind).items()}
        for kind in ("columns", "counters")
    )
    sheets = {qualified(k, n): c for k, t in tables.items() for n, c in t.other_sheets.items()}
    return LinkedTables(name or part, about, columns, None, (), (), counters, sheets, tables)


def _linked(
    name: str | None, part: Part, named: Sequence[tuple[str, Source]], sheet: str | None
) -> LinkedTables:
    label, keys = name or part, [name_key(key) for key, _source in named]
    if not named:
        raise InputError("{file} holds no table. Check that it is the right one.", file=label)
    if twice := [key for key, _source in named if keys.count(name_key(key)) > 1]:
        raise InputError(
            "{file} has two tables named {table}. Keep one, or give them different names.",
            file=label,
            table=twice[:1],
        )

    def read(item: tuple[str, Source]) -> RawTable:
        try:
            table = read_table(item[1], part, None if sheet == ALL_SHEETS else sheet)
        except ChoiceNeeded:
            raise InputError(
                "In {file}, table {table} is a workbook of several tables. Give that workbook "
                "alone, or one file for each table.",
                file=label,
                table=[item[0]],
            ) from None
        # Members, holdout and release have files of the same names.
        return replace(table, label=f"{part}/{table.input.name or item[0]}")

    names = [key.replace(".", "_") for key, _source in named]
    return link(name, part, dict(sorted(zip(names, in_threads(read, named), strict=True))))


def _sheets(workbook: Upload, part: Part) -> RawTable:
    try:
        return read_table(workbook, part)
    except ChoiceNeeded as needed:
        sheets = needed.choices
    tables: dict[str, RawTable] = {}
    for sheet in sheets:
        table = read_table(workbook, part, sheet)
        # The first table carries the sheets that are no tables, so that they are checked once.
        others = {n: c for n, c in table.other_sheets.items() if n not in sheets and not tables}
        findings = tuple(finding for finding in table.findings if finding.code != "sheet_read")
        label = f"{workbook.name}/{sheet}"
        tables[sheet.replace(".", "_")] = replace(
            table, label=label, other_sheets=others, findings=findings
        )
    whole = link(workbook.name, part, tables)
    about = replace(whole.input, sha256=table.input.sha256, sheet=ALL_SHEETS)
    return replace(whole, input=about, sheets=table.sheets)


def table_name(source: Upload | RawTable) -> str:
    """Sheets that were read from one workbook share its name."""
    return (isinstance(source, RawTable) and source.input.sheet) or _stem(file_name(source))


def _stem(file: str) -> str:
    return Path(file.removesuffix(".gz")).stem
