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
from mia_core.tables.values import roles

_NEARLY_ALL = 0.9
# Strangers agree more often than this on a column that tells nothing.
_TELLING = 0.7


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
    by_key, by_row, is_borne_out = [], [], False
    for name, each in tables.items():
        earlier, header = before.get(name) or before.get(""), keys.get(name)
        if earlier is None or not (header or links is None or links.is_about_people(name)):
            continue
        shared = {
            n: _codes(cells, earlier.columns[theirs])
            for n, cells in each.columns.items()
            if (theirs := find_header(earlier, n)) and (n == header or not _counts_rows(cells))
        }
        key = shared.pop(header or "", None)
        # A column that was saved in another form, such as a date, can tell nothing.
        columns = [pair for pair in shared.values() if np.isin(pair[1], pair[0]).mean() >= 0.5]
        by_row += [(name, *_equal_rows(columns))] if columns else []
        if key is not None:
            # Whoever has lost their key may have been a member.
            ours = np.where(key[0] < 0, key[1].max(), key[0])
            by_key.append((name, ours, np.where(key[1] < 0, -2 - np.arange(len(key[1])), key[1])))
            is_borne_out |= not columns or any(_agrees(key, column) for column in columns)
    # A key that no other column bears out was numbered anew. Events alone cannot bear one out.
    are_rows_found = any(np.isin(theirs, ours).mean() >= 0.5 for _name, ours, theirs in by_row)
    if by_key and (is_borne_out or (links and not are_rows_found)):
        return by_key, links.name if links else keys[""]
    if not by_row:
        raise InputError(
            "{previous} shares no column with {file}. Give the members of the earlier cut.",
            previous=previous.label,
            file=table.label,
        )
    return by_row, None


def _agrees(key: tuple[Ints, Ints], column: tuple[Ints, Ints]) -> bool:
    """Return whether a key mostly keeps its value of this column, which chance would not do."""
    ours, theirs = (
        pd.DataFrame({"key": k, "value": v}).drop_duplicates()
        for k, v in zip(key, column, strict=True)
    )
    theirs = theirs[theirs["key"].isin(ours["key"])]
    each = len(ours) / ours["key"].nunique()
    chance = min(1.0, each * (ours["value"].value_counts(normalize=True) ** 2).sum())
    return bool(chance < _TELLING and len(theirs.merge(ours)) >= len(theirs) * (1 + chance) / 2)


def _counts_rows(cells: Cells) -> bool:
    return not repeats(cells) and roles.counts_from_start(cells)


def _identifier(table: RawTable, previous: RawTable) -> str | None:
    """Return a column that names nearly everyone once."""
    for header, cells in table.columns.items():
        field = Field(header, {"members": cells}, {"members": table})
        if find_header(previous, header) and len(cells.texts) >= _NEARLY_ALL * len(cells):
            reason = roles.infer_column(field, roles.content_of(field)).reason
            if reason == "identifier" or (roles.names_a_person(header) and roles.is_whole(cells)):
                return header
    return None


def _codes(ours: Cells, theirs: Cells) -> tuple[Ints, Ints]:
    """Return numbers that equal cells share in both files, and -1 for a gap."""
    if ours.floats is not None and theirs.floats is not None:
        codes = pd.factorize(np.append(ours.floats, theirs.floats))[0]
    else:
        is_gap = np.concatenate([cells.may_be_gap[cells.codes] for cells in (ours, theirs)])
        codes = np.where(is_gap, -1, np.concatenate(numbered([ours, theirs])))
    return codes[: len(ours)], codes[len(ours) :]


def _equal_rows(columns: list[tuple[Ints, Ints]]) -> tuple[Ints, Ints]:
    size = len(columns[0][0])
    rows = group_equal_rows(map(np.concatenate, columns), size + len(columns[0][1]))
    return rows[:size], rows[size:]
