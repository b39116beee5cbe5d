"""Recognises a release of the members' own rows, and counts its equivalence classes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy
from scipy import special

from mia_core.base import significance
from mia_core.base.arrays import Array, Ints, group_equal_rows
from mia_core.base.findings import SMALLEST_GROUP, Finding
from mia_core.synthetic.copies.boxes import members_in_classes
from mia_core.tables.cells import Cells
from mia_core.tables.table import Rows, Study, Table, comparable, row_identities, stack
from mia_core.tables.values.levels import level_keys

# The share of its rows, and of what chance gives, that an extract may have beyond the members'.
_TOLERANCE = 0.1
# If some columns were altered, whole rows must still be the members' this much more than by chance.
_STILL_COPIED = 0.25


@dataclass(frozen=True)
class Extract:
    """Classes are the released people who have the same values in ``columns``."""

    k: int
    unique: int
    # The people in a class that has one value of a ``sensitive`` column. None without any.
    homogeneous: int | None
    columns: tuple[str, ...]
    sensitive: tuple[str, ...]
    # Those in which some of the real values were changed.
    altered: tuple[str, ...]

    def findings(self, *, is_sensitive_named: bool) -> list[Finding]:
        """Return what it means for the verdict. Only real values give someone away for sure."""
        values = {"k": self.k, "unique": self.unique, "altered": self.altered}
        found = [Finding("real_rows", values)]
        if self.unique and set(self.altered).isdisjoint(self.columns):
            found.append(Finding("alone_in_class", {"people": self.unique}))
        if self.homogeneous:
            is_sure = is_sensitive_named and not self.altered
            values = {"people": self.homogeneous, "columns": self.sensitive}
            found.append(Finding("value_read_off" if is_sure else "value_shared", values))
        return found


@dataclass(frozen=True)
class RealRows:
    """A released table whose rows are the members' own, but for the ``altered`` columns."""

    columns: tuple[str, ...]
    altered: tuple[str, ...]
    # Each row's person, if the release has their key.
    people: Ints | None


def find_real_rows(study: Study) -> list[RealRows]:
    """Return the release's tables if they hold real rows, at whatever coarseness, or else none."""
    found = []
    for rows in study.people.tables if study.people else (study,):
        members, release = rows.tables["members"], rows.tables["synthetic"]
        if not release.columns:
            continue
        altered = _altered_columns(members, release)
        if altered is None and _is_extract_otherwise(rows):
            altered = ()
        if altered is not None:
            people = rows.owners.get("synthetic") if isinstance(rows, Rows) else None
            prefix = f"{rows.name}." if isinstance(rows, Rows) and rows.name else ""
            names = tuple(name for name in study.released if name.startswith(prefix))
            found.append(RealRows(names, altered, people))
        elif _overflow(members, release).rows > _TOLERANCE * len(release):
            return []
    return found


def describe(
    study: Study, tables: Sequence[RealRows], known: Sequence[str], sensitive: Sequence[str]
) -> Extract | None:
    """Return the classes of the table that has most of the known columns, as its file writes them.

    Unless they are named, the known columns are all but the sensitive ones, and the reverse.
    """

    def known_in(table: RealRows) -> list[str]:
        return [n for n in table.columns if (n in known if known else n not in sensitive)]

    if not tables:
        return None
    table = max(tables, key=lambda each: len(known_in(each)))
    columns, size = known_in(table), len(study.released[table.columns[0]])
    guessed = [n for n in table.columns if n not in columns and (n in sensitive or not sensitive)]
    classes = group_equal_rows(
        [np.zeros(size), *(_codes(study.released[n]) for n in columns)], size
    )
    people = np.arange(size) if table.people is None else table.people
    sizes = _distinct_by_class(people, classes)
    is_read_off = np.zeros(size, dtype=bool)
    for name in guessed:
        is_read_off |= _distinct_by_class(_codes(study.released[name]), classes) == 1
    return Extract(
        k=int(sizes.min()),
        unique=len(np.unique(people[sizes == 1])),
        homogeneous=len(np.unique(people[is_read_off])) if guessed else None,
        columns=tuple(columns),
        sensitive=tuple(guessed),
        altered=table.altered,
    )


def _codes(cells: Cells) -> Ints:
    if cells.floats is not None:
        return pd.factorize(cells.floats, use_na_sentinel=False)[0]
    return np.asarray(level_keys(cells).dictionary_encode().indices, np.int64)[cells.codes]


def _distinct_by_class(values: Ints, classes: Ints) -> Ints:
    """Return, for each row, how many different values its class has."""
    return np.asarray(pd.Series(values).groupby(classes).transform("nunique"))


def _altered_columns(members: Table, release: Table) -> tuple[str, ...] | None:
    """Return none if all the rows are real, and None if they cannot be said to be."""
    release = _without_suppressed(members, release)
    if len(release) > (1 + _TOLERANCE) * len(members):
        return None
    if (whole := _overflow(members, release)).is_extract:
        return ()
    if whole.rows > (1 - _STILL_COPIED) * whole.expected_rows:
        return None

    def beyond(names: Iterable[str]) -> _Overflow:
        kept = list(names)
        return _overflow(members.select(kept), release.select(kept))

    intact = [name for name in release.columns if not beyond([name]).rows]
    fewest = max(2, len(release.columns) / 2)
    # Values that were swapped between people keep their counts, and show only beside others.
    while len(intact) > fewest and beyond(intact).rows:
        intact.remove(min(intact, key=lambda name: beyond({*intact} - {name}).rows))
    is_extract = len(intact) >= fewest and beyond(intact).is_extract
    return tuple(name for name in release.columns if name not in intact) if is_extract else None


def _is_extract_otherwise(rows: Study | Rows) -> bool:
    """Return whether the rows are the whole cohort's, or the members' in uneven ranges."""
    members, release = rows.tables["members"], rows.tables["synthetic"]
    is_near = "holdout" in rows.tables and 2 * _overflow(members, release).rows < len(release)
    if is_near and _overflow(stack(members, rows.tables["holdout"]), release).is_extract:
        return True
    counts = members_in_classes(rows) if isinstance(rows, Study) else None
    if counts is None:
        return False
    real, released = counts
    # Classes that overlap count a member several times, which leaves other people more room too.
    share = min(len(release) / (len(release) + len(members)), released.sum() / np.sum(counts))
    return _Overflow(real, released, share).is_extract


def _without_suppressed(members: Table, release: Table) -> Table:
    """Leave out the rows with a suppressed cell: the one value of a column that no member has."""
    is_kept = np.ones(len(release), dtype=bool)
    for name, cells in release.columns.items():
        is_new = ~pd.Index(comparable(cells)).isin(_distinct(members.columns[name]))
        if len(_distinct(cells[is_new])) == 1:
            is_kept &= ~is_new
    is_enough = is_kept.sum() >= max(SMALLEST_GROUP, len(release) / 2)
    return release.take(np.flatnonzero(is_kept)) if is_enough and not is_kept.all() else release


def _distinct(cells: Array) -> Array:
    return pd.unique(comparable(cells))


class _Overflow:
    """How far a release has more people of one kind than the members have.

    An extract never has. Other people, or generated ones, soon do.
    """

    def __init__(self, real: Ints, released: Ints, share: float) -> None:
        """The counts are by kind. ``share`` is that of released rows among all, by chance."""
        self._size, self._share = int(released.sum()), share
        self._once, self._twice = int((real == 1).sum()), int((real == 2).sum())
        self._real, self._released = real[released > 0], released[released > 0]
        self.rows = int(np.maximum(self._released - self._real, 0).sum())
        # Good and Turing: a new row is unlike any member's as often as a member's is.
        self.expected_rows = self._size * self._once / max(1, real.sum())

    @property
    def is_extract(self) -> bool:
        if self.rows > _TOLERANCE * self._size:
            return False
        # By chance, each person of a kind would be in either table, as their sizes have it.
        both, law = self._real + self._released, scipy.stats.binom
        is_released = law.sf(0, both, self._share)
        expected = np.sum(law.sf(both // 2, both, self._share) / is_released)
        # Rows that meet one member come with rows that meet none, in a ratio that the members show.
        # On a coarse table those counts are small, so each is taken at its least telling.
        once, twice = self._once - 3 * self._once**0.5, self._twice + 3 * self._twice**0.5 + 3
        unseen = (self._real == 1).sum() * once / (2 * twice)
        expected, found = (
            min(max(expected, unseen), self._size),
            (self._released > self._real).sum(),
        )
        if found > _TOLERANCE * expected:
            return False
        # With few kinds, it is counts that are exactly the members' that chance cannot give.
        is_equal = self._real == self._released
        equal = (law.logpmf(self._released, both, self._share) - np.log(is_released))[
            is_equal
        ].sum()
        ways = special.betaln(1 + is_equal.sum(), 1 + (~is_equal).sum()) + np.log(len(both) + 1)
        chances = scipy.stats.poisson.logcdf(found, expected), equal - ways
        return bool(min(chances) < np.log(significance.REAL_ROWS))


def _overflow(members: Table, release: Table) -> _Overflow:
    rows = row_identities({"members": members, "synthetic": release})
    size = 1 + max(int(each.max()) for each in rows.values())
    real, released = (np.bincount(each, minlength=size) for each in rows.values())
    return _Overflow(real, released, len(release) / (len(release) + len(members)))
