"""Finds the person's key in one table by its values, whatever its header."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
import scipy

from mia_core.base import significance
from mia_core.base.arrays import Floats, Ints, Mask
from mia_core.tables import spelling
from mia_core.tables.cells import Cells
from mia_core.tables.column_names import Field
from mia_core.tables.headers import words
from mia_core.tables.reading.read import RawTable
from mia_core.tables.values import roles

_FEWEST_REPEATED, _MOST_PAIRS = 20, 400
# So many pairs show that most columns change too often.
_FIRST_LOOK = 60
# Typing errors change this share of what should stay the same.
_STEADY = 0.03
# The least correlation between someone's ages at two visits.
_AGEING = 0.3
# Equal rows are someone listed twice, so this share of the pairs must differ somewhere.
_DIFFERENT = 0.5
# A column with this share of a key's values is the same key, but for coincidences.
_SAME_KEY = 0.9
# With nothing steady to go by, a key must be this many numbers, this evenly spread.
_FEWEST_RUNS, _EVEN = 100, 0.1


@dataclass(frozen=True)
class _Candidate:
    header: str
    values: int
    steady: frozenset[str]


def key_by_content(table: RawTable, left_out: Collection[str] = ()) -> str | None:
    """Return a column of many values that repeat, within which other columns stay the same.

    Of a stay's key and its patient's, it is the patient's.
    """
    repeats = {
        header: rows
        for header in table.columns
        if header not in left_out and (rows := _repeats_of(table, header))
    }
    if not repeats:
        return None
    others = _Others(table, np.unique(np.concatenate([np.ravel(r) for r in repeats.values()])))
    found = [c for header, rows in repeats.items() if (c := _as_key(table, header, rows, others))]
    best = None
    for each in sorted(found, key=lambda each: -each.values):
        if best is None or (each.header in best.steady and each.values < _SAME_KEY * best.values):
            best = each
    return best.header if best else None


class _Others:
    """All the columns at some rows, read once: a wide table may have thousands of keys to try."""

    def __init__(self, table: RawTable, rows: Ints) -> None:
        self._rows, self._names = rows, list(table.columns)
        self._values = np.column_stack([_values(cells, rows) for cells in table.columns.values()])
        self._is_personal = np.array(
            [bool(roles.own_traits([name])) or "age" in words(name) for name in self._names]
        )

    def differ(self, first: Ints, last: Ints) -> Mask:
        """Return, by pair of rows and column, whether both are filled and differ."""
        ours, theirs = (self._values[self._rows.searchsorted(rows)] for rows in (first, last))
        return np.asarray((ours < theirs) | (ours > theirs))

    def telling(self, first: Ints, last: Ints) -> dict[str, tuple[Floats, Floats]]:
        """Return the pairs of the columns that may be steady, or that name a trait or an age."""
        changes = self.differ(first[:_FIRST_LOOK], last[:_FIRST_LOOK]).sum(axis=0)
        kept = np.flatnonzero(self._is_personal | (changes <= _STEADY * len(first)))
        ours, theirs = (self._rows.searchsorted(rows) for rows in (first, last))
        return {self._names[at]: (self._values[ours, at], self._values[theirs, at]) for at in kept}


def _repeats_of(table: RawTable, header: str) -> tuple[Ints, Ints] | None:
    """Return pairs of rows that share a value of this column, if it could be a key."""
    cells = table.columns[header]
    if roles.is_named_as_measure(header) or (
        cells.floats is not None and not roles.is_whole(cells)
    ):
        return None
    if len(cells.texts) < _FEWEST_REPEATED:
        return None
    rows = _first_and_last_rows(cells)
    return rows if len(rows[0]) >= _FEWEST_REPEATED and _may_name_someone(table, header) else None


def _as_key(
    table: RawTable, header: str, rows: tuple[Ints, Ints], others: _Others
) -> _Candidate | None:
    cells = table.columns[header]
    pairs = {name: pair for name, pair in others.telling(*rows).items() if name != header}
    steady = {name: pair[0] for name, pair in pairs.items() if _is_steady(*pair)}
    if not (steady or _counts_runs(cells)) or others.differ(*rows).any(axis=1).mean() < _DIFFERENT:
        return None
    traits = roles.own_traits([name for name, (values, _) in pairs.items() if _varies(values)])
    ages = [pair for name, pair in pairs.items() if "age" in words(name) and _varies(pair[0])]
    # "hospital_number" may be a patient's, but only both a sex and a birth show it.
    if len(traits) < 2 and (roles.is_named_as_shared(header) or _are_strangers(ages)):
        return None
    if traits:
        is_key = steady.keys() >= set(traits) and (
            any(_is_shared(steady[name]) for name in traits) or any(_unrelated(steady))
        )
    else:
        # A diagnosis or a drug has steady columns too, but comes with its label.
        same = [header, *(name for name, values in steady.items() if not _is_shared(values))]
        is_code = any(_is_label(table, name) for name in same)
        is_key = not is_code and (any(_unrelated(steady)) or _counts_runs(cells))
    return _Candidate(header, int((~cells.may_be_gap).sum()), frozenset(steady)) if is_key else None


def _may_name_someone(table: RawTable, header: str) -> bool:
    cells = table.columns[header]
    content = roles.content_of(Field(header, {"members": cells}, {"members": table}))
    is_filled = 2 * cells.filled() > len(cells) and not roles.is_named_as_trait(header)
    return is_filled and (content == "text" or (content == "numbers" and roles.is_whole(cells)))


def _first_and_last_rows(cells: Cells) -> tuple[Ints, Ints]:
    """Return two rows for each of some values that repeat."""
    repeated = np.flatnonzero((cells.counts > 1) & ~cells.may_be_gap)
    repeated = np.random.default_rng(0).permutation(repeated)[:_MOST_PAIRS]
    rows = np.arange(len(cells))
    first, last = np.zeros((2, len(cells.texts)), dtype=np.int64)
    first[cells.codes[::-1]], last[cells.codes] = rows[::-1], rows
    return first[repeated], last[repeated]


def _values(cells: Cells, rows: Ints) -> Floats:
    """Return a number for each row's value, or NaN for a gap."""
    if cells.floats is not None:
        return cells.floats[rows]
    return np.where(cells.may_be_gap[cells.codes[rows]], np.nan, cells.codes[rows])


def _varies(values: Floats) -> bool:
    return pd.Series(values).nunique() > 1


def _are_strangers(ages: list[tuple[Floats, Floats]]) -> bool:
    """Return whether the two rows' ages have little to do with each other."""
    return bool(ages) and all(pd.Series(a).corr(pd.Series(b)) < _AGEING for a, b in ages)


def _is_steady(first: Floats, last: Floats) -> bool:
    """Return whether the two rows agree, where rows of different values would not."""
    is_known = ~np.isnan(first + last)
    pairs, changes = int(is_known.sum()), int((first != last)[is_known].sum())
    if pairs < _FEWEST_REPEATED or changes > _STEADY * pairs:
        return False
    chance = 1 - (pd.Series(first[is_known]).value_counts(normalize=True) ** 2).sum()
    is_rare = changes <= chance * pairs / 5
    return bool(is_rare and scipy.stats.binom.cdf(changes, pairs, chance) < significance.STEADY)


def _is_shared(values: Floats) -> bool:
    """A column with a value for each key would be the key under another form, such as its label."""
    return bool(pd.Series(values).nunique() < _SAME_KEY * (values == values).sum())


def _is_label(table: RawTable, header: str) -> bool:
    cells = table.columns[header]
    if cells.floats is not None or roles.is_named_as_detail(header):
        return False
    return bool(spelling.matches(cells.folded[:_MOST_PAIRS], r"\pL \pL").mean() > 0.5)


def _unrelated(steady: dict[str, Floats]) -> Iterator[bool]:
    """Yield, for two steady columns, whether neither follows from the other.

    A person's sex and birth year do not, where a town's county and region do.
    """
    shared = [values for values in steady.values() if _is_shared(values)]
    for pair in combinations(shared, 2):
        both = pd.DataFrame(dict(enumerate(pair))).dropna()
        yield bool(both.nunique().max() < _SAME_KEY * len(both.drop_duplicates()))


def _counts_runs(cells: Cells) -> bool:
    """Return whether it numbers runs of rows, as in a table of events that tells nothing else."""
    runs = 1 + np.count_nonzero(np.diff(cells.codes))
    numbers = cells.numbers.point[~cells.may_be_gap]
    if runs != len(cells.texts) or runs < _FEWEST_RUNS or not np.isfinite(numbers).all():
        return False
    # A measure by which the table was sorted would crowd around its usual values.
    spread = scipy.stats.kstest(
        cells.numbers.point[cells.codes], "uniform", (numbers.min(), np.ptp(numbers))
    )
    return bool(spread.statistic < _EVEN and (cells.counts == 1).any())
