"""Gives real people their households: from a named column, or from the rows' order."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import scipy

from mia_core.base import significance
from mia_core.base.arrays import Floats, Ints
from mia_core.base.errors import InputError
from mia_core.base.findings import SMALLEST_GROUP, Finding
from mia_core.tables.cells import Cells
from mia_core.tables.checks.relatives import are_alike_by_household, blocks_of_relatives
from mia_core.tables.headers import find_columns, name_key
from mia_core.tables.matching.harmless import is_counter, is_counter_with_holes
from mia_core.tables.matching.written import whole_column
from mia_core.tables.people.joining import join
from mia_core.tables.people.key import find_links, numbered, real_keys
from mia_core.tables.people.table_pairing import pair_tables
from mia_core.tables.reading.linked import LinkedTables, link, qualified, tables_of
from mia_core.tables.reading.read import RawTable
from mia_core.tables.table import Coverage, Part, Reading, Study, Table

# What these say of a person's key is expected of a household's.
_ABOUT_KEYS = ("repeated_people", "people_shared", "person_denied", "person_unshared")
# Keys count the households if this share of the numbers up to the last one are in use.
_LEAST_IN_USE = 0.8


def with_households(
    read: Callable[[Mapping[Part, RawTable], Reading], Study],
    raw: Mapping[Part, RawTable],
    reading: Reading,
    *,
    by_row: bool = False,
) -> Study:
    """Return the study that ``read`` gives, with households on its real tables.

    A named column is a key, unless the release has it for more than numbering its own households.
    It then keeps its role, and is tested like any other.
    ``by_row`` says that the study has a row for each row of the files, whoever's it is.
    """
    if reading.household is None:
        return _with_blocks(read(raw, reading))
    names = _columns(raw["members"], reading.household)
    header = _place(raw["members"], reading.household)[1]
    real: dict[Part, RawTable] = {part: table for part, table in raw.items() if part != "synthetic"}
    raw, counters = _without_counters(raw, header)
    released = _places(raw["synthetic"]).values() if "synthetic" in raw else ()
    is_released = any(name_key(found) == name_key(header) for _table, found in released)
    roles = {**reading.roles, **dict.fromkeys([] if is_released else names, "identifier")}
    study = read(raw, replace(reading, household=header, roles=roles))
    sides = name_households(real, replace(reading, household=header), by_row=by_row)
    keys = set(map(name_key, (header, *names)))
    findings = [
        finding
        for finding in study.findings
        if finding.code not in _ABOUT_KEYS or name_key(finding.values["column"]) not in keys
    ]
    if "holdout" in sides and (shared := int(np.isin(sides["holdout"], sides["members"]).sum())):
        is_data = not set(names).isdisjoint(study.compared)
        if is_data or not _are_numbered_apart(real, header, _attached(study, sides)):
            findings.append(Finding("relatives_shared", {"column": header, "people": shared}))
        else:
            sides["holdout"] = sides["holdout"] + max(each.max() for each in sides.values()) + 1
            findings.append(Finding("households_renumbered", {"column": header}))
    findings.append(Finding("households_named", {"column": header, **_counts(sides)}))
    # The search for disclosures checks that a counter does not lead to the members' own rows.
    written = [
        whole_column(name, "synthetic", "counter", cells) for name, cells in counters.items()
    ]
    study = replace(
        study,
        reading=replace(study.reading, roles=reading.roles),
        findings=tuple(findings),
        coverage=(*study.coverage, *(Coverage(name, "harmless", "counter") for name in counters)),
        written=(*study.written, *written),
    )
    return _attached(study, sides)


def name_households(
    real: Mapping[Part, RawTable], reading: Reading, *, by_row: bool = False
) -> dict[Part, Ints]:
    """Return each person's household, from their first row that gives one. A blank lives alone."""
    assert reading.household is not None
    places = {part: _place(table, reading.household) for part, table in real.items()}
    cells = {p: tables_of(real[p])[name].columns[header] for p, (name, header) in places.items()}
    codes = dict(zip(real, numbered(list(cells.values())), strict=True))
    for part, own in cells.items():
        if (count := len(_distinct(own))) < SMALLEST_GROUP:
            raise InputError(
                "According to column {column}, {file} has too few households ({count}). Choose the "
                "column whose value only relatives share.",
                column=[places[part][1]],
                file=real[part].label,
                count=count,
            )
    links = None if by_row else find_links(real, reading)
    unused = max(int(each.max()) for each in codes.values()) + 1
    for part in real if links else ():
        assert links
        paired = {name: sides[part] for name, sides in pair_tables(real).items() if part in sides}
        joined = join(part, real_keys(links, paired))
        holder = tables_of(real[part])[places[part][0]]
        name = next(name for name, table in paired.items() if table is holder)
        if name not in joined.owners:
            raise InputError(
                "In {file}, column {column} is in a table about nobody. Choose a column of a table "
                "about people.",
                file=real[part].label,
                column=[reading.household],
            )
        rows = np.flatnonzero(~cells[part].may_be_gap[cells[part].codes])
        people, firsts = np.unique(joined.owners[name][rows], return_index=True)
        found = unused + np.arange(len(joined.keys))
        found[people] = codes[part][rows[firsts]]
        codes[part], unused = found, unused + len(found)
    return codes


def household_choices(members: RawTable) -> tuple[str, ...]:
    return tuple(dict.fromkeys(header for _table, header in _places(members).values()))


def _with_blocks(study: Study) -> Study:
    found = {} if study.people else {p: blocks_of_relatives(t) for p, t in study.real.items()}
    if all(blocks is None for blocks in found.values()):
        return study
    sides, start = {}, 0
    for part, blocks in found.items():
        size = len(study.real[part])
        sides[part], start = (
            start + (np.arange(size) if blocks is None else blocks),
            start + size + 1,
        )
    notice = Finding("households_inferred", _counts(sides))
    return _attached(replace(study, findings=(*study.findings, notice)), sides)


def _attached(study: Study, sides: Mapping[Part, Ints]) -> Study:
    def attach(tables: Mapping[Part, Table]) -> dict[Part, Table]:
        return {part: replace(t, households=sides.get(part)) for part, t in tables.items()}

    return replace(study, tables=attach(study.tables), real=attach(study.real))


def _counts(sides: Mapping[Part, Ints]) -> dict[str, int]:
    everyone = np.concatenate(list(sides.values()))
    return {"households": len(np.unique(everyone)), "people": len(everyone)}


def _are_numbered_apart(real: Mapping[Part, RawTable], header: str, study: Study) -> bool:
    """Return whether each table counts its own households, unlike those of the same number."""
    for table in real.values():
        numbers = _numbers(_distinct(_key_of(table, header)))
        if not (numbers.min() >= 0 and len(numbers) >= _LEAST_IN_USE * numbers.max()):
            return False
    return not are_alike_by_household(study.real["members"], study.real["holdout"])


def _without_counters(
    raw: Mapping[Part, RawTable], header: str
) -> tuple[Mapping[Part, RawTable], dict[str, Cells]]:
    """Take the released key out where it only numbers the households, and return it by name."""
    if "synthetic" not in raw:
        return raw, {}
    release, tables, counters = raw["synthetic"], {}, {}
    for name, table in tables_of(release).items():
        columns = dict(table.columns)
        for found in [each for each in columns if name_key(each) == name_key(header)]:
            if _only_counts(columns[found], _key_of(raw["members"], header)):
                counters[qualified(name, found)] = columns.pop(found)
        tables[name] = replace(table, columns=columns)
    if isinstance(release, LinkedTables):
        linked = link(release.input.name, "synthetic", tables)
        release = replace(linked, input=release.input, label=release.label)
    return {**raw, "synthetic": tables.get("", release)}, counters


def _only_counts(released: Cells, members: Cells) -> bool:
    """Return whether its values are a counter's, and have rows whatever the members' have."""
    keys = _distinct(released)
    if len(keys) < 2 or not (is_counter(keys) or is_counter_with_holes(keys, _distinct(members))):
        return False
    theirs, ours = numbered([released, members])
    uses = np.bincount(theirs)
    holders = np.bincount(ours, minlength=len(uses))[: len(uses)]
    if not (np.ptp(uses) and np.ptp(holders)):
        return True
    test = scipy.stats.spearmanr(uses, holders, alternative="greater")
    return bool(test.pvalue >= significance.IDENTIFIERS)


def _key_of(table: RawTable, header: str) -> Cells:
    name, own = _place(table, header)
    return tables_of(table)[name].columns[own]


def _numbers(cells: Cells) -> Floats:
    """Return the digits of each key as a number, or NaN if it has none."""
    digits = pd.Series(cells.written().to_pylist()).str.extract(r"(\d+)")[0]
    return np.asarray(digits, dtype=float)


def _distinct(cells: Cells) -> Cells:
    filled = np.flatnonzero(~cells.may_be_gap[cells.codes])
    return cells.take(filled[np.unique(cells.codes[filled], return_index=True)[1]])


def _places(table: RawTable) -> dict[str, tuple[str, str]]:
    return {qualified(n, h): (n, h) for n, t in tables_of(table).items() for h in t.columns}


def _columns(table: RawTable, wanted: str) -> list[str]:
    headers = {name: header for name, (_table, header) in _places(table).items()}
    return find_columns(wanted, headers, table.label)


def _place(table: RawTable, wanted: str) -> tuple[str, str]:
    """Return the first table that has this column, and its header there."""
    return _places(table)[_columns(table, wanted)[0]]
