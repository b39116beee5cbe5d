"""Finds, in a table to cut, the people whom an earlier release has already seen."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from mia_core.base.arrays import Ints, Mask, group_equal_rows
from mia_core.base.errors import InputError
from mia_core.base.findings import Finding
from mia_core.tables.cells import Cells
from mia_core.tables.column_names import Field
from mia_core.tables.headers import find_header
from mia_core.tables.people.key import numbered, repeats
from mia_core.tables.people.links import Links
from mia_core.tables.reading.linked import tables_of
from mia_core.tables.reading.read import RawTable
from mia_core.tables.table import comparable
from mia_core.tables.values import roles


def seen_before(
    table: RawTable,
    previous: RawTable,
    links: Links | None,
    owners: Mapping[str, Ints],
    people: int,
) -> tuple[Mask, Finding]:
    """Return who was among the ``previous`` members: by their key, or else by their whole row."""
    is_seen, (pairs, key) = np.zeros(people, dtype=bool), _keys(table, previous, links)
    lost = earlier = 0
    for name, ours, theirs in pairs:
        is_seen[owners[name][np.isin(ours, theirs)]] = True
        earlier = max(earlier, len(np.unique(theirs)))
        lost = max(lost, len(np.setdiff1d(theirs, ours)))
    if 2 * lost > earlier:
        raise InputError(
            "Most of the people of {previous} were not found in {file}. Check that it holds the "
            "earlier members. If their rows have changed, give both files the same key for each "
            "person, and name it as the person.",
            previous=previous.label,
            file=table.label,
        )
    values = {"file": previous.label, "people": int(is_seen.sum()), "lost": lost, "column": key}
    return is_seen, Finding("split_previous", values)


def _keys(
    table: RawTable, previous: RawTable, links: Links | None
) -> tuple[list[tuple[str, Ints, Ints]], str | None]:
    """Return, by table, numbers that equal rows or keys share in both files, and the key's name."""
    tables, before = tables_of(table), tables_of(previous)
    keys = links.keys if links else {"": _identifier(table, previous)}
    pairs = []
    for name, header in keys.items():
        earlier = before.get(name) or before.get("")
        if header and earlier and (theirs := find_header(earlier, header)):
            ours, others = numbered([tables[name].columns[header], earlier.columns[theirs]])
            pairs.append((name, ours, others))
    if pairs:
        return pairs, links.name if links else keys[""]
    shared = [
        (
            name,
            [
                (c, before[name].columns[h])
                for n, c in each.columns.items()
                if (h := find_header(before[name], n))
            ],
        )
        for name, each in tables.items()
        if name in before and (links is None or links.is_about_people(name))
    ]
    pairs = [(name, *_equal_rows(columns)) for name, columns in shared if columns]
    if not pairs:
        raise InputError(
            "{previous} shares no column with {file}. Give the members of the earlier cut.",
            previous=previous.label,
            file=table.label,
        )
    return pairs, None


def _identifier(table: RawTable, previous: RawTable) -> str | None:
    """Return a column that names each person once. A row number would change between exports."""
    for header, cells in table.columns.items():
        field = Field(header, {"members": cells}, {"members": table})
        if find_header(previous, header) and cells.filled() == len(cells) and not repeats(cells):
            is_identifier = (
                roles.infer_column(field, roles.content_of(field)).reason == "identifier"
            )
            if roles.names_a_person(header) or (
                is_identifier and not roles.counts_from_start(cells)
            ):
                return header
    return None


def _equal_rows(columns: list[tuple[Cells, Cells]]) -> tuple[Ints, Ints]:
    def codes(ours: Cells, theirs: Cells) -> Ints:
        if ours.floats is not None and theirs.floats is not None:
            return pd.factorize(comparable(np.append(ours.floats, theirs.floats)))[0]
        is_gap = np.concatenate([cells.may_be_gap[cells.codes] for cells in (ours, theirs)])
        return np.where(is_gap, -1, np.concatenate(numbered([ours, theirs])))

    kept = [pair for pair in columns if not roles.counts_from_start(pair[0])] or columns
    size = len(kept[0][0])
    rows = group_equal_rows((codes(*pair) for pair in kept), size + len(kept[0][1]))
    return rows[:size], rows[size:]
