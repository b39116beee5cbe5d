"""The people to deal, and each round's members and outsiders."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from mia_core.base.arrays import Ints, Mask, numbered_groups
from mia_core.base.errors import InputError
from mia_core.base.findings import SMALLEST_GROUP, Finding
from mia_core.evidence.dealings import FOLDS
from mia_core.tables.cells import Cells
from mia_core.tables.checks.repeats import first_row_of_person
from mia_core.tables.choices import for_release
from mia_core.tables.headers import name_key
from mia_core.tables.people.joining import Joined, join
from mia_core.tables.people.key import find_links, real_keys
from mia_core.tables.people.study import read_study
from mia_core.tables.reading.linked import LinkedTables, link, qualified, tables_of
from mia_core.tables.reading.read import RawTable
from mia_core.tables.split import Split
from mia_core.tables.table import PARTS, Part, Reading, Table

FEWEST_PEOPLE = FOLDS * SMALLEST_GROUP
_NAMING = ("identifier", "personal_detail", "counter")


class TooFewPeople(InputError):
    """The cohort cannot be dealt into rounds."""


class Cohort:
    """People are numbered as in ``study``, whose members they all are."""

    def __init__(
        self, raw: RawTable, reading: Reading, seed: int, *, has_delivered: bool = False
    ) -> None:
        """``has_delivered`` says that ``reading`` is also about a release of the whole cohort."""
        self.raw, self.reading, self._has_delivered = raw, reading, has_delivered
        self._links = find_links({"members": raw}, reading)
        self.person = self._links.name if self._links else None
        self._joined = self._join(raw)
        names = {name_key(header) for table in tables_of(raw).values() for header in table.columns}
        names |= set(map(name_key, raw.columns))
        # What is said of a release's own columns does not apply here.
        roles = {name: role for name, role in reading.roles.items() if name_key(name) in names}
        own = replace(reading, roles=roles, match={}, made_up=(), public_values=())
        # People are only summed up beside a release, so the cohort stands in for one.
        tables: dict[Part, RawTable] = {"members": raw, "synthetic": raw}
        self.study = read_study(tables if self.person else {"members": raw}, own, seed)
        self.units = dealing_units(self.study.real["members"])
        if (people := int(self.units.max()) + 1) < FEWEST_PEOPLE:
            raise TooFewPeople(
                "{file} has too few people for rounds ({people}). Give at least {least}.",
                file=raw.label,
                people=people,
                least=FEWEST_PEOPLE,
            )

    def reading_for(self, release: RawTable) -> Reading:
        """Return the user's choices, less those that are about the delivered release alone."""
        return for_release(self.reading, release) if self._has_delivered else self.reading

    def split(self, is_out: Mask) -> Split:
        owners = self._owners(self._joined, self.raw)
        return Split(self.raw, {name: is_out[rows] for name, rows in owners.items()}, None, ())

    def members_file(
        self, is_out: Mask, *, for_vendor: bool = False
    ) -> bytes | Mapping[str, bytes]:
        """Return one CSV file or, for linked tables, several by name."""
        split = self.split(is_out)
        if for_vendor:
            split = replace(split, table=self.without_identifiers(is_out))
        is_linked = isinstance(self.raw, LinkedTables)
        return split.files(holdout=False) if is_linked else split.csv(holdout=False)

    @property
    def identifiers(self) -> list[str]:
        """The columns that name people, but for keys. Free text is data to generate."""
        keys = {qualified(*key) for key in self._links.keys.items()} if self._links else set()
        keys |= {each.column for each in self.study.coverage if each.matched_by == "key"}
        named = (c.name for c in self.study.columns if c.reason in _NAMING)
        return [name for name in named if name in self.raw.columns and name not in keys]

    def without_identifiers(self, is_out: Mask) -> RawTable:
        """Return the cohort without them, and with this round's members numbered from 1."""
        numbers, owners = np.cumsum(~is_out), self._owners(self._joined, self.raw)
        left_out, tables = set(self.identifiers), {}
        for name, table in tables_of(self.raw).items():
            columns = {h: c for h, c in table.columns.items() if qualified(name, h) not in left_out}
            if self._links and name in self._links.keys:
                columns[self._links.keys[name]] = Cells.from_objects(numbers[owners[name]])
            tables[name] = replace(table, columns=columns)
        return tables[""] if "" in tables else link(self.raw.input.name, "members", tables)

    def parts(self, is_out: Mask) -> tuple[dict[Part, RawTable], Ints]:
        """Return members and holdout, and who each of their people is, in a study's order."""
        split, everyone = self.split(is_out), self._owners(self._joined, self.raw)
        parts: dict[Part, RawTable] = {}
        people = []
        for part in PARTS[:2]:
            out = part == "holdout"
            tables = {name: split.part(name, holdout=out) for name in tables_of(self.raw)}
            raw = link(self.raw.input.name, part, tables) if "" not in tables else tables[""]
            found = np.empty(int((is_out == out).sum()), dtype=np.int64)
            for name, owners in self._owners(self._join(raw), raw).items():
                found[owners] = everyone[name][split.in_holdout[name] == out]
            parts[part] = raw
            people.append(found)
        return parts, np.concatenate(people)

    def names(self, people: Ints) -> list[object]:
        """Return their keys, or else their row numbers. This is personal data."""
        if self._joined:
            return list(self._joined.keys.written().take(people).to_pylist())
        return list((people + 1).tolist())

    def _join(self, raw: RawTable) -> Joined | None:
        return join("members", real_keys(self._links, tables_of(raw))) if self._links else None

    @staticmethod
    def _owners(joined: Joined | None, raw: RawTable) -> Mapping[str, Ints]:
        return joined.owners if joined else {"": np.arange(raw.input.rows)}


def fewest_members(people: int) -> int:
    return people * (FOLDS - 1) // FOLDS


def dealing_units(people: Table) -> Ints:
    """Return who is dealt together: relatives, and equal rows too unusual to be two people.

    Otherwise an outsider's duplicate or relative would be a member, and would hide any leak.
    """
    firsts = first_row_of_person(people)
    if people.households is None:
        return numbered_groups(firsts)
    households = pd.factorize(people.households)[0]
    links = sparse.coo_array(
        (np.ones(len(firsts)), (households, households[firsts])), (len(firsts),) * 2
    )
    joined = sparse.csgraph.connected_components(links, directed=False)[1]
    return pd.factorize(joined[households])[0]


def duplicates_notice(units: Ints) -> tuple[Finding, ...]:
    rows = len(units) - int(units.max()) - 1
    return (Finding("duplicates_dealt_together", {"rows": rows}),) if rows else ()
