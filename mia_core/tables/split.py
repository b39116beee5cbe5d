"""Cuts an original table into members and holdout."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from mia_core.base.arrays import Ints, Mask, first_rows
from mia_core.base.errors import InputError
from mia_core.base.findings import SMALLEST_GROUP, Finding
from mia_core.base.options import COMFORTABLE_HOLDOUT, DEFAULT_HOLDOUT_SHARE
from mia_core.tables.align import align
from mia_core.tables.checks.relatives import blocks_of_relatives
from mia_core.tables.export import csv_as_given, workbook_as_given
from mia_core.tables.headers import find_columns
from mia_core.tables.people.households import name_households, with_households
from mia_core.tables.people.joining import join
from mia_core.tables.people.key import (
    find_links,
    numbered,
    person_column,
    real_keys,
    wider_identifier,
)
from mia_core.tables.people.links import Links
from mia_core.tables.people.previous import seen_before
from mia_core.tables.reading.linked import LinkedTables, qualified, tables_of
from mia_core.tables.reading.read import RawTable
from mia_core.tables.table import Part, Reading, Study
from mia_core.tables.values.levels import level_keys


@dataclass(frozen=True)
class Split:
    table: RawTable
    # For each of its tables about people; a lone one has no name. The others go to both sides.
    in_holdout: Mapping[str, Mask]
    # None if each row was taken for a person.
    people: Mapping[str, int] | None
    findings: tuple[Finding, ...]
    # The rows about nobody, which ``in_holdout`` skips and both sides get.
    unheld: Mapping[str, Mask] = field(default_factory=dict)

    @property
    def rows(self) -> dict[str, int]:
        return _sides(np.concatenate(list(self.in_holdout.values())))

    @property
    def sizes(self) -> Mapping[str, int]:
        return self.people or self.rows

    def part(self, name: str = "", *, holdout: bool) -> RawTable:
        table = tables_of(self.table)[name]
        if name not in self.in_holdout:
            return table
        is_kept = self.unheld.get(name, np.zeros(table.input.rows, dtype=bool)).copy()
        is_kept[~is_kept] = self.in_holdout[name] == holdout
        part = table.take(np.flatnonzero(is_kept))
        return replace(part, findings=() if holdout else table.findings)

    def csv(self, name: str = "", *, holdout: bool) -> bytes:
        """The cells as they were written, in their order and with their separator."""
        part = self.part(name, holdout=holdout)
        return csv_as_given(
            {n: c.as_given() for n, c in part.columns.items()}, part.separator or ","
        )

    @property
    def is_of_workbook(self) -> bool:
        return all(isinstance(cells.original, np.ndarray) for cells in self.table.columns.values())

    def workbook(self, *, holdout: bool) -> bytes:
        return workbook_as_given(
            {n: c.as_given() for n, c in self.part(holdout=holdout).columns.items()}
        )

    def file(self, *, holdout: bool) -> tuple[str, bytes]:
        """A lone table's part, named, in the kind of file that it came in."""
        stem = "holdout" if holdout else "members"
        if self.is_of_workbook:
            return f"{stem}.xlsx", self.workbook(holdout=holdout)
        return f"{stem}.csv", self.csv(holdout=holdout)

    def files(self, *, holdout: bool) -> dict[str, bytes]:
        """One for each linked table. A sheet's name may not suit a file."""
        return {
            re.sub(r'[\\/:*?"<>|]', "_", name) + ".csv": self.csv(name, holdout=holdout)
            for name in tables_of(self.table)
        }


def split_table(
    table: RawTable,
    reading: Reading | None = None,
    *,
    share: float = DEFAULT_HOLDOUT_SHARE,
    seed: int = 0,
    stratify: str | None = None,
    previous: Sequence[RawTable] = (),
) -> Split:
    """A person's rows stay together, as relatives do, and the first row gives their stratum.

    Whoever is among the ``previous`` members stays a member, as do their relatives.
    """
    if not 0 < share < 1:
        raise InputError(
            "The holdout's share is {share}. Give a number between 0 and 1, such as 0.3.",
            share=repr(share),
        )
    reading = reading or Reading()
    tables, links = tables_of(table), find_links({"members": table}, reading)
    person = links.name if links else None
    findings = [finding for each in tables.values() for finding in each.findings]
    owners: Mapping[str, Ints] = {"": np.arange(table.input.rows)}
    people, unheld = table.input.rows, links.unheld(tables) if links else {}
    if links:
        tables = links.without_unheld(tables)
        joined = join("members", keyed := real_keys(links, tables))
        owners, people = joined.owners, len(joined.keys)
        findings += [Finding("split_grouped", {"column": person}), *links.findings]
        findings += joined.findings
        for name, (_keyed, key) in keyed.items():
            if len(owners[name]) and (
                other := wider_identifier(tables[name], key, owners[name], reading)
            ):
                values = {"column": qualified(name, other), "person": person}
                findings.append(Finding("person_too_narrow", values))
    strata = (
        np.zeros(people)
        if stratify is None
        else _strata(table.label, tables, stratify, owners, people)
    )
    units = np.arange(people)
    if (households := _households(table, reading, person)) is not None:
        units = pd.factorize(households)[0]
        strata = strata[first_rows(units)]
        findings.append(
            Finding("split_by_household", {"column": reading.household, "households": len(strata)})
        )
    elif links and unheld:
        units = _housemates(links, tables, owners, people)
        strata = strata[first_rows(units)]

    is_seen = np.zeros(len(strata), dtype=bool)
    for earlier in previous:
        were_members, said = seen_before(table, earlier, links, owners, people)
        is_seen[units[were_members]] = True
        findings.append(said)

    # Evenly spaced picks along shuffled strata give each its share, to within one unit.
    rng = np.random.default_rng(seed)
    shuffled = rng.permutation(len(strata))
    order = shuffled[np.argsort(strata[shuffled], kind="stable")]
    wanted, order = round(share * len(order)), order[~is_seen[order]]
    if len(order) < wanted:
        unseen = int((~is_seen[units]).sum())
        if unseen < SMALLEST_GROUP:
            raise InputError(
                "Too few people of {file} are new to every release ({people}) to make a holdout. "
                "Audit the generator by rounds.",
                file=table.label,
                people=unseen,
            )
        findings.append(
            Finding("split_few_unseen", {"people": unseen, "asked": round(share * people)})
        )
    is_picked = np.zeros(len(strata), dtype=bool)
    marks = np.arange(len(order) + 1) * min(wanted, len(order)) + rng.integers(max(1, len(order)))
    is_picked[order] = np.diff(marks // max(1, len(order))) > 0
    is_picked = is_picked[units]

    in_holdout = {name: is_picked[rows] for name, rows in owners.items()}
    reached = float(np.concatenate(list(in_holdout.values())).mean()) if people else share
    if len(order) >= wanted and abs(reached - share) > min(share, 1 - share) / 3:
        findings.append(Finding("split_uneven", {"share": reached, "asked": share}))
    if (sizes := _sides(is_picked))["holdout"] < COMFORTABLE_HOLDOUT:
        findings.append(Finding("split_small", {"rows": sizes["holdout"], "people": people}))
    split = Split(table, in_holdout, None if person is None else sizes, tuple(findings), unheld)
    if min(split.rows.values()) < SMALLEST_GROUP:
        raise InputError(
            "{file} would give {members} members and {holdout} holdout rows, and each needs at "
            "least {least}. Give more rows, another share or another person column.",
            file=table.label,
            least=SMALLEST_GROUP,
            **split.rows,
        )
    return split


def study_of_rows(raw: Mapping[Part, RawTable], reading: Reading) -> Study:
    """For avatars, which blend rows and keep no history. A finding says so where it matters."""
    for table in raw.values():
        if isinstance(table, LinkedTables):
            raise InputError(
                "{file} holds linked tables, and avatars are made from one table with one row for "
                "each person. Give such a table; linked ones can be audited and compared.",
                file=table.label,
            )
    return with_households(_read_rows, raw, reading, by_row=True)


def _read_rows(raw: Mapping[Part, RawTable], reading: Reading) -> Study:
    if (person := person_column(raw, reading)) is None:
        return align(raw, reading)
    study = align(raw, replace(reading, roles={**reading.roles, person: "identifier"}))
    repeated = [f for f in study.findings if f.code == "repeated_people"]
    said = [
        Finding("people_unsupported", f.values) for f in repeated if f.values["column"] == person
    ]
    return replace(study, findings=(*said[:1], *study.findings))


@dataclass(frozen=True)
class RealTables:
    """Members and holdout without any release. ``whole`` is the table that they were cut from."""

    tables: Mapping[Part, RawTable]
    reading: Reading
    whole: RawTable | None = None

    def study(self) -> Study:
        study = study_of_rows(self.tables, self.reading)
        if self.whole is None:
            return study
        rows = {str(part): table.input.rows for part, table in self.tables.items()}
        return replace(study, findings=(Finding("split_for_sweep", rows), *study.findings))


def real_tables(
    raw: Mapping[Part, RawTable], reading: Reading, seed: int | None = None
) -> RealTables:
    """Return them. Given a ``seed``, a lone table is split, with a person's rows together."""
    real: dict[Part, RawTable] = {part: table for part, table in raw.items() if part != "synthetic"}
    names = {name for table in real.values() for name in table.columns}
    if "synthetic" in raw:
        # Choices about columns that only the release has do not apply here.
        others = raw["synthetic"].columns.keys() - names
        chosen = {name: role for name, role in reading.roles.items() if name not in others}
        reading = replace(reading, roles=chosen)
    if seed is None or "holdout" in real or isinstance(real["members"], LinkedTables):
        return RealTables(real, reading)
    split = split_table(real["members"], reading, seed=seed)
    real = {"members": split.part(holdout=False), "holdout": split.part(holdout=True)}
    return RealTables(real, reading, split.table)


def _households(table: RawTable, reading: Reading, person: str | None) -> Ints | None:
    if reading.household is not None:
        return name_households({"members": table}, reading)["members"]
    if person is not None:
        return None
    # Only likeness matters here, so an ambiguous format may be read either way.
    roles = {name: role for name, role in reading.roles.items() if name in table.columns}
    either = Reading(roles, decimal="point", date_order="day-first")
    try:
        return blocks_of_relatives(align({"members": table}, either).real["members"])
    except InputError:
        # A table that cannot be audited as it stands can still be cut.
        return None


def _housemates(
    links: Links, tables: Mapping[str, RawTable], owners: Mapping[str, Ints], people: int
) -> Ints:
    """Return a number for each person, which those who hold the same row share."""
    units = np.arange(people)
    for way in (way for way in links.through.values() if way.is_held):
        [held] = numbered([tables[way.table].columns[way.theirs]])
        units[owners[way.table]] = units[owners[way.table]][first_rows(held)[held]]
    return pd.factorize(units)[0]


def _strata(
    label: str, tables: Mapping[str, RawTable], column: str, owners: Mapping[str, Ints], people: int
) -> Ints:
    places = {qualified(n, header): (n, header) for n, t in tables.items() for header in t.columns}
    name, header = places[find_columns(column, {n: h for n, (_, h) in places.items()}, label)[0]]
    if name not in owners:
        raise InputError(
            "In {file}, column {column} is in a table about nobody. Choose a column of a table "
            "about people.",
            file=label,
            column=[column],
        )
    cells = tables[name].columns[header]
    levels = np.where(cells.may_be_gap, -1, level_keys(cells).dictionary_encode().indices)
    holders, firsts = np.unique(owners[name], return_index=True)
    strata = np.full(people, -1)
    strata[holders] = pd.factorize(levels[cells.codes])[0][firsts]
    return strata


def _sides(in_holdout: Mask) -> dict[str, int]:
    return {"members": int((~in_holdout).sum()), "holdout": int(in_holdout.sum())}
