"""Array types, and the grouping of equal rows."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mia_core.base.cores.threads import in_threads, slices

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.signedinteger[Any]]
Mask: TypeAlias = NDArray[np.bool_]

_ROWS_A_BLOCK = 1 << 15


def by_blocks(work: Callable[..., Array], *columns: Array) -> Array:
    """Return ``work(*columns)``, where each row's result depends on that row alone.

    Blocks stay in the processor's cache, and share the cores.
    """
    if len(columns[0]) <= _ROWS_A_BLOCK:
        return work(*columns)
    blocks = slices(len(columns[0]), _ROWS_A_BLOCK)
    return np.concatenate(in_threads(lambda block: work(*(c[block] for c in columns)), blocks))


def group_equal_rows(
    columns: Iterable[Array], rows: int, key: Callable[[Array], Array] = np.asarray
) -> Ints:
    """Number the distinct rows in order of first appearance. A gap equals a gap."""
    # A row that is already alone in its group needs no further look.
    unsure, groups = np.arange(rows), np.zeros(rows, dtype=np.int64)
    for column in columns:
        cells = column if len(unsure) == rows else column[unsure]
        codes, values = pd.factorize(key(cells), use_na_sentinel=False)
        groups, distinct = pd.factorize(groups * len(values) + codes)
        if 4 * len(distinct) > len(unsure):
            is_shared = np.bincount(groups)[groups] > 1
            unsure, groups = unsure[is_shared], groups[is_shared]
        if not len(unsure):
            break
    groups = pd.factorize(groups)[0]
    firsts = np.arange(rows)
    firsts[unsure] = unsure[first_rows(groups)][groups]
    return numbered_groups(firsts)


def numbered_groups(firsts: Ints) -> Ints:
    """From the first row of each row's group to its number, in order of first appearance."""
    numbers: Ints = np.cumsum(firsts == np.arange(len(firsts))) - 1
    return numbers[firsts]


def first_rows(groups: Ints) -> Ints:
    """The first row of each group, for groups numbered in order of first appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1))


def places_among(cells: Array, values: Array) -> Ints:
    """Return each cell's place among these sorted values, or their number if it is none of them."""
    # Each distinct cell is looked up once, and in order, which is faster.
    distinct, codes = np.unique(cells, return_inverse=True)
    places = values.searchsorted(distinct)
    return np.where(np.append(values, np.nan)[places] == distinct, places, len(values))[codes]


def mid_ranks(values: Array) -> Floats:
    """Return the ranks from 1, shared by ties, as `rankdata` of `scipy.stats` does. Loading that
    module would take half a second of every worker."""
    _distinct, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[places])


def cell_hashes(cells: Array, column: int) -> Array:
    """Hashes that add up to one of the row. Equal numbers, and all gaps, share theirs."""

    def hashed(block: Array) -> Array:
        bits = np.where(block == block, block + 0.0, np.nan).view(np.uint64)
        # The second round keeps the same value in two columns from cancelling out.
        return pd.util.hash_array(pd.util.hash_array(bits) + np.uint64(column))

    return by_blocks(hashed, cells)


def row_hashes(columns: Iterable[Array]) -> Array:
    hashes = (cell_hashes(cells, place) for place, cells in enumerate(columns))
    return np.asarray(sum(hashes, np.uint64(0)))
