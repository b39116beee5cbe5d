"""Aligns one of a person's tables, and puts its name in front of its columns."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, TypeVar

import pyarrow as pa

from mia_core.base.findings import SMALLEST_GROUP, Finding
from mia_core.tables import spelling
from mia_core.tables.align import align
from mia_core.tables.cells import Cells
from mia_core.tables.choices import released_names
from mia_core.tables.headers import find_header, name_key, words
from mia_core.tables.matching.coverage import coverage_findings
from mia_core.tables.matching.written import released_written
from mia_core.tables.reading.linked import qualified
from mia_core.tables.reading.read import RawTable
from mia_core.tables.table import Coverage, Part, Reading, Study, Table, Written

# fmt: off
_TIME_WORDS = {
    "date", "day", "days", "time", "timestamp", "week", "month", "year", "visit", "wave", "period",
    "jour", "jours", "temps", "delai", "semaine", "mois", "annee", "visite", "t", "j", "dt", "dy",
}
# fmt: on
# The keys are checked once, for all the tables.
_ABOUT_KEYS = ("repeated_people", "people_shared")
T = TypeVar("T")


def align_table(
    name: str,
    raw: Mapping[Part, RawTable],
    keys: Sequence[str],
    released_keys: Collection[str],
    reading: Reading,
) -> Study:
    """Return one table's study, without its ``keys``. Each real table must have enough rows."""
    sides, release = dict(raw), raw.get("synthetic")
    if release:
        kept = {n: cells for n, cells in release.columns.items() if n not in released_keys}
        sides["synthetic"] = replace(release, columns=kept)
    headers = {name_key(n) for t in sides.values() for n in t.columns} - set(map(name_key, keys))
    chosen = {n: role for n, role in reading.roles.items() if name_key(n) in headers}
    reading = replace(
        reading,
        roles=chosen | dict.fromkeys(keys, "identifier"),
        match={n: real for n, real in reading.match.items() if n not in released_keys},
        made_up=tuple(n for n in reading.made_up if n not in released_keys),
    )
    study = align(sides, reading, may_compare_nothing=True, is_searched_for=True)
    about_key = [f for f in study.findings if f.code in _ABOUT_KEYS and f.values["column"] in keys]
    findings = [f for f in study.findings if f not in about_key and f.code != "repeated_people"]
    counted = (f for f in about_key if (f.code, f.values["column"]) == ("repeated_people", keys[0]))
    findings += [Finding(f.code, {**f.values, "is_counted": True}) for f in counted if not name]
    return _named(name, replace(study, findings=tuple(findings)))


def uncompared_table(
    name: str,
    release: RawTable,
    keys: Collection[str],
    reading: Reading,
    reason: str,
    lookup: RawTable | None,
) -> tuple[list[Coverage], list[Written], list[Finding]]:
    """Cover a released table that no attack reads. ``lookup`` is the real one, if about nobody."""
    coverage = []
    for column in released_names(release):
        entry = Coverage(qualified(name, column), "untested", reason)
        if column in reading.made_up:
            entry = replace(entry, state="declared", reason="made_up")
        elif reason == "about_nobody":
            entry = replace(entry, state="searched")
        if column not in keys or release.columns.keys() <= set(keys):
            coverage.append(entry)
    written = [
        each
        for column, cells in release.columns.items()
        if column not in keys
        for whole in released_written(qualified(name, column), cells, None)
        for each in _apart_from_list(whole, lookup.columns.get(column) if lookup else None)
    ]
    return coverage, written, coverage_findings(coverage)


def _apart_from_list(released: Written, real: Cells | None) -> list[Written]:
    """Return the cells that repeat a real lookup column apart, if they repeat all of it.

    A list that was cut down may have kept what the members alone use.
    """
    if real is None or released.nature == "counter":
        return [released]
    listed = pa.concat_arrays([each.texts for each in released_written("", real, None)])
    if not spelling.is_among(listed, released.texts).all():
        return [released]
    is_listed = spelling.is_among(released.texts, listed)[released.codes]
    return [
        replace(released, codes=released.codes[rows], owners=released.owners[rows], is_lookup=flag)
        for flag, rows in ((True, is_listed), (False, ~is_listed))
        if rows.any()
    ]


def with_codes(table: RawTable, headers: Collection[str]) -> RawTable:
    """Return it with these columns as categories, even if they are numbers."""
    columns = dict(table.columns)
    for header in filter(None, (find_header(table, each) for each in headers)):
        columns[header] = copy(columns[header])
        columns[header].is_declared_category = True
    return replace(table, columns=columns)


def is_large_enough(table: RawTable | None) -> bool:
    return table is not None and table.input.rows >= SMALLEST_GROUP


def time_columns(table: str, study: Study, varies: Mapping[str, bool]) -> tuple[str, ...]:
    """The dates, or else the numbers that are named as times. Those that vary come first."""
    kept = [column for column in study.columns if column.name in study.real["members"].quantities]
    dates = [column.name for column in kept if column.role == "date"]
    named = [
        c.name for c in kept if _TIME_WORDS & set(words(c.name.removeprefix(qualified(table, ""))))
    ]
    if not any(varies[name] for name in dates):
        dates += [name for name in named if varies[name]][:1]
    return tuple(sorted(dates, key=lambda name: not varies[name]))


def _named(table: str, study: Study) -> Study:
    def keyed(items: Mapping[str, T]) -> dict[str, T]:
        return {qualified(table, name): item for name, item in items.items()}

    def renamed(tables: Mapping[Part, Table]) -> dict[Part, Table]:
        return {part: Table(keyed(each.columns)) for part, each in tables.items()}

    def value(key: str, item: Any) -> Any:
        if key == "columns":
            return [qualified(table, name) for name in item]
        return qualified(table, item) if key == "column" else item

    return replace(
        study,
        columns=tuple(replace(c, name=qualified(table, c.name)) for c in study.columns),
        tables=renamed(study.tables),
        real=renamed(study.real),
        levels=keyed(study.levels),
        findings=tuple(
            Finding(f.code, {k: value(k, item) for k, item in f.values.items()})
            for f in study.findings
        ),
        coverage=tuple(
            replace(e, column=qualified(table, e.column), real=e.real and qualified(table, e.real))
            for e in study.coverage
        ),
        row_numbers=keyed(study.row_numbers),
        as_released=keyed(study.as_released),
        released=keyed(study.released),
        written=tuple(
            replace(w, column=qualified(table, w.column), real=w.real and qualified(table, w.real))
            for w in study.written
        ),
    )
