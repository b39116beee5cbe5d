"""Decides what a person is, once. From here on, each row of a study is one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from mia_core.base.arrays import Array, Ints
from mia_core.base.cores.threads import single_threaded_blas
from mia_core.base.errors import InputError
from mia_core.base.findings import SMALLEST_GROUP, Finding
from mia_core.tables.align import align
from mia_core.tables.cells import Cells
from mia_core.tables.checks.identities import check_identifiers, link_rows
from mia_core.tables.column_names import Field
from mia_core.tables.headers import find_header, name_key
from mia_core.tables.matching.harmless import is_counter, is_counter_with_holes
from mia_core.tables.people import key as keys
from mia_core.tables.people.households import with_households
from mia_core.tables.people.joining import join
from mia_core.tables.people.linked_table import (
    align_table,
    is_large_enough,
    time_columns,
    uncompared_table,
    with_codes,
)
from mia_core.tables.people.links import Keyed, Links, named_keys
from mia_core.tables.people.references import References
from mia_core.tables.people.released_keys import Key, cover_key, is_found
from mia_core.tables.people.stay_keys import StayKey, are_random, is_renumbered, stay_keys
from mia_core.tables.people.summaries import Summaries, summarise, varies
from mia_core.tables.people.table_pairing import pair_tables, reading_of, with_qualified_names
from mia_core.tables.reading.linked import LinkedTables, qualified
from mia_core.tables.reading.read import RawTable
from mia_core.tables.table import Coverage, Part, People, Reading, Rows, Study, Table, Written
from mia_core.tables.values import roles


@single_threaded_blas()
def read_study(raw: Mapping[Part, RawTable], reading: Reading, seed: int = 0) -> Study:
    """A column that is only proposed as the person is used as such, and bars a pass."""
    return with_households(partial(_read_people, seed=seed), raw, reading)


def _read_people(raw: Mapping[Part, RawTable], reading: Reading, seed: int) -> Study:
    links = keys.find_links(raw, reading)
    if links is None:
        return _with_person_settled(align(raw, reading), raw)
    person = links.name
    is_linked = any(isinstance(table, LinkedTables) for table in raw.values())
    real = [table for part, table in raw.items() if part != "synthetic"]
    if is_linked or any(keys.repeats(t.columns[keys.real_key(t, person)]) for t in real):
        return _Assembly(raw, reading, links).study(seed)
    study = align(raw, replace(reading, roles={**reading.roles, person: "identifier"}))
    if other := keys.wider_identifier(real[0], person, np.arange(real[0].input.rows), reading):
        narrow = Finding("person_too_narrow", {"column": other, "person": person})
        return replace(study, findings=(narrow, *study.findings))
    return study


def _with_person_settled(study: Study, raw: Mapping[Part, RawTable]) -> Study:
    """An identifier still repeats if the user denied it, or if one real table lacks it."""
    repeated = [f.values["column"] for f in study.findings if f.code == "repeated_people"]
    if study.reading.rows_are_people:
        repeated += filter(None, [keys.proposed_key({"members": raw["members"]}, study.reading)])
    code = "person_denied" if study.reading.rows_are_people else "person_unshared"
    return replace(
        study, findings=(*(Finding(code, {"column": c}) for c in repeated[:1]), *study.findings)
    )


@dataclass(frozen=True)
class _Table:
    name: str
    study: Study
    owners: Mapping[Part, Ints]
    times: tuple[str, ...]


class _Assembly:
    def __init__(self, raw: Mapping[Part, RawTable], reading: Reading, links: Links) -> None:
        self.raw, self.links, self.person = raw, links, links.name
        self.paired = pair_tables(raw)
        self.reading = with_qualified_names(reading, self.paired, raw["members"].label)
        self.sides = {p: {n: s[p] for n, s in self.paired.items() if p in s} for p in raw}
        for part in raw.keys() - {"synthetic"}:
            self.sides[part] = links.without_unheld(self.sides[part])
        self.paired = {n: {p: self.sides[p][n] for p in s} for n, s in self.paired.items()}
        self.keyed = {part: self._keyed(part) for part in raw}
        self.joined = {part: join(part, tables) for part, tables in self.keyed.items() if tables}
        self.people = {part: len(joined.keys) for part, joined in self.joined.items()}
        self.findings = links.findings + [f for each in self.joined.values() for f in each.findings]
        self.coverage: list[Coverage] = []
        self.row_numbers: dict[str, int] = {}
        self.written: list[Written] = []
        self._check_sizes()
        self.references = References(self.sides["members"])
        self.stay_keys = [
            key
            for key in stay_keys(self.references, links, self.joined["members"].owners)
            if not any(self._is_data(*place) for place in key.places)
        ]
        self._check_person()
        for key in self.stay_keys if "synthetic" in raw else ():
            self._check_stay_key(key)
        self.tables = [t for name in self.paired if (t := self._aligned(name))]

    def study(self, seed: int) -> Study:
        compared = [
            t
            for t in self.tables
            if "synthetic" in t.owners or t.study.tables.get("synthetic", Table({})).columns
        ]
        keyed = [table for table in compared if "synthetic" in table.owners]
        real = [self._summaries(table, table.study.real) for table in self.tables]
        summaries = {t.name: self._summaries(t, t.study.tables) for t in keyed}
        tables = _side_by_side(list(summaries.values()))
        on = "summaries"
        if not tables.get("members", Table({})).columns:
            tables, summaries, on = self._one_row_each(compared, seed), {}, "rows"
        unit = {"column": self.person, "on": on, "tables": [t.name for t in self.tables if t.name]}
        self.findings.insert(0, Finding("people_audited", unit))
        if self.reading.person is None:
            self.findings.insert(0, Finding("person_unconfirmed", {"column": self.person}))
        studies = [table.study for table in self.tables]
        levels = {name: labels for study in studies for name, labels in study.levels.items()}
        sources = {
            n: source for s in (*real, *summaries.values()) for n, source in s.sources.items()
        }
        rows = tuple(_rows(table, summaries.get(table.name)) for table in compared)
        return Study(
            inputs={p: replace(t.input, people=self.people.get(p)) for p, t in self.raw.items()},
            reading=replace(self.reading, person=self.reading.person and self.person),
            columns=tuple(column for study in studies for column in study.columns),
            tables=tables,
            real=_side_by_side(real),
            levels=levels | {n: levels[s] for n, s in sources.items() if s and s in levels},
            findings=tuple(self.findings),
            coverage=tuple(self.coverage),
            row_numbers=self.row_numbers,
            written=tuple(self.written) if "synthetic" in self.raw else (),
            released={name: cells for study in studies for name, cells in study.released.items()},
            people=People(self.person, self.joined["members"].keys.written(), rows, sources),
        )

    def _keyed(self, part: Part) -> dict[str, Keyed]:
        if part != "synthetic":
            return keys.real_keys(self.links, self.sides[part])

        def header_in(name: str, release: RawTable) -> str | None:
            if name in self.links.lookups:
                return None
            wanted, real = self.links.keys.get(name, self.person), self.paired[name].get("members")
            key = keys.released_key(release, wanted, real, reading_of(name, self.reading))
            # In a lone table, a new key on every row tells no history.
            return (
                key
                if key and (len(self.paired) > 1 or keys.repeats(release.columns[key]))
                else None
            )

        return self.links.keyed(self.sides[part], header_in)

    def _is_data(self, table: str, header: str) -> bool:
        """Return whether the user gave a column a role in which it is compared."""
        role = self.reading.roles.get(qualified(table, header), "identifier")
        is_household = name_key(header) == name_key(self.reading.household or "")
        return is_household or role not in ("identifier", "ignored")

    def _keys_in(self, part: Part, name: str) -> list[str]:
        """Return a table's headers that hold keys, that which leads to the person first."""
        own = [self.keyed[part][name][1]] if name in self.keyed[part] else []
        places = (place for key in self.stay_keys for place in key.places_in(self.sides[part]))
        return list(dict.fromkeys([*own, *(header for table, header in places if table == name)]))

    def _check_sizes(self) -> None:
        for part, people in self.people.items():
            if people < SMALLEST_GROUP:
                raise InputError(
                    "According to column {column}, {file} has too few people ({people}). Give at "
                    "least {least}, or choose another column as the person.",
                    column=[self.person],
                    file=self.raw[part].label,
                    people=people,
                    least=SMALLEST_GROUP,
                )

    def _check_person(self) -> None:
        key = Key(self.person, {p: named_keys(j.keys) for p, j in self.joined.items()}, self.raw)
        self.findings += check_identifiers(key.identifying)
        link, joined = self.reading.link, self.joined.get("synthetic")
        names = (self.person, *self.links.keys.values())
        if link is not None and (name_key(link) not in map(name_key, names) or not joined):
            raise InputError(
                "Column {column} cannot link people who have several rows. Link by the person's "
                "key, which the release must then have, or do without.",
                column=[link],
            )
        if joined is None:
            return
        headers = {
            n: h for n, (_t, h) in self.keyed["synthetic"].items() if n not in self.links.through
        }
        entries = {
            n: Coverage(
                qualified(n, h), "searched", None, qualified(n, self.links.keys.get(n, h)), "person"
            )
            for n, h in headers.items()
        }
        if link is not None:
            places = np.argsort(link_rows(Field(self.person, key.values, self.raw)))
            owners = {name: places[rows] for name, rows in joined.owners.items()}
            self.joined["synthetic"] = replace(joined, owners=owners)
            self.findings.append(Finding("rows_linked", {"column": self.person}))
            self.coverage += [replace(e, state="declared", reason="link") for e in entries.values()]
            return
        found, self.row_numbers = key.search()
        # A column that values alone propose may be a code, which any release repeats.
        is_sure = self.reading.person or len(self.paired) > 1 or roles.is_person_name(self.person)
        self.findings += found if is_sure else []
        released = key.values["synthetic"]
        counts = is_counter(released) or is_counter_with_holes(released, key.values["members"])
        for name, entry in entries.items():
            cells = self.sides["synthetic"][name].columns[headers[name]]
            self._cover(entry, cells, is_counter=counts, is_settled=is_found(found))

    def _check_stay_key(self, stay_key: StayKey) -> None:
        values = {p: cells for p, side in self.sides.items() if (cells := stay_key.values_in(side))}
        released, found = values.get("synthetic"), list[Finding]()
        counts = released is None or is_renumbered(released, values.get("members"))
        places = stay_key.places_in(self.sides["synthetic"])
        if not counts:
            found, _numbers = Key(qualified(*places[0]), values, self.raw).search()
            self.findings += found
        is_settled = is_found(found) or bool(released and are_random(released))
        for name, header in places:
            entry = Coverage(
                qualified(name, header), "searched", None, qualified(name, header), "key"
            )
            cells = self.sides["synthetic"][name].columns[header]
            self._cover(entry, cells, is_counter=counts, is_settled=is_settled)

    def _cover(self, entry: Coverage, cells: Cells, *, is_counter: bool, is_settled: bool) -> None:
        entry, written, findings = cover_key(
            entry,
            cells,
            is_counter=is_counter,
            is_declared=self._are_keys_declared,
            is_settled=is_settled,
        )
        self.coverage.append(entry)
        self.written += written
        self.findings += findings

    @cached_property
    def _are_keys_declared(self) -> bool:
        """One generator makes all the keys, so a declaration about one of them holds for all."""
        names = (
            qualified(n, h) for n in self.sides["synthetic"] for h in self._keys_in("synthetic", n)
        )
        return not set(names).isdisjoint(self.reading.made_up)

    def _aligned(self, name: str) -> _Table | None:
        sides, reading = self.paired[name], reading_of(name, self.reading)
        release = sides.get("synthetic")
        usable = {part: table for part, table in sides.items() if is_large_enough(table)}
        lacking = [part for part in self.raw if part not in usable]
        is_aside = name in self.links.lookups or not any(t.input.rows for t in sides.values())
        if not is_aside:
            self.findings += [Finding("table_missing", {"table": p, "name": name}) for p in lacking]
        is_real = not is_aside and all(
            p in usable and name in self.keyed[p] for p in self.raw if p != "synthetic"
        )
        released_keys = self._keys_in("synthetic", name) if release else []
        if release and release.input.rows and not (is_real and "synthetic" in usable):
            reason = self._why_uncompared(name, lacking)
            lookup = sides["members"] if reason == "about_nobody" else None
            coverage, written, findings = uncompared_table(
                name, release, released_keys, reading, reason, lookup
            )
            self.coverage += coverage
            self.written += written
            self.findings += findings
        if not is_real:
            return None
        codes = [
            column.header
            for column, key in self.references.found.items()
            if column.table == name
            and key.table in self.links.lookups
            and column.is_named_after(key)
        ]
        usable = {part: with_codes(table, codes) for part, table in usable.items()}
        real_keys = self._keys_in("members", name)
        study = align_table(name, usable, real_keys, released_keys, reading)
        self.coverage += study.coverage
        self.row_numbers |= study.row_numbers
        owners = {p: self.joined[p].owners[name] for p in usable if name in self.keyed[p]}
        self.findings += study.findings
        self.written += [
            w if w.part == "synthetic" else replace(w, owners=owners[w.part][w.owners])
            for w in study.written
        ]
        if other := keys.wider_identifier(
            usable["members"], real_keys[0], owners["members"], reading
        ):
            values = {"column": qualified(name, other), "person": self.person}
            self.findings.append(Finding("person_too_narrow", values))
        return _Table(name, study, owners, time_columns(name, study, varies(study.real, owners)))

    def _why_uncompared(self, name: str, lacking: list[Part]) -> str:
        if name not in self.links.lookups:
            is_real = not {"members", "holdout"} & set(lacking)
            return (
                "few_rows" if is_real else "no_match" if "members" in lacking else "holdout_lacks"
            )
        # It may be about people all the same: nothing refers to it, or the release adds to it.
        real, release = self.paired[name]["members"], self.paired[name]["synthetic"]
        if not all(find_header(real, header) for header in release.columns):
            return "no_key"
        is_listed = name in self.references.reached_from(set(self.keyed["members"]))
        return "about_nobody" if is_listed or not is_large_enough(release) else "no_key"

    def _summaries(self, table: _Table, cells: Mapping[Part, Table]) -> Summaries:
        return summarise(
            table.name, cells, table.owners, self.people, table.times, table.study.levels
        )

    def _one_row_each(self, compared: list[_Table], seed: int) -> dict[Part, Table]:
        """Released rows that have no person can only be set against rows, one for each person."""
        filled = [table for table in compared if table.study.tables["members"].columns]
        if not filled:
            raise InputError(
                "No column of {file} could be compared with a real one. Check that it is the right "
                "release, and give its tables and columns the members' names.",
                file=self.raw.get("synthetic", self.raw["members"]).label,
            )
        table, rng = max(filled, key=_people_with_rows), np.random.default_rng([seed, 3])
        tables = dict(table.study.tables)
        for part in (part for part in tables if part != "synthetic"):
            order, picked = rng.permutation(len(table.owners[part])), np.full(self.people[part], -1)
            people, firsts = np.unique(table.owners[part][order], return_index=True)
            picked[people] = order[firsts]
            tables[part] = Table(
                {n: _at(cells, picked) for n, cells in tables[part].columns.items()}
            )
        return tables


def _rows(table: _Table, summaries: Summaries | None) -> Rows:
    study = table.study
    undated = (
        [name for name in summaries.sources if name not in summaries.dated] if summaries else []
    )
    return Rows(
        table.name,
        study.tables,
        study.real,
        table.owners,
        table.times,
        study.as_released,
        tuple(undated),
    )


def _people_with_rows(table: _Table) -> int:
    return sum(len(np.unique(rows)) for part, rows in table.owners.items() if part != "synthetic")


def _at(cells: Array, rows: Ints) -> Array:
    return np.where(rows < 0, np.nan if cells.dtype.kind == "f" else 0, cells[rows])


def _side_by_side(summaries: list[Summaries]) -> dict[Part, Table]:
    columns: dict[Part, dict[str, Array]] = {}
    for part, table in (item for each in summaries for item in each.tables.items()):
        columns.setdefault(part, {}).update(table.columns)
    return {part: Table(found) for part, found in columns.items()}
