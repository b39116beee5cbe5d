"""Members whose rare values come together again, exactly, in one released row or person.

This finds a part of a row, such as a home's coordinates, and a history under another's key.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from mia_core.base import significance
from mia_core.base.arrays import Array, Floats, Ints, Mask, places_among
from mia_core.base.cores.once import once
from mia_core.base.cores.threads import in_threads
from mia_core.synthetic.disclosures.chance import chance_of, outsiders_explain
from mia_core.synthetic.disclosures.rarity import Spacing
from mia_core.synthetic.disclosures.real_people import RealRows
from mia_core.synthetic.disclosures.result import Disclosed
from mia_core.tables.table import comparable

# A value counts if at most so many others hold it, or fewer if that would make too many pairs.
_MOST_OTHERS = 20
_PAIRS, _PAIRS_A_ROW = 2_000_000, 10
# Pairs that score less only set the floor of the tail.
_LEAST_SCORE = -4


class CoincidenceSearch:
    """People are numbered as in ``table``, and the first ``members`` of them are members."""

    def __init__(self, table: RealRows, members: int) -> None:
        self._table, self._members = table, members
        self._sizes = np.bincount(table.people), np.bincount(table.released_people)
        self._tries = np.count_nonzero(self._sizes[0][:members]) * np.count_nonzero(self._sizes[1])

    def disclosed(self, tests: int, *, members_alone: bool = False) -> Iterator[Disclosed]:
        """Yield those whose values meet more than two real people's do."""
        released, real = self._pairs
        limit = self._members if members_alone else len(self._sizes[0])
        anyone = released.groupby("person")["score"].max()
        # Many faint matches are a matter for the attacks.
        if (matches := anyone[(anyone > 0) & (anyone.index < self._members)]).empty:
            return
        meetings = real.loc[real["other"] < limit, "score"].to_numpy()
        odds = 2 * self._tries / np.count_nonzero(self._sizes[0][:limit]) ** 2
        weigh = partial(chance_of, meetings=meetings, odds=odds)
        chance = weigh(matches.to_numpy())
        if tests * chance.p_value < significance.DISCLOSURE_SUSPECTED:
            found = matches.index[matches >= chance.threshold].to_numpy()
            is_certain = tests * chance.p_value < significance.DISCLOSURE
            sizes = self._members, len(self._sizes[0])
            is_usual = outsiders_explain(anyone[anyone > 0], sizes, weigh)
            yield Disclosed("values", None, found, is_certain, is_explained=is_usual)

    @once
    def _pairs(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The real people with the released ones, and with each other."""
        table = self._table
        columns = in_threads(
            lambda name: _Column(table.rows.columns[name], table.release.columns[name], table),
            table.rows.columns,
            rows=len(table.rows),
        )
        holders = np.concatenate([column.real.counts for column in columns])
        uses = np.concatenate([column.released.counts for column in columns])
        pairs = np.bincount(holders, holders * (holders + uses)).cumsum()
        budget = _PAIRS + _PAIRS_A_ROW * len(table.rows)
        most = min(_MOST_OTHERS, max(0, int(pairs.searchsorted(budget, "right")) - 3))
        most = _MOST_OTHERS if pairs[-1] <= budget else most
        released, real = (self._scored(columns, own, most) for own in (1, 2))
        return released, real[real["person"] < real["other"]]

    def _scored(self, columns: list["_Column"], own: int, most: int) -> pd.DataFrame:
        """Return the pairs that share several rare values. ``own`` of each pair are real."""
        ours, theirs, weights = [], [], []
        for column in columns:
            is_kept = (column.real.counts >= own) & (column.real.counts <= most + own)
            ours.append(column.real.among(is_kept))
            theirs.append(column.released.among(is_kept) if own == 1 else ours[-1])
            # However precise, one value alone is left to the other searches.
            weights.append(
                np.minimum(column.surprise(np.flatnonzero(is_kept), own), np.log(self._tries))
            )
        # The real part sums the weights, and the imaginary one counts them.
        both = sparse.diags_array(np.concatenate(weights) + 1j)
        held, met = _matrix(ours, self._sizes[0]), _matrix(theirs, self._sizes[own == 1])
        shared = sparse.coo_array(held.T @ both @ met)
        is_several = shared.data.imag > 1
        person = shared.row[is_several]
        other = shared.col[is_several]
        sums = shared.data[is_several]
        # People who have many rows have many tries.
        rows = self._sizes[0][person] * self._sizes[own == 1][other]
        scores = sums.real - sums.imag * np.log(rows) - np.log(self._tries)
        kept = np.flatnonzero(scores > _LEAST_SCORE)
        return pd.DataFrame({"person": person[kept], "other": other[kept], "score": scores[kept]})


@dataclass(frozen=True)
class _Holders:
    """How many people hold each value, and who they are, value after value."""

    counts: Ints
    people: Ints

    def among(self, is_kept: Mask) -> "_Holders":
        return _Holders(self.counts[is_kept], self.people[is_kept.repeat(self.counts)])


def _matrix(columns: list[_Holders], sizes: Ints) -> "sparse.csr_array[np.float32]":
    """Return a row for each value, which marks its holders among the people of these ``sizes``."""
    starts = np.concatenate([[0], *(column.counts for column in columns)]).cumsum()
    people = np.concatenate([column.people for column in columns])
    marks = np.ones(len(people), np.float32)
    return sparse.csr_array((marks, people, starts), (len(starts) - 1, len(sizes)))


class _Column:
    """Which real and released people hold each real value. A gap is no value."""

    def __init__(self, real: Array, released: Array, table: RealRows) -> None:
        self._rows, real, released = len(real), comparable(real), comparable(released)
        self._spacing = Spacing(real) if real.dtype.kind == "f" else None
        self._values = np.unique(real[np.isfinite(real) if self._spacing else real > 0])
        self.real = self._held(real, table.people)
        self.released = self._held(released, table.released_people)
        # A generator that clips piles rows up on its bounds, where they meet the same few members.
        self._piles = np.zeros(len(self._values))
        if self._spacing and np.isfinite(released).any():
            is_bound = np.isin(self._values, [np.nanmin(released), np.nanmax(released)])
            others = self.released.counts - 1
            self._piles = is_bound * others * len(real) / len(released)

    def surprise(self, places: Ints, own: int) -> Floats:
        """Return minus the log of the chance that a stranger's row has each of these values."""
        least: Floats | int = 1
        if self._spacing and len(places):
            least = self._spacing.expected(self._values[places], np.zeros(len(places)))
            least = np.maximum(least, self._piles[places]) if own == 1 else least
        return np.asarray(np.log(self._rows / np.maximum(self.real.counts[places] - own, least)))

    def _held(self, cells: Array, people: Ints) -> _Holders:
        places, size = places_among(cells, self._values), people.max() + 1
        pairs = np.sort((places * size + people)[places < len(self._values)])
        places, people = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], size)
        return _Holders(np.bincount(places, minlength=len(self._values)), people.astype(np.int32))
