"""Recognises a release that counts people, where a release usually lists them."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import scipy

from mia_core.base import significance
from mia_core.base.arrays import Floats, Ints
from mia_core.base.findings import SMALLEST_GROUP, Finding
from mia_core.tables.cells import Cells
from mia_core.tables.headers import words
from mia_core.tables.parsing.numbers import parse_numbers
from mia_core.tables.table import Table, row_identities

_COUNTS = {
    "n",
    "nb",
    "count",
    "counts",
    "freq",
    "frequency",
    "effectif",
    "effectifs",
    "nombre",
    "total",
}
# Margins and totals add a few rows that are no cell of their own.
_DISTINCT = 0.9
# With its totals, a cross table counts each person this many times at most.
_MARGINS = 4
# Fewer cells are too often in the same order by chance.
_FEWEST_RANKED = 8
# How closely figures must follow the members' counts: for rows that are cells, and for any other.
_CORRELATION, _CLOSE_CORRELATION = 0.5, 0.9


def check_counts(
    members: Table, release: Table, columns: Mapping[str, Cells], matched: Collection[str]
) -> list[Finding]:
    """Return a finding if the released rows are cells, and some ``columns`` count their members.

    Those that are ``matched`` have the header of a real column.
    """
    is_short = 2 * len(release) <= len(members)
    numbers = {
        name: values
        for name, cells in columns.items()
        if (is_short or name not in matched) and (values := _numbers(cells)) is not None
    }
    others = [name for name in numbers if name not in matched]
    for cells, held in _cells(members, release) if numbers else ():
        is_distinct = len(np.unique(cells)) >= _DISTINCT * len(cells)
        found = [
            name
            for name, values in numbers.items()
            if name in others or (is_distinct and np.mean(values == held) >= 0.5)
            if (is_distinct and name in others and _is_named(name, held))
            or _follows(values, cells, held, is_plain=is_distinct and name in others)
        ]
        # A cross table spreads each count over several columns.
        totals = np.nansum([numbers[name] for name in others], axis=0)
        is_spread = len(others) > 1 and totals.sum() <= _MARGINS * held.sum()
        if is_spread and _follows(totals, cells, held, is_plain=False):
            found = others
        if found:
            return [_finding({name: numbers[name] for name in found}, held)]
    return []


def _finding(counts: Mapping[str, Floats], held: Ints) -> Finding:
    whole = [values for values in counts.values() if not (values[values == values] % 1).any()]
    cells = np.concatenate(whole or [held.astype(float)])
    small = int(((cells > 0) & (cells < SMALLEST_GROUP)).sum())
    return Finding(
        "table_of_counts", {"columns": list(counts), "cells": len(cells), "small": small}
    )


def _numbers(cells: Cells) -> Floats | None:
    """Return its numbers: 12 for "12 (0.8%)", and 1 for a cell that is withheld, as in "<5"."""
    values = cells.floats
    if values is None:
        texts = pc.replace_substring_regex(cells.texts, r"^\s*(\d+)\s*\(.*\)\s*$", r"\1")
        texts = pc.replace_substring_regex(texts, r"^\s*(<=?|≤)\s*(\d|1[01])\s*$", "1")
        values = parse_numbers(texts).values("point")[cells.codes]
    return values if np.isfinite(values).sum() >= max(3, len(values) / 4) else None


def _cells(members: Table, release: Table) -> Iterator[tuple[Ints, Ints]]:
    """Yield each released row's cell, and how many members that has.

    Later tries leave out the columns that could be figures of each cell, such as a mean.
    """
    repeating = [n for n, c in release.columns.items() if 2 * len(np.unique(c)) <= len(release)]
    for names in dict.fromkeys(
        [tuple(release.columns), tuple(repeating), tuple(release.categories)]
    ):
        if names:
            rows = row_identities(
                {"members": members.select(names), "synthetic": release.select(names)}
            )
            cells = rows["synthetic"]
            yield cells, np.bincount(rows["members"], minlength=cells.max() + 1)[cells]


def _is_named(name: str, held: Ints) -> bool:
    said = set(words(name))
    return bool(said & _COUNTS) and bool(np.mean(held > 0) >= 0.5)


def _follows(values: Floats, cells: Ints, held: Ints, *, is_plain: bool) -> bool:
    """Return whether each cell's mean rises with its members. A margin has none, and is skipped."""
    rows = pd.DataFrame({"values": values, "held": held})[np.isfinite(values) & (held > 0)]
    means, sizes = rows.groupby(cells[rows.index]).mean().to_numpy().T
    if len(means) < 3:
        return False
    if len(means) < _FEWEST_RANKED or not (np.ptp(means) and np.ptp(sizes)):
        return is_plain and 2 * len(means) >= len(cells) and bool((means == sizes).all())
    test = scipy.stats.spearmanr(means, sizes, alternative="greater")
    least = _CORRELATION if is_plain else _CLOSE_CORRELATION
    return bool(test.statistic > least and test.pvalue < significance.COUNTS)
