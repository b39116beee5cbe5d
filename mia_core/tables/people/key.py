"""Which column says who a row is about."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from mia_core.base.arrays import Ints
from mia_core.base.errors import ChoiceNeeded, InputError
from mia_core.base.findings import SMALLEST_GROUP
from mia_core.tables.cells import Cells
from mia_core.tables.column_names import Field, match_columns
from mia_core.tables.headers import find_columns, find_header, name_key
from mia_core.tables.people.content import key_by_content
from mia_core.tables.people.links import Keyed, Links, follow
from mia_core.tables.people.references import KeyColumn, References
from mia_core.tables.reading.linked import LinkedTables, qualified, tables_of
from mia_core.tables.reading.read import RawTable
from mia_core.tables.table import Part, Reading
from mia_core.tables.values import roles
from mia_core.tables.values.levels import level_keys

# Errors of entry give a few stays to two people.
_NESTED = 1.02


def find_links(raw: Mapping[Part, RawTable], reading: Reading) -> Links | None:
    """Return how the members' rows find their person, or None if each row is one.

    The key is the user's choice, or else a proposal.
    """
    members = raw["members"]
    tables = tables_of(members)
    if len(tables) > 1:
        return _linked(members, reading)
    [(name, table)] = tables.items()
    if reading.person_keys:
        raise InputError(
            "{file} is one table, so one column is the person. Name only that one.",
            file=members.label,
        )
    if reading.person is not None:
        header: str | None = real_key(table, reading.person.removeprefix(qualified(name, "")))
    elif any(isinstance(each, LinkedTables) for each in raw.values()):
        named = sorted(filter(roles.is_person_name, table.columns), key=roles.names_a_person)
        header = proposed_key({"members": table}, reading) or next(reversed(named), None)
        if header is None:
            raise _which_key(members)
    else:
        real: dict[Part, RawTable] = {p: each for p, each in raw.items() if p != "synthetic"}
        header = None if reading.rows_are_people else proposed_key(real, reading)
    return None if header is None else Links(header, {name: header})


def person_column(raw: Mapping[Part, RawTable], reading: Reading) -> str | None:
    """Return the name of the person's key. In a lone table, that is its header."""
    links = find_links(raw, reading)
    return links.name if links else None


def real_keys(links: Links, tables: Mapping[str, RawTable]) -> dict[str, Keyed]:
    """Return the tables of a real side that are about people, each with its key."""

    def header_in(name: str, table: RawTable) -> str | None:
        if name in links.keys:
            return real_key(table, links.keys[name])
        # The members may have no such table, or one without a row to show its key.
        return None if name in links.lookups else find_header(table, links.name)

    for name, way in links.through.items():
        for place, header in ((name, way.header), (way.table, way.theirs)):
            if place in tables:
                real_key(tables[place], header)
    return links.keyed(tables, header_in)


def _linked(members: RawTable, reading: Reading) -> Links:
    references = References(tables_of(members))
    columns = {
        qualified(c.table, c.header): c for each in references.columns.values() for c in each
    }
    if reading.person is None:
        starts = [c for c in columns.values() if c.is_unique or _may_name_person(c.header)]
        starts = [c for c in starts if not _is_household(c.header, reading)]
        others = []
    else:
        starts = _named(members, reading.person, columns)
        others = [c for name in reading.person_keys for c in _named(members, name, columns)]
        others = [c for c in others if not _is_stay_key(c, starts[0], references)]
    found = {start: follow(references, [start, *others]) for start in starts}

    def merit(start: KeyColumn) -> tuple[bool, bool, int, int, bool]:
        keys = (columns[qualified(*key)] for key in found[start].keys.items())
        reach = sum(max(key.share_in(start), start.share_in(key)) >= 0.5 for key in keys)
        is_named = roles.names_a_person(start.table if start.is_generic else start.header) or (
            start.is_generic and roles.names_a_person(start.table.lower().removesuffix("s"))
        )
        reach += len(found[start].through)
        return reach > 1, is_named, reach, len(start.values), start.is_unique

    best = max(starts, key=merit, default=None)
    if best is None or (
        reading.person is None and not (merit(best)[0] or _is_in_all(best, members))
    ):
        raise _which_key(members)
    return found[best]


def _may_name_person(header: str) -> bool:
    return roles.is_person_name(header) or roles.names_a_person(header)


def _is_stay_key(column: KeyColumn, person: KeyColumn, references: References) -> bool:
    """Return whether a column that the user named leads to another key, and note that reference."""
    keys = [key for key in references.primary if key.table != column.table]
    best = max(keys, key=lambda key: (column.share_in(key), key.share_in(column)), default=person)
    if column.share_in(best) >= max(0.5, column.share_in(person) + 0.1):
        references.found[column] = best
        return True
    way = follow(references, [person]).through.get(column.table)
    return way is not None and column.header in (way.header, *way.within)


def _is_in_all(column: KeyColumn, members: RawTable) -> bool:
    """Then it is the key even if its values do not join, and the join says where."""
    return roles.is_person_name(column.header) and column.header in shared_columns(members)


def _named(members: RawTable, wanted: str, columns: Mapping[str, KeyColumn]) -> list[KeyColumn]:
    headers = {qualified(n, h): h for n, table in tables_of(members).items() for h in table.columns}
    if found := [columns[n] for n in find_columns(wanted, headers, members.label) if n in columns]:
        return found
    raise InputError(
        "In {file}, column {column} holds dates or decimal numbers, so it is no key. Choose "
        "another column as the person.",
        file=members.label,
        column=[wanted],
    )


def _which_key(members: RawTable) -> ChoiceNeeded:
    return ChoiceNeeded(
        "The tables of {file} must be joined on the person's key. Say which column it is.",
        file=members.label,
    ).of("person", key_choices(members))


def key_choices(members: RawTable) -> list[str]:
    """Return the headers that several tables have, then each table's own columns."""
    headers = [header for table in tables_of(members).values() for header in table.columns]
    tables = Counter(map(name_key, headers))
    repeated = (header for header in headers if tables[name_key(header)] > 1)
    return list(dict.fromkeys([*shared_columns(members), *repeated, *members.columns]))


def proposed_key(real: Mapping[Part, RawTable], reading: Reading) -> str | None:
    """Return the key that a lone table's values show, unless a header names the person."""
    members = real["members"]
    by_header, by_content = repeated_identifier(real, reading), _by_content(members, reading)
    if by_header is None or by_content is None:
        return by_header or by_content
    if not roles.names_a_person(by_header):
        return by_content
    [named] = numbered([members.columns[by_header]])
    return by_content if _is_wider(members.columns[by_content], named) else by_header


def _by_content(table: RawTable, reading: Reading) -> str | None:
    return key_by_content(table, [name for name in table.columns if _is_data(name, reading)])


def _is_data(name: str, reading: Reading) -> bool:
    """Return whether the user has said that a column is compared, or is the household."""
    chosen = (role for other, role in reading.roles.items() if name_key(other) == name_key(name))
    return _is_household(name, reading) or next(chosen, "ignored") not in ("ignored", "identifier")


def people_of_rows(members: RawTable, reading: Reading) -> Ints | None:
    """Return each row's person in a lone table, or None if no column says who that is."""
    person = person_column({"members": members}, reading)
    return None if person is None else numbered([members.columns[person]])[0]


def shared_columns(raw: RawTable) -> list[str]:
    first, *others = tables_of(raw).values()
    return [name for name in first.columns if all(find_header(table, name) for table in others)]


def repeated_identifier(real: Mapping[Part, RawTable], reading: Reading) -> str | None:
    """Of several, the one that names a person, and then the one with the fewest values."""
    chosen, found = {name_key(name): role for name, role in reading.roles.items()}, []
    for field in match_columns(real).values():
        role = chosen.get(name_key(field.name), "ignored")
        is_household = _is_household(field.name, reading)
        if role in ("ignored", "identifier") and len(field.cells) == len(real) and not is_household:
            is_identifier = role == "identifier" or _is_identifier(field)
            if is_identifier and any(map(repeats, field.cells.values())):
                distinct = len(field.cells["members"].texts)
                found.append((not roles.names_a_person(field.name), distinct, field.name))
    return min(found)[2] if found else None


def wider_identifier(table: RawTable, person: str, owners: Ints, reading: Reading) -> str | None:
    """Return a key that several of these people share, as a patient is shared by their stays."""
    for name, cells in table.columns.items():
        is_named = name != person and roles.names_a_person(name) and not _is_data(name, reading)
        if is_named and _is_identifier(Field(name, {"members": cells}, {"members": table})):
            [theirs] = numbered([cells])
            if len(pd.unique(owners * len(theirs) + theirs)) > theirs.max() + 1:
                return name
    found = _by_content(table, reading)
    return found if found and _is_wider(table.columns[found], owners) else None


def _is_wider(cells: Cells, owners: Ints) -> bool:
    """Return whether each of these people has one value, which several of them may share."""
    rows = np.flatnonzero(~cells.may_be_gap[cells.codes])
    theirs, owners = numbered([cells])[0][rows], owners[rows]
    pairs = len(pd.unique(owners * len(cells) + theirs))
    return len(np.unique(theirs)) < pairs <= _NESTED * len(np.unique(owners))


def real_key(table: RawTable, person: str) -> str:
    if header := find_header(table, person):
        return header
    raise InputError(
        "{file} has no column {column}, so its rows cannot be given to people. Add that column, or "
        "choose the person among {columns}.",
        file=table.label,
        column=[person],
        columns=list(table.columns),
    )


def released_key(
    table: RawTable, person: str, real: RawTable | None, reading: Reading
) -> str | None:
    """A generator may rename the key. Taking it for a made-up column would hide the histories."""
    matched = [name for name, other in reading.match.items() if name_key(other) == name_key(person)]
    if not (
        found := [header for name in (*matched, person) if (header := find_header(table, name))]
    ):
        found = [
            name
            for name, cells in table.columns.items()
            if not (real and find_header(real, name)) and name not in reading.match
            if roles.is_person_name(name) or (name in reading.made_up and repeats(cells))
        ]
        found.sort(key=lambda name: not repeats(table.columns[name]))
    return next((name for name in found if len(table.columns[name].texts) >= SMALLEST_GROUP), None)


def repeats(cells: Cells) -> bool:
    return len(level_keys(cells).filter(~cells.may_be_gap).unique()) < cells.filled()


def numbered(columns: list[Cells]) -> list[Ints]:
    """The person of each row, in order of first appearance. A row with no key is one person."""
    keys = pa.concat_arrays([level_keys(cells) for cells in columns]).dictionary_encode()
    by_text = np.split(np.asarray(keys.indices), np.cumsum([len(c.texts) for c in columns])[:-1])
    codes = np.concatenate([found[c.codes] for found, c in zip(by_text, columns, strict=True)])
    is_blank = np.concatenate([cells.may_be_gap[cells.codes] for cells in columns])
    people = pd.factorize(np.where(is_blank, -1 - np.arange(len(codes)), codes))[0]
    return np.split(people, np.cumsum([len(cells) for cells in columns])[:-1])


def _is_household(name: str, reading: Reading) -> bool:
    return reading.household is not None and name_key(name) == name_key(reading.household)


def _is_identifier(field: Field) -> bool:
    if not all(cells.filled() for cells in field.cells.values()):
        return False
    if roles.names_a_person(field.name) and roles.is_person_name(field.name):
        # However many rows each has.
        return len(field.cells["members"].texts) >= SMALLEST_GROUP and roles.is_whole(
            field.cells["members"]
        )
    return roles.infer_column(field, roles.content_of(field)).reason == "identifier"
