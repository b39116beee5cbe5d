"""Joins the tables of one side on the person's key."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mia_core.base.arrays import Ints, first_rows
from mia_core.base.errors import InputError
from mia_core.base.findings import Finding
from mia_core.tables.cells import Cells
from mia_core.tables.people.key import numbered
from mia_core.tables.people.links import Keyed
from mia_core.tables.reading.linked import qualified
from mia_core.tables.reading.read import RawTable
from mia_core.tables.table import Part


@dataclass(frozen=True)
class Joined:
    """``keys`` has one cell for each person, and ``owners`` the person of each row, by table."""

    keys: Cells
    owners: Mapping[str, Ints]
    findings: tuple[Finding, ...]


def join(part: Part, tables: Mapping[str, Keyed]) -> Joined:
    """Each table comes with the header of its key. Everyone who has a row anywhere is a person."""
    # People take the order of the table that lists them, if there is one.
    names = sorted(tables, key=lambda name: _rows_a_key(*tables[name]))
    columns = [tables[name][0].columns[tables[name][1]] for name in names]
    owners = dict(zip(names, numbered(columns), strict=True))
    written = pa.concat_arrays([cells.written() for cells in columns])
    keys = Cells.from_texts(written.take(first_rows(np.concatenate(list(owners.values())))))
    findings = []
    for name, cells in zip(names, columns, strict=True):
        if blank := cells.rows_where(cells.may_be_gap):
            values = {"table": part, "column": qualified(name, tables[name][1]), "rows": blank}
            findings.append(Finding("keys_missing", values))
    has_key = ~keys.may_be_gap[keys.codes]
    people = {name: np.unique(rows[has_key[rows]]) for name, rows in owners.items()}
    largest = max(map(len, people.values()))
    lists = [n for n in names if _rows_a_key(*tables[n]) == 1 and 2 * len(people[n]) >= largest]
    parent = max(lists or names, key=lambda name: len(people[name]))
    for name in (name for name in names if name != parent and len(people[name])):
        orphans = np.setdiff1d(people[name], people[parent])
        # Two tables of events need not be about the same people, as long as they share some.
        if 2 * len(orphans) > len(people[name]) if lists else len(orphans) == len(people[name]):
            raise _no_join(*tables[name], tables[parent][0], len(orphans), len(people[name]))
        if lists and len(orphans):
            rows = int(np.isin(owners[name], orphans).sum())
            values = {"table": part, "child": name, "parent": parent, "people": len(orphans)}
            findings.append(Finding("orphan_rows", values | {"rows": rows}))
    return Joined(keys, owners, tuple(findings))


def _rows_a_key(table: RawTable, key: str) -> float:
    cells = table.columns[key]
    return max(1, cells.filled()) / max(1, int((~cells.may_be_gap).sum()))


def _no_join(table: RawTable, key: str, parent: RawTable, lost: int, keys: int) -> InputError:
    return InputError(
        "In {file}, {lost} of the {keys} values of column {column} are not in {parent}, so the "
        "tables do not join. Write each person's key the same way in both, or leave out a table "
        "that is about nobody.",
        file=table.label,
        lost=lost,
        keys=keys,
        column=[key],
        parent=parent.label,
    )
