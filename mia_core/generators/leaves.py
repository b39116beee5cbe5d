"""Sorts rows into the leaves of a tree that predicts one column from others."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import special

from mia_core.base.arrays import Array, Floats, Ints
from mia_core.base.scikit_learn import IMPORTING

_MOST_INDICATORS, _MOST_PREDICTORS, _MOST_SCORES = 30, 80, 4
# Ranks nearer than this to an end are alike, so that no extreme weighs on the linear score.
_TAIL = 0.005


class Leaves:
    """Each leaf holds at least ``size`` of the real rows, whose ``values`` are alike."""

    def __init__(
        self, values: Array, real: Mapping[str, Array], size: int, rng: np.random.Generator
    ) -> None:
        with IMPORTING:
            from sklearn.tree import DecisionTreeRegressor

        # A level that fixes this one is copied as a rule, however few members it has.
        self._parent = next((n for n, cells in real.items() if _fixes(cells, values)), None)
        self._tree: Any = None
        if real and not self._parent:
            target = _Features(values)(values)
            features = {name: _Features(cells) for name, cells in real.items()}
            self._features = _most_related(features, real, target)
            plain, terms = self._columns(real)
            self._slopes = _ridge(terms, target, size)
            seed = int(rng.integers(2**31))
            tree = DecisionTreeRegressor(min_samples_leaf=size, random_state=seed)
            self._tree = tree.fit(matrix := self._matrix(plain, terms), target)
        self.of_real = self._tree.apply(matrix) if self._tree else self.of(real, len(values))

    def of(self, columns: Mapping[str, Array], rows: int) -> Ints:
        if self._parent:
            return columns[self._parent]
        if self._tree is None:
            return np.zeros(rows, dtype=int)
        return np.asarray(self._tree.apply(self._matrix(*self._columns(columns))))

    def _columns(self, columns: Mapping[str, Array]) -> tuple[list[Floats], Floats]:
        """Return each column's features, and the terms of the linear score."""
        plain = {each: each(columns[name]) for name, each in self._features.items()}
        return [*plain.values()], np.hstack([each.terms(found) for each, found in plain.items()])

    def _matrix(self, plain: list[Floats], terms: Floats) -> Floats:
        # A tree of few leaves misses many small effects, which a linear score adds up for it.
        return np.hstack([*plain, terms @ self._slopes])


def pick_donors(real: Ints, wanted: Ints, rng: np.random.Generator, fewest: int = 1) -> Ints:
    """Return a random real row of each wanted group, or -1 where it has under ``fewest``."""
    order = np.argsort(real, kind="stable")
    start, end = (real[order].searchsorted(wanted, side) for side in ("left", "right"))
    places = rng.integers(start, np.maximum(end, start + 1))
    return np.where(end - start >= fewest, order.take(places, mode="clip"), -1)


class _Features:
    """A quantity as its rank and whether it is a gap; a category as its common levels."""

    def __init__(self, real: Array) -> None:
        self._known = np.sort(real[real == real])
        self._has_gaps = len(self._known) < len(real)
        is_category = real.dtype.kind == "i"
        counts = np.bincount(real) if is_category else None
        self._levels = (
            None
            if counts is None
            else np.argsort(-counts, kind="stable")[
                : min(_MOST_INDICATORS, np.count_nonzero(counts))
            ]
        )

    def __call__(self, cells: Array) -> Floats:
        if self._levels is not None:
            return np.asarray(cells[:, None] == self._levels, dtype=float)
        values, places = np.unique(cells, return_inverse=True)
        twice = self._known.searchsorted(values) + self._known.searchsorted(values, "right")
        ranks = np.where(np.isnan(values), 0.5, twice / max(2 * len(self._known), 1))[places]
        return np.column_stack([ranks, np.isnan(cells)][: 1 + self._has_gaps])

    def terms(self, features: Floats) -> Floats:
        """Return a column's terms in the linear score. A normal score restores a rank's tails."""
        if self._levels is not None:
            return features
        normal = special.ndtri(features[:, :1].clip(_TAIL, 1 - _TAIL))
        return np.hstack([features, normal / 2, normal**2 / 4])


def _ridge(features: Floats, target: Floats, leaf: int) -> Floats:
    """Fit a ridge regression that gives little weight to a level of under ``leaf`` members."""
    centred = features - features.mean(axis=0)
    penalty = leaf / 4 * np.eye(features.shape[1])
    slopes = np.linalg.solve(centred.T @ centred + penalty, centred.T @ target[:, :_MOST_SCORES])
    return np.asarray(slopes, dtype=float)


def _fixes(parent: Array, cells: Array) -> bool:
    if (
        parent.dtype.kind != "i"
        or cells.dtype.kind != "i"
        or 10 * len(np.unique(parent)) > len(parent)
    ):
        return False
    return len(np.unique(parent * (int(cells.max()) + 1) + cells)) == len(np.unique(parent))


def _most_related(
    features: dict[str, _Features], real: Mapping[str, Array], target: Floats
) -> dict[str, _Features]:
    if len(features) <= _MOST_PREDICTORS:
        return features
    centred = target - target.mean(axis=0)

    def strength(name: str) -> float:
        column = features[name](real[name])
        return float((abs(column.T @ centred).max(axis=1) / (column.std(axis=0) + 1e-9)).max())

    return {name: features[name] for name in sorted(features, key=strength)[-_MOST_PREDICTORS:]}
