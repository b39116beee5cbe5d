"""For every candidate, the row most like theirs in the release and among the other candidates.

No step compares all pairs, so it runs on everyone at any size.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mia_core.base.arrays import Array, Floats, Ints, Mask, cell_hashes
from mia_core.base.cores.threads import in_threads, slices
from mia_core.base.options import DEFAULT_NCP
from mia_core.space.encoding import Scale
from mia_core.space.neighbours import nearest, nearest_others
from mia_core.space.projection import Projection
from mia_core.tables.table import Table, comparable, stack

_SHORTLIST = 2
_MOST_OWN_ROWS = 6
# A near-copy may differ in one column of so many, and elsewhere by this many standard deviations.
_COLUMNS_A_CHANGE = 16
_TOLERANCE = 0.05
# In a shorter row, one column is too much of the person.
_FEWEST_FOR_A_CHANGE = 4
# It must also be a hundred times less likely by chance than the closest rival.
_LEAST_LEAD = math.log(100)
_CELLS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Linkage:
    """``lead`` is how much better the release matches each candidate than the others do."""

    lead: Floats
    is_near_copied: Mask
    # The same with the roles swapped, which shows how often real people are that alike.
    has_twin: Mask
    # Each candidate's closest released row and closest other person's row, or -1.
    closest_released: Ints
    closest_real: Ints
    # The weights of those two matches.
    weights: Floats


def link(
    candidates: Table,
    release: Table,
    ranks: Mapping[str, tuple[Floats, Floats]],
    projection: Projection,
    owners: Ints | None,
) -> Linkage:
    """A person's other rows are no rivals: they may repeat nearly all of this one."""
    size, both = len(candidates), stack(candidates, release)
    agreement, everyone = _Agreement(both, size, ranks), np.arange(size)
    real, released = (projection.project(table, DEFAULT_NCP) for table in (candidates, release))
    pairs = [(0, everyone, size + rows) for rows in nearest(real, released, _SHORTLIST).rows.T]
    owners = everyone if owners is None else owners
    own_rows = min(int(np.bincount(owners).max()) - 1, _MOST_OWN_ROWS)
    rivals = nearest_others(real, _SHORTLIST + own_rows).rows
    is_other = owners[rivals] != owners[:, None]
    places = is_other.cumsum(axis=1) * is_other
    for place in range(1, _SHORTLIST + 1):
        rows, slots = np.nonzero(places == place)
        pairs.append((1, rows, rivals[rows, slots]))
    weights, partners = np.zeros((2, size)), np.full((2, size), -1)
    for side, rows, others in (*pairs, *_equal_but_for_one(both, owners)):
        found = agreement.weights(rows, others)
        better = np.flatnonzero(found > weights[side, rows])
        weights[side, rows[better]], partners[side, rows[better]] = found[better], others[better]
    lead = weights[0] - weights[1]
    return Linkage(
        lead=lead,
        is_near_copied=is_near(both, partners[0], lead >= _LEAST_LEAD),
        has_twin=is_near(both, partners[1], -lead >= _LEAST_LEAD),
        closest_released=np.where(partners[0] < 0, -1, partners[0] - size),
        closest_real=partners[1],
        weights=weights,
    )


class _Agreement:
    """Record linkage's weight: minus the log of the chance to agree that well in each column."""

    def __init__(self, both: Table, size: int, ranks: Mapping[str, tuple[Floats, Floats]]) -> None:
        def read(name: str) -> tuple[Array, Array]:
            cells = both.columns[name]
            codes = pd.factorize(cells[:size], use_na_sentinel=False)[0]
            # Levels, and a gap and a value, are at least 1 apart: as far as ranks can be.
            places = np.concatenate(ranks[name]) if name in ranks else cells
            places = np.where(np.isnan(cells), -1, places)
            return places.astype(np.float32), (np.bincount(codes) / size).astype(np.float32)[codes]

        self._places, self._shares = map(
            np.column_stack, zip(*in_threads(read, both.columns, rows=size), strict=True)
        )

    def weights(self, rows: Ints, others: Ints) -> Floats:
        def weigh(block: slice) -> Array:
            chances = 2 * abs(
                self._places.take(rows[block], 0) - self._places.take(others[block], 0)
            )
            chances += self._shares.take(rows[block], 0)
            return np.asarray(-np.log(np.minimum(chances, 1)).sum(axis=1))

        blocks = slices(len(rows), _CELLS_AT_ONCE // self._shares.shape[1])
        return np.concatenate([np.zeros(0), *in_threads(weigh, blocks)])


def _equal_but_for_one(both: Table, owners: Ints) -> Iterator[tuple[int, Ints, Ints]]:
    """Candidates, each with a released row (side 0) or another candidate (1) that equals it
    once a column is left out. On a wide table, a sixteenth of the columns is left out at a time."""
    parts = np.zeros((min(len(both.columns), _COLUMNS_A_CHANGE), len(both)), dtype=np.uint64)
    for place, cells in enumerate(both.columns.values()):
        parts[place % len(parts)] += cell_hashes(comparable(cells), place)
    whole = parts.sum(axis=0)

    def partners(part: Array) -> list[tuple[int, Ints, Ints]]:
        keys = whole - part
        ordered = np.sort(keys)
        shared = np.flatnonzero(pd.Series(keys).isin(ordered[1:][ordered[1:] == ordered[:-1]]))
        groups = pd.factorize(keys[shared])[0]
        real = shared.searchsorted(len(owners))
        rows, own = shared[:real], groups[:real]
        first, last, released = np.full((3, len(shared)), -1)
        first[own[::-1]], last[own], released[groups[real:]] = rows[::-1], rows, shared[real:]
        rivals = np.where(owners[first[own]] == owners[rows], last[own], first[own])
        found, kept = (released[own], rivals), (released[own] >= 0, owners[rivals] != owners[rows])
        return [(side, rows[k], found[side][k]) for side, k in enumerate(kept)]

    for pairs in in_threads(partners, parts, rows=len(both)):
        yield from pairs


def is_near(both: Table, partners: Ints, leads: Mask) -> Mask:
    """Return which of the candidates that ``leads`` marks differ from their partner in a detail."""
    rows, width = np.flatnonzero(leads), len(both.columns)
    allowed = math.ceil(width / _COLUMNS_A_CHANGE) if width >= _FEWEST_FOR_A_CHANGE else 0
    changes = np.zeros(len(rows), dtype=int)
    for cells in both.columns.values():
        if not len(rows):
            break
        ours, theirs = cells[rows], cells[partners[rows]]
        agrees = ours == theirs
        if cells.dtype.kind == "f":
            if scale := Scale.fit(cells[: len(leads)]):
                agrees = abs(scale.apply(ours) - scale.apply(theirs)) <= _TOLERANCE
            agrees = np.where(
                np.isnan(ours) | np.isnan(theirs), np.isnan(ours) & np.isnan(theirs), agrees
            )
        changes += ~agrees
        rows, changes = rows[changes <= allowed], changes[changes <= allowed]
    return np.bincount(rows, minlength=len(leads)) > 0
