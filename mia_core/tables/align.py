"""Gives the tables the same columns, with the same roles and the same codes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from mia_core.base.arrays import Array
from mia_core.base.cores.threads import in_threads
from mia_core.base.errors import InputError
from mia_core.base.findings import SMALLEST_GROUP, Finding
from mia_core.tables.checks.counts import check_counts
from mia_core.tables.checks.identifier_search import Searched, search_release
from mia_core.tables.checks.identities import check_identifiers, link_rows
from mia_core.tables.choices import with_exact_names
from mia_core.tables.column_names import Field, match_columns
from mia_core.tables.matching.column_pair import Pair
from mia_core.tables.matching.coverage import cover, coverage_findings
from mia_core.tables.matching.harmless import is_constant
from mia_core.tables.matching.pairing import Match, Pairing
from mia_core.tables.matching.written import real_written, released_written, whole_column
from mia_core.tables.reading.read import RawTable
from mia_core.tables.table import Column, Coverage, Part, Reading, Study, Table, Written
from mia_core.tables.values import roles
from mia_core.tables.values.columns import (
    ReadColumn,
    decide_role,
    lacking,
    read_column,
    with_labels,
    with_one_gap_code,
)


@dataclass(frozen=True)
class _Aligned:
    """``read`` is the column as its tables wrote it, and ``cells`` as they are compared."""

    field: Field
    column: Column
    read: ReadColumn | None = None
    cells: Mapping[Part, Array] | None = None
    findings: tuple[Finding, ...] = ()


def align(
    raw: Mapping[Part, RawTable],
    reading: Reading,
    *,
    may_compare_nothing: bool = False,
    is_searched_for: bool = False,
) -> Study:
    """Return the study. ``is_searched_for`` keeps its texts even if it has no release."""
    _check_sizes(raw)
    fields = {key: with_labels(field) for key, field in match_columns(raw).items()}
    real = {key: field for key, field in fields.items() if field.real().cells}
    reading = with_exact_names(reading, list(fields.values()), raw)
    _check_shared(raw, list(real.values()))
    pairing = Pairing(real, raw["synthetic"], reading) if "synthetic" in raw else None
    matches = pairing.matches if pairing else {}

    # In the order of the keys, so that the order of the columns in a file changes nothing.
    paired = {header for match in matches.values() for header in match.headers}
    keys = sorted(key for key in fields if key in real or fields[key].released_as not in paired)

    def read(key: str) -> _Aligned:
        if key in matches:
            return _compared(matches[key].pair, reading)
        return _unpaired(fields[key].real() if key in real else fields[key], reading)

    by_key = dict(zip(keys, in_threads(read, keys), strict=True))
    aligned = [by_key[key] for key in fields if key in by_key]
    reads = {a.column.name: a.read for a in by_key.values() if a.read}
    compared = {a.column.name: a.cells for a in by_key.values() if a.cells}
    findings = [finding for table in raw.values() for finding in table.findings]
    findings += with_one_gap_code([finding for a in by_key.values() for finding in a.findings])
    if pairing and reads and not (compared or may_compare_nothing):
        compared = _against_nothing(raw, pairing, reads)
        findings.append(Finding("nothing_matched"))
    if not (compared or may_compare_nothing):
        raise InputError(
            "No column of {file} is left to compare: each is an identifier, free text, empty or "
            "absent from a table. Give a role to at least one column that all the tables have.",
            file=raw["members"].label,
        )

    identifying = [
        (a.field, a.column.reason) for a in aligned if a.column.reason in roles.IDENTIFYING
    ]
    findings += _left_out(aligned, raw) + check_identifiers(identifying)
    coverage: tuple[Coverage, ...] = ()
    row_numbers: dict[str, int] = {}
    written: list[Written] = []
    if pairing or is_searched_for:
        written = _written(raw, aligned, matches.values(), reading)
    if pairing:
        searched = _to_search(raw["synthetic"], matches.values(), reading)
        found, row_numbers = search_release(identifying, searched)
        coverage = cover(
            raw,
            matches.values(),
            reading,
            written,
            identifying=[f.values["column"] for f in found if f.effect == "fails"],
            has_spare_quantity=any(a.read and not (a.cells or a.read.labels) for a in aligned),
        )
        findings += found + coverage_findings(coverage)
        if reading.public_values:
            findings.append(Finding("values_declared", {"columns": list(reading.public_values)}))
    tables = {part: Table({name: cells[part] for name, cells in compared.items()}) for part in raw}
    if pairing and compared:
        # A count may have been matched with a real quantity by its values.
        named = {h for m in matches.values() if m.by in ("name", "user") for h in m.headers}
        released = raw["synthetic"].columns
        findings += check_counts(tables["members"], tables["synthetic"], released, named)
    file_rows = None
    for a in aligned:
        if a.column.reason == "link" and pairing:
            file_rows = link_rows(a.field)
            tables["synthetic"] = tables["synthetic"].take(file_rows)
            findings.append(Finding("rows_linked", {"column": a.field.name}))
    return Study(
        inputs={part: table.input for part, table in raw.items()},
        reading=reading,
        columns=tuple(a.column for a in aligned),
        tables=tables,
        real={
            part: Table({name: r.cells[part] for name, r in reads.items()})
            for part in raw
            if part != "synthetic"
        },
        levels={name: r.labels for name, r in reads.items() if r.labels is not None},
        findings=tuple(findings),
        coverage=coverage,
        row_numbers=row_numbers,
        written=tuple(written),
        file_rows=file_rows,
        released={
            match.pair.column.name: match.pair.field.cells["synthetic"]
            for match in matches.values()
            if match.pair.column.role != "ignored"
        },
        as_released={
            pair.column.name: pair.start.released
            for pair in (match.pair for match in matches.values())
            if pair.start and pair.form and pair.column.role != "categorical"
        },
    )


def _compared(pair: Pair, reading: Reading) -> _Aligned:
    if pair.form is None:
        reason = "constant" if is_constant(pair.field.cells["synthetic"]) else "unmatched"
        column = (
            pair.column
            if pair.column.role == "ignored"
            else Column(pair.column.name, "ignored", reason)
        )
        return _Aligned(pair.field, column, pair.read or _real_alone(pair.field, reading))
    sizes = {part: len(cells) for part, cells in pair.field.real().cells.items()}
    parts = np.split(pair.form.real, np.cumsum(list(sizes.values()))[:-1])
    cells = dict(zip(sizes, parts, strict=True))
    cells["synthetic"] = pair.form.released
    assert pair.read
    # Cells that nothing changed are shared with `read`, and not kept twice.
    is_unchanged = pair.start and not pair.form.changes and "synthetic" in pair.read.cells
    return _Aligned(
        pair.field,
        pair.column,
        pair.read,
        pair.read.cells if is_unchanged else cells,
        pair.findings,
    )


def _unpaired(field: Field, reading: Reading) -> _Aligned:
    content, findings = roles.content_of(field), list[Finding]()
    column = decide_role(field, content, reading)
    if column.role == "ignored":
        return _Aligned(
            field, column, _real_alone(field, reading) if "synthetic" in field.tables else None
        )
    read = read_column(field, column, content, reading, findings)
    return _Aligned(field, read.column, read, read.cells, tuple(findings))


def _real_alone(field: Field, reading: Reading) -> ReadColumn | None:
    """A column that is not compared still says which group a person belongs to."""
    real = replace(field.real(), tables={p: t for p, t in field.tables.items() if p != "synthetic"})
    if not real.cells:
        return None
    content = roles.content_of(real)
    kept = {name: role for name, role in reading.roles.items() if role != "ignored"}
    column = decide_role(real, content, replace(reading, roles=kept))
    try:
        return None if column.role == "ignored" else read_column(real, column, content, reading, [])
    except InputError:
        # No figure rests on it, so it is not worth a question.
        return None


def _against_nothing(
    raw: Mapping[Part, RawTable], pairing: Pairing, reads: Mapping[str, ReadColumn]
) -> dict[str, Mapping[Part, Array]]:
    """With a release of gaps, the real tables can still be checked and the report be drawn."""
    release = raw["synthetic"]
    if not (pairing.matches or pairing.has_candidates or len(release.columns) >= len(reads)):
        raise _shares_no_column(release)
    blanks = {name: np.nan if read.labels is None else 0 for name, read in reads.items()}
    return {
        name: {**read.cells, "synthetic": np.full(release.input.rows, blanks[name])}
        for name, read in reads.items()
    }


def _written(
    raw: Mapping[Part, RawTable],
    aligned: list[_Aligned],
    matches: Iterable[Match],
    reading: Reading,
) -> list[Written]:
    real = in_threads(lambda a: list(real_written(a.field, a.column, a.read)), aligned)
    found = list(chain(*real))
    for part, table in raw.items():
        found += [whole_column(name, part, "counter", c) for name, c in table.counters.items()]
    if release := raw.get("synthetic"):
        # A yes-or-no column of a group says nothing as it is written.
        pairs = {match.headers[0]: match.pair for match in matches if len(match.headers) == 1}
        every = {**release.other_sheets, **release.columns}
        kept = {n: c for n, c in every.items() if c is not None and n != reading.link}
        found += chain(*in_threads(lambda n: released_written(n, kept[n], pairs.get(n)), kept))
    return [each for each in found if len(each.codes)]


def _to_search(release: RawTable, matches: Iterable[Match], reading: Reading) -> list[Searched]:
    """All that is not attacked, but for numbers that many rows share: those name nobody."""
    pairs = {header: match.pair for match in matches for header in match.headers}
    searched = [
        Searched(name, cells, is_row_labels=True) for name, cells in release.counters.items()
    ]
    for name, cells in release.columns.items():
        pair = pairs.get(name)
        if name == reading.link or (pair and pair.form):
            continue
        if pair and pair.column.reason in roles.IDENTIFYING:
            searched.append(Searched(name, cells, pair.column.name))
        elif not (pair and pair.column.reason == "counter"):
            alone = Field(name, {"synthetic": cells}, {"synthetic": release})
            content = roles.content_of(alone)
            is_identifying = roles.infer_column(alone, content).reason in roles.IDENTIFYING
            if content == "text" or is_identifying or reading.roles.get(name) == "identifier":
                searched.append(Searched(name, cells))
    return searched + [Searched(name, note) for name, note in release.other_sheets.items() if note]


def _left_out(aligned: list[_Aligned], raw: Mapping[Part, RawTable]) -> list[Finding]:
    findings = []
    unshared = [
        (a.field.name, lacking(a.field)) for a in aligned if a.column.reason == "not_shared"
    ]
    for part in raw:
        if names := [name for name, parts in unshared if part in parts]:
            findings.append(Finding("columns_missing", {"table": part, "columns": names}))
    for reason in (*roles.IDENTIFYING, "counter", "empty", "constant", "chosen"):
        if names := [
            a.column.name
            for a in aligned
            if (a.column.role, a.column.reason) == ("ignored", reason)
        ]:
            findings.append(Finding("columns_ignored", {"reason": reason, "columns": names}))
    return findings


def _check_sizes(raw: Mapping[Part, RawTable]) -> None:
    for table in raw.values():
        if table.input.rows < SMALLEST_GROUP:
            raise InputError(
                "{file} has too few rows ({rows}). Give a table of at least {least} rows.",
                file=table.label,
                rows=table.input.rows,
                least=SMALLEST_GROUP,
            )


def _check_shared(raw: Mapping[Part, RawTable], fields: list[Field]) -> None:
    """The real tables pair by name alone. The odd one out is the one unlike the release."""
    parts: tuple[Part, Part] = ("members", "holdout")
    if "holdout" in raw and not any(len(field.real().cells) == 2 for field in fields):
        shared = {part: sum(part in f.cells and len(f.cells) > 1 for f in fields) for part in parts}
        raise _shares_no_column(raw[min(reversed(parts), key=shared.__getitem__)])


def _shares_no_column(table: RawTable) -> InputError:
    return InputError(
        "{file} shares no column with the other tables. "
        "Check that it is the right file and that its first row holds the same headers.",
        file=table.label,
    )
