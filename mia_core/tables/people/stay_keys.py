"""The keys of stays, claims and other rows. They are never data, and may be renumbered."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from mia_core.base.arrays import Ints, first_rows
from mia_core.base.findings import SMALLEST_GROUP
from mia_core.tables import spelling
from mia_core.tables.cells import Cells
from mia_core.tables.headers import find_header, name_key
from mia_core.tables.matching.harmless import is_counter, is_counter_with_holes
from mia_core.tables.people.key import numbered
from mia_core.tables.people.links import Links
from mia_core.tables.people.references import KeyColumn, References
from mia_core.tables.reading.read import RawTable
from mia_core.tables.values import roles

# Errors of entry give a few stays to two people.
_SHARED = 1.02
# A stay's key is often numbered over a whole hospital, of which an export holds a part.
_SPARSEST = 100
_RANDOM = r"^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$"


@dataclass(frozen=True)
class StayKey:
    """The columns, as table and header, that hold one key. The first lists its values."""

    places: tuple[tuple[str, str], ...]

    def places_in(self, tables: Mapping[str, RawTable]) -> list[tuple[str, str]]:
        found = ((n, find_header(tables[n], h)) for n, h in self.places if n in tables)
        return [(name, header) for name, header in found if header]

    def values_in(self, tables: Mapping[str, RawTable]) -> Cells | None:
        """Return each of its values once, or None if these tables have none."""
        columns = [tables[name].columns[header] for name, header in self.places_in(tables)]
        texts = [cells.texts.filter(~cells.may_be_gap) for cells in columns]
        if not any(map(len, texts)):
            return None
        every = Cells.from_texts(pa.concat_arrays(texts))
        return every.take(first_rows(numbered([every])[0]))


def stay_keys(references: References, links: Links, owners: Mapping[str, Ints]) -> list[StayKey]:
    """Return the keys whose values each belong to one person, but for the person's own."""

    def is_other_key(column: KeyColumn) -> bool:
        return column.table in owners and column.header != links.keys.get(column.table)

    groups: defaultdict[KeyColumn, list[KeyColumn]] = defaultdict(list)
    for column, key in references.found.items():
        is_joining = any(way.table == key.table for way in links.through.values())
        is_named = (
            roles.is_named_as_numbering(key.header) or is_joining or key.table in links.through
        )
        if is_other_key(column) and is_other_key(key) and is_named:
            groups[key].append(column)
    for name, way in links.through.items():
        if way.within:
            key, column = (
                next(c for c in references.columns[table] if c.name == name_key(way.header))
                for table in (way.table, name)
            )
            groups[key] += [] if column in groups[key] else [column]
    taken = {column for columns in groups.values() for column in columns}
    for columns in references.columns.values():
        for column in filter(is_other_key, columns):
            if column not in taken and _numbers_rows(column, owners[column.table]):
                groups.setdefault(column, [])
    return [
        StayKey(tuple((column.table, column.header) for column in (key, *others)))
        for key, others in groups.items()
    ]


def _numbers_rows(column: KeyColumn, owners: Ints) -> bool:
    cells, count = column.cells, len(column.values)
    if count < SMALLEST_GROUP or not roles.is_named_as_numbering(column.header):
        return False
    if not roles.is_whole(cells):
        return False
    rows = np.flatnonzero(~cells.may_be_gap[cells.codes])
    pairs = len(pd.unique(owners[rows] * len(cells.texts) + cells.codes[rows]))
    # With one value for each person, it would be another of their identifiers.
    is_finer = count > len(np.unique(owners[rows])) or (
        bool(column.table) and column.names_its_table
    )
    return pairs <= _SHARED * count and is_finer


def is_renumbered(released: Cells, members: Cells | None) -> bool:
    """Return whether keys count rows, and skip no numbers in step with the members' keys."""
    if len(released) < 2 or is_counter(released):
        return True
    return is_counter_with_holes(released, released if members is None else members, _SPARSEST)


def are_random(released: Cells) -> bool:
    """Return whether the keys are UUIDs, which hold no reading of their own."""
    return released.floats is None and bool(spelling.matches(released.folded, _RANDOM).all())
