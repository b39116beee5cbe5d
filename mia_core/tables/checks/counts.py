"""Recognises a release that counts people, where a release usually lists them."""

from collections.abc import Iterator, Mapping

import numpy as np
import scipy

from mia_core.base import significance
from mia_core.base.arrays import Floats, Ints
from mia_core.base.findings import SMALLEST_GROUP, Finding
from mia_core.tables.cells import Cells
from mia_core.tables.headers import words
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
_CORRELATION = 0.5


def check_counts(members: Table, release: Table, unmatched: Mapping[str, Cells]) -> list[Finding]:
    """Return a finding if each released row is a cell, and other columns count its members.

    ``unmatched`` are the released columns that no real column has the header of.
    """
    numbers = {
        name: values for name, cells in unmatched.items() if (values := _numbers(cells)) is not None
    }
    for held in _members_by_cell(members, release) if numbers else ():
        if counts := {name: v for name, v in numbers.items() if _counts(name, v, held)}:
            whole = [
                values for values in counts.values() if not (values[values == values] % 1).any()
            ]
            cells = np.concatenate(whole or [held.astype(float)])
            small = int(((cells > 0) & (cells < SMALLEST_GROUP)).sum())
            said = {"columns": list(counts), "cells": len(cells), "small": small}
            return [Finding("table_of_counts", said)]
    return []


def _numbers(cells: Cells) -> Floats | None:
    """Return its numbers, with a gap for a cell that is withheld, as in "<5"."""
    values = (
        cells.floats if cells.floats is not None else cells.numbers.values("point")[cells.codes]
    )
    return values if np.isfinite(values).sum() >= max(3, len(values) / 4) else None


def _members_by_cell(members: Table, release: Table) -> Iterator[Ints]:
    """Yield how many members each released row has, if those rows are distinct cells.

    The second try leaves out the columns that could be figures of each cell, such as a mean.
    """
    repeating = [n for n, c in release.columns.items() if 2 * len(np.unique(c)) <= len(release)]
    for names in dict.fromkeys(
        [tuple(release.columns), tuple(repeating), tuple(release.categories)]
    ):
        if names:
            rows = row_identities(
                {"members": members.select(names), "synthetic": release.select(names)}
            )
            if len(np.unique(rows["synthetic"])) >= _DISTINCT * len(release):
                size = rows["synthetic"].max() + 1
                yield np.bincount(rows["members"], minlength=size)[rows["synthetic"]]


def _counts(name: str, values: Floats, held: Ints) -> bool:
    is_known = np.isfinite(values)
    values, held = values[is_known], held[is_known]
    if not _COUNTS.isdisjoint(words(name)) and np.mean(held > 0) >= 0.5:
        return True
    if not (np.ptp(values) and np.ptp(held)):
        return bool((values == held).all() and held.any())
    test = scipy.stats.spearmanr(values, held, alternative="greater")
    return bool(test.statistic > _CORRELATION and test.pvalue < significance.COUNTS)
