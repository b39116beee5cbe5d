"""Gives the tables the same columns, with the same roles and the same codes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import cast

from mia_core.errors import InputError
from mia_core.findings import SMALLEST_GROUP, Finding
from mia_core.tables import roles
from mia_core.tables.columns import ReadColumn, read_column, with_labels
from mia_core.tables.headers import Field, find_name, match_columns
from mia_core.tables.identifiers import check_identifiers, link_rows
from mia_core.tables.read import RawTable
from mia_core.tables.table import Column, Part, Reading, Role, Study, Table
from mia_core.threads import in_threads


def align(raw: Mapping[Part, RawTable], reading: Reading) -> Study:
    fields = {key: with_labels(field) for key, field in match_columns(raw).items()}
    _check_comparable(raw, list(fields.values()))
    reading = _with_exact_names(reading, [field.name for field in fields.values()], raw)
    findings = [finding for table in raw.values() for finding in table.findings]

    columns: dict[str, Column] = {}
    read: dict[str, ReadColumn] = {}
    # In the order of the keys, so that the order of the columns in a file changes nothing.
    keys = sorted(fields)
    for key, (column, cells, noticed) in zip(
        keys, in_threads(lambda k: _read(fields[k], reading), keys), strict=True
    ):
        columns[key] = column
        read |= {column.name: cells} if cells else {}
        findings += noticed
    if not read:
        raise InputError(
            "No column of {file} is left to compare: each is an identifier, free text, empty or "
            "absent from a table. Give a role to at least one column that all the tables have.",
            file=raw["members"].label,
        )

    decided = [(field, columns[key]) for key, field in fields.items()]
    findings += _left_out(decided, raw)
    findings += check_identifiers(
        (f, c.reason) for f, c in decided if c.reason in roles.IDENTIFYING
    )
    tables = {part: Table({name: r.cells[part] for name, r in read.items()}) for part in raw}
    for field, column in decided:
        if column.reason == "link" and "synthetic" in tables:
            tables["synthetic"] = tables["synthetic"].take(link_rows(field))
            findings.append(Finding("rows_linked", {"column": field.name}))
    return Study(
        inputs={part: table.input for part, table in raw.items()},
        reading=reading,
        columns=tuple(column for _, column in decided),
        tables=tables,
        levels={name: r.labels for name, r in read.items() if r.labels is not None},
        findings=tuple(findings),
    )


def missing_columns(findings: Iterable[Finding]) -> dict[Part, list[str]]:
    """For each table, the columns that were left out because it lacks them."""
    return {f.values["table"]: f.values["columns"] for f in findings if f.code == "columns_missing"}


def _read(field: Field, reading: Reading) -> tuple[Column, ReadColumn | None, list[Finding]]:
    content = roles.content_of(field)
    column, findings = _decide(field, content, reading), list[Finding]()
    if column.role == "ignored":
        return column, None, findings
    cells = read_column(field, column, content, reading, findings)
    return cells.column, cells, findings


def _decide(field: Field, content: roles.Content, reading: Reading) -> Column:
    name, chosen = field.name, reading.roles.get(field.name)
    if name == reading.link:
        return Column(name, "ignored", "link")
    if chosen == "identifier":
        return Column(name, "ignored", "identifier")
    if not any(cells.filled() for cells in field.cells.values()):
        return Column(name, "ignored", "empty")
    inferred = roles.infer_column(field, content)
    # Leaving an identifier out of the distances does not take it out of the release.
    if inferred.role == "ignored" and chosen in (None, "ignored"):
        return inferred
    if chosen == "ignored":
        return Column(name, "ignored", "chosen")
    if _lacking(field):
        return Column(name, "ignored", "not_shared")
    return Column(name, cast(Role, chosen), "chosen") if chosen else inferred


def _lacking(field: Field) -> list[Part]:
    """The tables without the column. A blank column counts, unless it is rarely filled anyway."""
    cells = field.cells
    share = max(column.filled() / len(column) for column in cells.values())
    return [
        part
        for part in field.tables
        if part not in cells or (not cells[part].filled() and share * len(cells[part]) >= 10)
    ]


def _left_out(decided: list[tuple[Field, Column]], raw: Mapping[Part, RawTable]) -> list[Finding]:
    findings = []
    unshared = [(field.name, _lacking(field)) for field, c in decided if c.reason == "not_shared"]
    for part in raw:
        if names := [name for name, parts in unshared if part in parts]:
            findings.append(Finding("columns_missing", {"table": part, "columns": names}))
    for reason in (*roles.IDENTIFYING, "counter", "empty", "chosen"):
        if names := [c.name for _, c in decided if (c.role, c.reason) == ("ignored", reason)]:
            findings.append(Finding("columns_ignored", {"reason": reason, "columns": names}))
    return findings


def _with_exact_names(reading: Reading, names: list[str], raw: Mapping[Part, RawTable]) -> Reading:
    file = raw["members"].label
    return replace(
        reading,
        roles={find_name(name, names, file): role for name, role in reading.roles.items()},
        link=None if reading.link is None else find_name(reading.link, names, file),
    )


def _check_comparable(raw: Mapping[Part, RawTable], fields: list[Field]) -> None:
    for table in raw.values():
        if table.input.rows < SMALLEST_GROUP:
            raise InputError(
                "{file} has too few rows ({rows}). Give a table of at least {least} rows.",
                file=table.label,
                rows=table.input.rows,
                least=SMALLEST_GROUP,
            )
    if any(len(field.cells) == len(raw) for field in fields):
        return
    shared = {part: sum(part in f.cells and len(f.cells) > 1 for f in fields) for part in raw}
    raise InputError(
        "{file} shares no column with the other tables. "
        "Check that it is the right file and that its first row holds the same headers.",
        file=raw[min(reversed(shared), key=shared.__getitem__)].label,
    )
