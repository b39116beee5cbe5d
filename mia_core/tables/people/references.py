"""Which columns of linked tables hold the keys of another table's rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import scipy

from mia_core.base import significance
from mia_core.base.arrays import Floats
from mia_core.tables.cells import Cells
from mia_core.tables.headers import find_header, name_key, words
from mia_core.tables.reading.read import RawTable
from mia_core.tables.values import roles
from mia_core.tables.values.levels import level_keys

# Any table may call its own key so.
_GENERIC = {"id", "identifier", "identifiant", "key", "uuid", "code", "no", "num", "numero", "ref"}
_GLANCE = 300
# Fewer values, or shorter ones, could be levels that two columns happen to share.
_FEWEST_WORDS, _LONG_WORD = 5, 8
_FEWEST_SPREAD, _SAME_SPREAD = 20, 0.15


@dataclass(frozen=True, eq=False)
class KeyColumn:
    """A column that could hold keys: any but one of decimal numbers or of dates."""

    table: str
    header: str
    cells: Cells

    @cached_property
    def values(self) -> pd.Index:
        keys = level_keys(self.cells).filter(~self.cells.may_be_gap).unique()
        # Shuffled, so that the first ones are a sample.
        shuffled = np.random.default_rng(0).permutation(keys.to_numpy(zero_copy_only=False))
        values: pd.Index = pd.Index(shuffled, dtype=object)
        return values

    @cached_property
    def is_unique(self) -> bool:
        return 0 < len(self.values) == len(self.cells)

    @cached_property
    def name(self) -> str:
        return name_key(self.header)

    @property
    def is_generic(self) -> bool:
        return self.name in _GENERIC

    @cached_property
    def names_its_table(self) -> bool:
        return name_key(self.table).removesuffix("s") in self.name

    def is_named_after(self, key: "KeyColumn") -> bool:
        """Return whether its header names that key or its table, as "PATIENTID" does "patients"."""
        endings, headers = key._names_given
        return self.name in headers or self.name.endswith(endings)

    @cached_property
    def _names_given(self) -> tuple[tuple[str, ...], set[str]]:
        """How the headers that refer to it may end, and what else they may be."""
        stems = {name.removesuffix("s") for name in (name_key(self.table), *words(self.table))}
        stems = stems - {""} if self.is_generic or self.names_its_table else set()
        endings = [stem + word for stem in stems for word in _GENERIC]
        endings += [self.name] if self.name and not self.is_generic else []
        return tuple(endings), stems | {word + stem for stem in stems for word in _GENERIC}

    def share_in(self, other: "KeyColumn") -> float:
        return (
            float((other.values.get_indexer(self._glance) >= 0).mean()) if len(self.values) else 0
        )

    def is_drawn_from(self, other: "KeyColumn") -> bool:
        """Return whether most of its values are the other's, which chance would not give."""
        if (share := self.share_in(other)) < 0.5:
            return False
        if self._numbers is None or other._numbers is None:
            is_long = min(map(len, self._glance)) >= _LONG_WORD
            return is_long or len(self.values) >= _FEWEST_WORDS
        # Any small number is among keys that count from 1, and so is the next one.
        tried = self._numbers[:_GLANCE]
        density = len(other._numbers) / (np.ptp(other._numbers) + 1)
        chance = max(density, np.isin(tried + 1, other._numbers).mean())
        p_value = scipy.stats.binom.sf(round(share * len(tried)) - 1, len(tried), min(chance, 1))
        return bool(p_value < significance.KEY_MATCH)

    def is_spread_over(self, other: "KeyColumn") -> bool:
        """Return whether its numbers are all the other's, and from their whole range."""
        if self._numbers is None or other._numbers is None or len(self.values) < _FEWEST_SPREAD:
            return False
        distance = scipy.stats.ks_2samp(self._numbers, other._numbers, method="asymp").statistic
        return bool(self.share_in(other) == 1 and distance < _SAME_SPREAD)

    def refers_to(self, key: "KeyColumn") -> bool:
        return self.is_drawn_from(key) or (self.is_named_after(key) and self.share_in(key) >= 0.5)

    @property
    def _glance(self) -> pd.Index:
        return self.values[:_GLANCE]

    @cached_property
    def _numbers(self) -> Floats | None:
        if not (len(self.values) and self._glance.str.fullmatch(r"-?\d{1,15}").all()):
            return None
        return np.asarray(pd.to_numeric(pd.Series(self.values), errors="coerce").dropna(), float)


class References:
    """The foreign keys of some tables, each with the primary key that it refers to."""

    def __init__(self, tables: Mapping[str, RawTable]) -> None:
        self.columns = {
            name: [
                KeyColumn(name, h, cells)
                for h, cells in table.columns.items()
                if _may_be_key(cells)
            ]
            for name, table in tables.items()
        }
        every = [column for columns in self.columns.values() for column in columns]
        self.primary = [c for c in every if c.is_unique] if len(tables) > 1 else []
        self.found: dict[KeyColumn, KeyColumn] = {}
        for column in every:
            keys = [
                key for key in self.primary if _may_refer(column, key) and column.refers_to(key)
            ]
            if keys:
                self.found[column] = max(keys, key=lambda key: _fit(column, key))
        # By table and the table that it refers to, the headers of a key of several columns.
        self.composite = {
            (name, other): headers
            for name, other in permutations(tables, 2)
            if (headers := _composite_key(self.columns[name], tables[name], tables[other]))
        }

    def reached_from(self, tables: set[str]) -> set[str]:
        """Return these tables, and those that they refer to, however indirectly.

        Headers count here without values, as an export may list only a part of its codes.
        """
        own = [column for name in tables for column in self.columns.get(name, ())]
        keys = [self.found[column] for column in own if column in self.found]
        keys += [
            key
            for key in self.primary
            if key.is_generic or key.names_its_table
            if any(column.is_named_after(key) for column in own)
        ]
        more = {key.table for key in keys} - tables
        return self.reached_from(tables | more) if more else tables

    def is_referred_to(self, table: str) -> bool:
        return any(key.table == table != column.table for column, key in self.found.items())

    def is_connected(self, table: str) -> bool:
        """Headers count here without values, as an export may list only a part of its codes."""
        own = self.columns[table]
        others = [c for name, columns in self.columns.items() if name != table for c in columns]
        is_named = any(
            a.is_named_after(b)
            for ours in own
            for theirs in others
            for a, b in ((ours, theirs), (theirs, ours))
            if b.is_unique and roles.is_named_as_numbering(b.header)
        )
        refers = any(column in self.found and self.found[column].table != table for column in own)
        return is_named or refers or self.is_referred_to(table)


def combined(table: RawTable, headers: Sequence[str]) -> Cells | None:
    """Return several columns as one key, or None if the table lacks one of them."""
    columns = [table.columns[found] for each in headers if (found := find_header(table, each))]
    if len(columns) < len(headers):
        return None
    if len(columns) == 1:
        return columns[0]
    texts = (level_keys(cells).take(cells.codes) for cells in columns)
    return Cells.from_texts(pc.binary_join_element_wise(*texts, " | "))


def _composite_key(columns: list[KeyColumn], table: RawTable, other: RawTable) -> list[str]:
    """Return shared headers that single out the other's rows only together, the finest first."""
    shared = [
        c for c in columns if roles.is_named_as_numbering(c.header) and find_header(other, c.header)
    ]
    if len(shared) < 2 or not table.input.rows:
        return []
    headers = [column.header for column in sorted(shared, key=lambda c: -len(c.values))]
    ours, theirs = (
        KeyColumn("", "", combined(t, headers) or shared[0].cells) for t in (table, other)
    )
    return headers if theirs.is_unique and ours.share_in(theirs) >= 0.5 else []


def _may_be_key(cells: Cells) -> bool:
    if not cells.filled():
        return True
    is_dated = (
        cells.floats is None and cells.take(np.arange(min(len(cells), _GLANCE))).dates.is_date.any()
    )
    return not is_dated and (cells.floats is None or roles.is_whole(cells))


def _may_refer(column: KeyColumn, key: KeyColumn) -> bool:
    """Of two unique columns, the one that is named after its own table is the primary key."""
    if column is key or (column.is_unique and column.table == key.table):
        return False
    if not column.is_unique:
        return True
    is_own = column.is_generic or column.names_its_table
    return (key.is_generic or key.names_its_table, len(key.values), key.table) > (
        is_own,
        len(column.values),
        column.table,
    ) and not (is_own and not column.is_drawn_from(key))


def _fit(column: KeyColumn, key: KeyColumn) -> tuple[bool, float, bool]:
    return column.is_named_after(key), column.share_in(key), key.is_generic or key.names_its_table
