"""Counts the members whom each class of a generalised table could stand for.

Mondrian and local recoding give each class its own ranges, so no one set of bands describes them.
"""

from collections.abc import Callable
from fnmatch import fnmatchcase

import numpy as np

from mia_core.base.arrays import Floats, Ints, Mask, first_rows, group_equal_rows
from mia_core.tables.cells import Cells
from mia_core.tables.matching.forms.intervals import Intervals, read_intervals
from mia_core.tables.table import Study
from mia_core.tables.values.levels import level_keys

# More classes would only make a sure answer surer.
_MOST_CLASSES = 400
# From a released row and some members, to those of them whose value its cell covers.
_Covers = Callable[[int, Ints], Mask]


def members_in_classes(study: Study) -> tuple[Ints, Ints] | None:
    """Return how many members and released rows some classes have, or None without any range."""
    real = study.real["members"]
    columns = {name: cells for name, cells in study.released.items() if name in real.columns}
    ranges = {name: read_intervals(cells) for name, cells in columns.items()}
    numbers = {name: _numbers(study, name) for name, each in ranges.items() if each}
    ranges = {name: ranges[name] for name, values in numbers.items() if np.isfinite(values).any()}
    if not any(each and (each.lows < each.highs).any() for each in ranges.values()):
        return None
    tests = [_covers(study, name, cells, ranges.get(name)) for name, cells in columns.items()]
    size = len(next(iter(columns.values())))
    classes = group_equal_rows([cells.codes for cells in columns.values()], size)
    rows = np.random.default_rng(0).permutation(first_rows(classes))[:_MOST_CLASSES]
    counts = []
    for row in rows:
        inside = np.arange(len(real))
        for covers in tests:
            inside = inside[covers(row, inside)]
        counts.append(len(inside))
    return np.array(counts), np.bincount(classes)[classes[rows]]


def _labels(study: Study, name: str) -> Cells:
    return Cells.from_texts(study.levels[name].fill_null(""))


def _numbers(study: Study, name: str) -> Floats:
    """Return the members' values, which may be codes such as postcodes, or NaN for words."""
    real = study.real["members"]
    if name not in real.categories:
        return real.columns[name]
    labels = _labels(study, name)
    return np.take(labels.numbers.point[labels.codes], real.columns[name])


def _covers(study: Study, name: str, cells: Cells, ranges: Intervals | None) -> _Covers:
    if ranges is None and name in study.real["members"].categories:
        return _by_label(cells, _labels(study, name), study.real["members"].columns[name])
    real = _numbers(study, name)
    if ranges is None:
        lows = highs = cells.numbers.point[cells.codes]
    else:
        lows, highs = ranges.lows[ranges.codes], ranges.highs[ranges.codes]
    # A cell that is no number stands for the real gaps or, without any, is suppressed.
    is_hidden = np.isnan(real) | ~np.isnan(real).any()

    def covers(row: int, members: Ints) -> Mask:
        if np.isnan(lows[row]):
            return np.take(is_hidden, members)
        return np.asarray((real[members] >= lows[row]) & (real[members] <= highs[row]))

    return covers


def _by_label(cells: Cells, labels: Cells, real: Ints) -> _Covers:
    """Stars stand for anything, as in "75***"."""
    released, keys = level_keys(cells).to_pylist(), level_keys(labels).take(labels.codes)
    names = keys.to_numpy(zero_copy_only=False)

    def covers(row: int, members: Ints) -> Mask:
        text = released[cells.codes[row]]
        is_covered = [fnmatchcase(n, text) for n in names] if "*" in text else names == text
        return np.take(is_covered, real[members])

    return covers
