"""Follows the person's key through linked tables, from any one column that holds it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mia_core.base.arrays import Mask
from mia_core.base.findings import SMALLEST_GROUP, Finding
from mia_core.tables import spelling
from mia_core.tables.cells import Cells
from mia_core.tables.headers import find_header, name_key
from mia_core.tables.people.references import KeyColumn, References, combined
from mia_core.tables.reading.linked import qualified
from mia_core.tables.reading.read import RawTable
from mia_core.tables.values import roles
from mia_core.tables.values.levels import level_keys

# A table, and its header that holds the person's key.
Keyed = tuple[RawTable, str]
_UNKNOWN = "unknown "
# A row that more people share, on average, is a place or a service.
_MOST_HOLDERS = 5


@dataclass(frozen=True)
class Through:
    """A row is about the person of the row of ``table`` that has its value under ``theirs``."""

    header: str
    table: str
    theirs: str
    # Headers of both tables that complete the key, as a hospital's number does a stay's.
    within: tuple[str, ...] = ()
    # Whether it is the person's row that refers to this one, as to an address.
    is_held: bool = False

    def cells(self, tables: Mapping[str, RawTable], name: str) -> tuple[Cells, Cells] | None:
        """Return the key as each of the two tables has it, or None if one of them has not."""
        if name not in tables or self.table not in tables:
            return None
        ours = combined(tables[name], (self.header, *self.within))
        theirs = combined(tables[self.table], (self.theirs, *self.within))
        return None if ours is None or theirs is None else (ours, theirs)


@dataclass(frozen=True)
class Links:
    """How each row finds its person. ``name`` is what reports call the key."""

    name: str
    # By table. The first is where the key was followed from.
    keys: Mapping[str, str]
    # In the order in which they can be joined.
    through: Mapping[str, Through] = field(default_factory=dict)
    # The tables about nobody, and those without a row.
    lookups: tuple[str, ...] = ()
    empty: tuple[str, ...] = ()

    def is_about_people(self, table: str) -> bool:
        return table in self.keys or table in self.through

    def keyed(
        self, tables: Mapping[str, RawTable], header_in: Callable[[str, RawTable], str | None]
    ) -> dict[str, Keyed]:
        """Return the tables of one side whose rows have a person.

        One that is joined through another comes with the person in place of that key.
        """
        found = {
            name: (table, header)
            for name, table in tables.items()
            if name not in self.through and (header := header_in(name, table))
        }
        for name, way in self.through.items():
            if way.table in found and (cells := way.cells(tables, name)):
                (other, key), header = found[way.table], find_header(tables[name], way.header) or ""
                people = _looked_up(*cells, other.columns[key])
                found[name] = replace(tables[name], columns={header: people}), header
        return found

    def unheld(self, tables: Mapping[str, RawTable]) -> dict[str, Mask]:
        """Return the rows that are about nobody, such as a clinic's among people's addresses."""
        return {
            name: ~spelling.is_among(*map(level_keys, cells))[cells[0].codes]
            for name, way in self.through.items()
            if way.is_held and (cells := way.cells(tables, name))
        }

    def without_unheld(self, tables: Mapping[str, RawTable]) -> dict[str, RawTable]:
        held = {n: tables[n].take(np.flatnonzero(~rows)) for n, rows in self.unheld(tables).items()}
        return {**tables, **held}

    @property
    def findings(self) -> list[Finding]:
        """What a user should confirm, unless every table simply has the same key."""
        findings = []
        if len(set(map(name_key, self.keys.values()))) > 1:
            columns = [qualified(*key) for key in self.keys.items()]
            findings.append(Finding("keys_followed", {"columns": columns}))
        for name, way in self.through.items():
            values = {"column": qualified(name, way.header), "to": qualified(way.table, way.theirs)}
            findings.append(Finding("joined_through", values))
        for code, names in (("tables_set_aside", self.lookups), ("tables_empty", self.empty)):
            findings += [Finding(code, {"tables": list(names)})] if names else []
        return findings


def follow(references: References, named: list[KeyColumn]) -> Links:
    """Return the links that follow from columns which hold the person's key."""
    start, keys = named[0], {column.table: column for column in named}
    through: dict[str, Through] = {}

    def left() -> list[str]:
        return [name for name in references.columns if name not in keys and name not in through]

    for name in left():
        columns = references.columns[name]
        best = max(columns, key=lambda column: _signs(column, start), default=None)
        if best and any(_signs(best, start)[:3]):
            keys[name] = best
    _join_others(references, keys, through)
    # Last, headers that values do not bear out. The join then says that the tables do not fit.
    for name in left():
        is_lookup = references.is_referred_to(name)
        for column in () if is_lookup else references.columns[name]:
            is_alone = column not in references.found and not references.is_connected(name)
            if (
                column.name == start.name
                or _names_a_person(column)
                or column.is_named_after(start)
                or (is_alone and column.is_spread_over(start))
            ):
                keys.setdefault(name, column)
    _join_others(references, keys, through)

    headers = {name: column.header for name, column in keys.items()}
    is_plain = len(keys) > 1 and all(column.name == start.name for column in keys.values())
    is_empty = {
        n: not any(len(c.cells) for c in cs) and bool(cs) for n, cs in references.columns.items()
    }
    return Links(
        name=start.header if is_plain else qualified(start.table, start.header),
        keys=headers,
        through=through,
        lookups=tuple(name for name in left() if not is_empty[name]),
        empty=tuple(name for name in is_empty if is_empty[name]),
    )


def _signs(column: KeyColumn, key: KeyColumn) -> tuple[bool, bool, bool, int]:
    """Return what speaks for a column holding the same key, the surest first."""
    is_namesake = column.name == key.name and not key.is_generic
    is_drawn = column.is_drawn_from(key) or (column.is_unique and key.is_drawn_from(column))
    is_named = column.is_named_after(key) or _names_a_person(column)
    is_named = is_named or (column.is_unique and key.is_named_after(column))
    fits = max(column.share_in(key), key.share_in(column)) >= 0.5
    return is_namesake, is_named and fits, is_drawn, column.cells.filled()


def _names_a_person(column: KeyColumn) -> bool:
    return roles.is_person_name(column.header) and roles.names_a_person(column.header)


def _join_others(
    references: References, keys: Mapping[str, KeyColumn], through: dict[str, Through]
) -> None:
    """Add the tables that reach a person through another key, such as a stay's."""
    while found := next(_ways(references, keys, through), None):
        through[found[0]] = found[1]


def _ways(
    references: References, keys: Mapping[str, KeyColumn], through: Mapping[str, Through]
) -> Iterator[tuple[str, Through]]:
    joined = keys.keys() | through.keys()
    pairs = sorted(references.found.items(), key=lambda pair: -pair[0].cells.filled())
    for column, key in pairs:
        is_held = key.table in through and through[key.table].is_held
        if key.table in joined and column.table not in joined and not is_held:
            yield column.table, Through(column.header, key.table, key.header)
    for (name, other), (first, *within) in references.composite.items():
        if other in joined and name not in joined:
            yield name, Through(first, other, first, tuple(within))
    # A table such as that of addresses holds no key of a person, who holds its key instead.
    for column, key in pairs:
        if column.table in keys and keys[column.table].is_unique and key.table not in joined:
            users = [c for c, k in pairs if k is key and c.table in joined]
            fewest = max(SMALLEST_GROUP, len(column.cells) / _MOST_HOLDERS)
            if len(users) == 1 and len(column.values) >= fewest:
                yield key.table, Through(key.header, column.table, column.header, is_held=True)


def named_keys(keys: Cells) -> Cells:
    """Return the people's keys without the blank ones, and those that stand for an unknown one."""
    is_unknown = keys.may_be_gap | np.asarray(pc.starts_with(keys.texts, _UNKNOWN))
    rows = np.flatnonzero(~is_unknown[keys.codes])
    return keys.take(rows) if 0 < len(rows) < len(keys) else keys


def _looked_up(ours: Cells, theirs: Cells, people: Cells) -> Cells:
    """Return each row's person. A key that leads nowhere is one unknown person."""
    rows = np.zeros(len(theirs.texts), dtype=np.int64)
    rows[theirs.codes[::-1]] = np.arange(len(theirs))[::-1]
    places = pc.index_in(level_keys(ours), level_keys(theirs))
    found = people.written().take(pa.array(rows).take(places))
    unknown = pc.binary_join_element_wise(_UNKNOWN, ours.texts, "")
    texts = pc.if_else(ours.may_be_gap, "", pc.coalesce(found, unknown))
    return Cells.from_texts(texts.take(ours.codes))
