"""Typed tables, as every computation sees them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from mia_core.base.arrays import (
    Array,
    Floats,
    Ints,
    by_blocks,
    first_rows,
    group_equal_rows,
    numbered_groups,
    row_hashes,
)
from mia_core.base.cores.once import once
from mia_core.base.cores.threads import in_threads, slices
from mia_core.base.errors import InputError
from mia_core.base.findings import Finding
from mia_core.base.options import DATE_ORDERS, DECIMAL_MARKS, ROLE_CHOICES, check_choice
from mia_core.tables.cells import Cells
from mia_core.tables.parsing.dates import DateOrder
from mia_core.tables.parsing.numbers import DecimalMark

Part: TypeAlias = Literal["members", "holdout", "synthetic"]
Role: TypeAlias = Literal["numeric", "categorical", "date", "ignored"]
State: TypeAlias = Literal["attacked", "searched", "harmless", "declared", "untested"]
# Among quantities, "unread" cells were taken for gaps, and "numbers" are long or out of place.
Nature: TypeAlias = Literal["levels", "text", "identifier", "counter", "unread", "numbers"]
Identities: TypeAlias = Mapping[Part, Ints]
PARTS: tuple[Part, ...] = ("members", "holdout", "synthetic")
_ODD = 0x9E3779B97F4A7C15
# Looking a power up is several times faster than raising to it. The least is 0.
_LEAST_POWER = -330
_TENS = 10.0 ** np.arange(_LEAST_POWER, 309, dtype=float)


@dataclass(frozen=True)
class Table:
    """Quantities are floats with NaN for a gap; times are seconds, and dates seconds since 1970.

    Categories are integer codes shared by all the tables of a study; a gap has its own code.
    """

    columns: Mapping[str, Array]
    # For real people who are not independent: a number that relatives share. No attack reads it.
    households: Ints | None = None

    @property
    def cells(self) -> int:
        return len(self) * len(self.columns)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    @property
    def quantities(self) -> dict[str, Floats]:
        return {name: cells for name, cells in self.columns.items() if cells.dtype.kind == "f"}

    @property
    def categories(self) -> dict[str, Ints]:
        return {name: cells for name, cells in self.columns.items() if cells.dtype.kind == "i"}

    @once
    def order(self) -> Ints:
        """The `content_order` of this table alone."""
        return content_order(self)

    def take(self, rows: Ints | slice) -> "Table":
        households = None if self.households is None else self.households[rows]
        size = 0 if isinstance(rows, slice) else len(rows)
        taken = in_threads(lambda cells: cells[rows], self.columns.values(), rows=size)
        return Table(dict(zip(self.columns, taken, strict=True)), households)

    def select(self, names: Iterable[str]) -> "Table":
        wanted = set(names)
        return replace(self, columns={n: c for n, c in self.columns.items() if n in wanted})


def stack(*tables: Table) -> Table:
    columns = {n: np.concatenate([t.columns[n] for t in tables]) for n in tables[0].columns}
    households = [table.households for table in tables if table.households is not None]
    return Table(columns, np.concatenate(households) if len(households) == len(tables) else None)


def row_identities(tables: Mapping[Part, Table]) -> Identities:
    """One number for each row of each table; two rows share it when all their cells are equal."""
    sizes = [len(table) for table in tables.values()]
    # Quantities tell rows apart sooner than categories do.
    names = [*tables["members"].quantities, *tables["members"].categories]
    rough = [_rough_hashes(table, names) for table in tables.values()]
    ordered = np.sort(np.concatenate(rough))
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    # On a large table, nearly every row is alone with its hash and needs no closer look.
    unsure = [pd.Index(hashes).isin(repeated) for hashes in rough]
    columns = (
        np.concatenate([t.columns[name][r] for t, r in zip(tables.values(), unsure, strict=True)])
        for name in names
    )
    rows, firsts = np.flatnonzero(np.concatenate(unsure)), np.arange(sum(sizes))
    groups = group_equal_rows(columns, len(rows), comparable)
    firsts[rows] = rows[first_rows(groups)][groups]
    return dict(zip(tables, np.split(numbered_groups(firsts), np.cumsum(sizes)[:-1]), strict=True))


def _rough_hashes(table: Table, names: list[str]) -> Array:
    """From about three digits of each number, cut where no round number lies."""
    hashes = np.zeros(len(table), np.uint64)
    for block in slices(len(table), 1 << 15):
        for name in names:
            cells = table.columns[name][block]
            if cells.dtype.kind == "f":
                cells = (np.fmax(abs(cells), 0).view(np.uint64) + _ODD % (1 << 42)) >> 42
            hashes[block] = (hashes[block] + cells.astype(np.uint64)) * _ODD
    return hashes


def content_order(*tables: Table) -> Ints:
    """An order of these tables' rows that follows from their cells, however they were sorted."""

    def pooled(name: str) -> Array:
        cells = np.concatenate([table.columns[name] for table in tables])
        # Levels that only another table has must not shift the codes.
        return (np.bincount(cells) > 0).cumsum()[cells] if cells.dtype.kind == "i" else cells

    return np.argsort(row_hashes(map(pooled, tables[0].columns)), kind="stable")


def comparable(cells: Array, digits: int = 12) -> Array:
    """Cut to 12 digits, as R and Excel write fewer digits of the same number than Python does."""

    def cut(block: Floats) -> Floats:
        with np.errstate(all="ignore"):
            powers = np.floor(np.log10(np.abs(block))) + (1 - digits - _LEAST_POWER)
            unit = _TENS[np.fmin(np.fmax(powers, 0), len(_TENS) - 1).astype(np.intp)]
            return np.where(unit > 0, np.round(block / unit) * unit, block)

    return by_blocks(cut, cells) if cells.dtype.kind == "f" else cells


@dataclass(frozen=True)
class Input:
    """Which table was read. ``name`` is None for a DataFrame."""

    name: str | None
    rows: int
    sha256: str
    sheet: str | None = None
    # None when a row is a person, and for a release that has no person's key.
    people: int | None = None
    # Each of several linked tables, by name.
    tables: Mapping[str, "Input"] = field(default_factory=dict)

    @property
    def size(self) -> int:
        """In people."""
        return self.people or self.rows

    @property
    def is_flat(self) -> bool:
        """Whether it is one table with one row for each person, as a safer release needs."""
        return not self.tables and self.size == self.rows


@dataclass(frozen=True)
class Column:
    """``reason`` is a code that says why the column has its role."""

    name: str
    role: Role
    reason: str


@dataclass(frozen=True)
class Coverage:
    """How one column of the release was tested. All but the names are codes."""

    column: str
    state: State
    # Why it is harmless, declared or untested.
    reason: str | None = None
    # The real column that it was compared with, how that was found, and what the two needed.
    real: str | None = None
    matched_by: str | None = None
    changes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reading:
    """What the user has decided. ``decimal`` and ``date_order`` settle only what is left open."""

    roles: Mapping[str, str] = field(default_factory=dict)
    sheets: Mapping[Part, str] = field(default_factory=dict)
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    link: str | None = None
    # About the release: its headers to the real ones, and the user's declarations.
    match: Mapping[str, str] = field(default_factory=dict)
    made_up: tuple[str, ...] = ()
    # The columns whose lists of values the generator got from outside the data.
    public_values: tuple[str, ...] = ()
    holdout_unseen: bool = False
    # The dashboard had this release before the holdout was cut.
    predates_holdout: bool = False
    # The column whose value a person's rows share, or the statement that no two rows do.
    person: str | None = None
    rows_are_people: bool = False
    # The same key in other tables, as "table.column", where its values do not show it.
    person_keys: tuple[str, ...] = ()
    # The column whose value relatives share.
    household: str | None = None

    def __post_init__(self) -> None:
        if self.person is not None and self.rows_are_people:
            raise InputError("--person and --no-person contradict each other. Give one of them.")
        for role in self.roles.values():
            check_choice("role", role, ROLE_CHOICES)
        for part in self.sheets:
            check_choice("table", part, PARTS)
        if self.decimal is not None:
            check_choice("decimal", self.decimal, DECIMAL_MARKS)
        if self.date_order is not None:
            check_choice("date_order", self.date_order, DATE_ORDERS)

    def without_release(self) -> "Reading":
        """Return it without what the user said of one release, which says nothing of another."""
        return replace(self, link=None, match={}, made_up=(), public_values=())


@dataclass(frozen=True)
class Written:
    """Cells of one column as its file wrote them: personal data. Gaps are left out."""

    column: str
    part: Part
    nature: Nature
    # The distinct texts, and which of them each cell holds.
    texts: pa.Array
    codes: Ints
    # For each cell, its person in a real table, or its row in the release's file.
    owners: Ints
    # The real column that it is or is matched with.
    real: str | None
    # They are a whole real list about nobody, which would be the same whoever was a member.
    is_lookup: bool = False


@dataclass(frozen=True)
class Rows:
    """One table of a study of people, row by row. ``tables`` and ``real`` are as in ``Study``."""

    # Empty for a lone table.
    name: str
    tables: Mapping[Part, Table]
    real: Mapping[Part, Table]
    # The person of each row, as a row of the study. A release without the key has none.
    owners: Mapping[Part, Ints]
    times: tuple[str, ...]
    as_released: Mapping[str, Floats]
    # Its summaries that a shift of dates leaves as they are.
    undated: tuple[str, ...]


@dataclass(frozen=True)
class People:
    column: str
    # The members' keys: personal data.
    keys: pa.Array
    # Those that the release has.
    tables: tuple[Rows, ...]
    # The real column behind each summary; None for a count of rows.
    sources: Mapping[str, str | None]


@dataclass(frozen=True)
class Study:
    """Tables with the same columns, read the same way. Each real row is one person.

    With ``people``, it is their summary or, against a release without the key, one of their rows.
    """

    inputs: Mapping[Part, Input]
    reading: Reading
    columns: tuple[Column, ...]
    # Where the release is coarser, the real tables here are coarsened to match it.
    tables: Mapping[Part, Table]
    # Members and holdout as they were read, with the columns that the release lacks.
    real: Mapping[Part, Table]
    # For each categorical column, the label of each code; code 0 is the gap, and its label null.
    levels: Mapping[str, pa.Array]
    findings: tuple[Finding, ...]
    coverage: tuple[Coverage, ...] = ()
    # Released identifiers that number the rows, with how many members' identifiers each meets.
    row_numbers: Mapping[str, int] = field(default_factory=dict)
    # The release's quantities, before any change of scale.
    as_released: Mapping[str, Floats] = field(default_factory=dict)
    people: People | None = None
    # Empty unless a release was read from a file.
    written: tuple[Written, ...] = ()
    # For each released row, its row in the file, if a link column put them in another order.
    file_rows: Ints | None = None
    # The release's cells, by the real column that each is matched with.
    released: Mapping[str, Cells] = field(default_factory=dict)

    def source(self, name: str) -> str:
        """The real column behind a summary; any other column is its own."""
        return (self.people and self.people.sources.get(name)) or name

    @property
    def compared(self) -> list[str]:
        """The real columns that are set against the release."""
        tables = [rows.tables for rows in self.people.tables] if self.people else [self.tables]
        return [name for each in tables for name in each["members"].columns]

    @property
    def member_rows(self) -> Table:
        """What the release's rows would pair with, if they are avatars."""
        if (
            self.people
            and len(self.people.tables) == 1
            and "synthetic" not in self.people.tables[0].owners
        ):
            return self.people.tables[0].tables["members"]
        return self.tables["members"]

    def is_date(self, name: str) -> bool:
        return any(column.name == name and column.role == "date" for column in self.columns)

    def members_alone(self) -> "Study":
        inputs: dict[Part, Input] = {"members": self.inputs["members"]}
        tables: dict[Part, Table] = {"members": self.tables["members"]}
        return replace(self, inputs=inputs, tables=tables, real=tables, written=(), released={})

    def released_as(self, real: str) -> str:
        """Return the release's header for a real column, or its own name if there is not one."""
        headers = [entry.column for entry in self.coverage if entry.real == real]
        return headers[0] if len(headers) == 1 else real

    @property
    def is_compared(self) -> bool:
        """Whether there is a release, and any of its columns could be matched."""
        return "synthetic" in self.tables and Finding("nothing_matched") not in self.findings
